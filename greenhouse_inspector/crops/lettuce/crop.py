"""The lettuce crop: segment, measure, weigh."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture, Frame, LoneCloud
from greenhouse_inspector.core.crop import Crop
from greenhouse_inspector.core.observation import Instance, Observation, numbered
from greenhouse_inspector.crops.lettuce.measure import NAME, measure_capture, measure_cloud
from greenhouse_inspector.crops.lettuce.plants import Plant, place_plants, refined
from greenhouse_inspector.crops.lettuce.settings import LettuceSettings
from greenhouse_inspector.crops.lettuce.traits import TRAITS
from greenhouse_inspector.crops.lettuce.weight import WeightModel
from greenhouse_inspector.vision.yolo import Segmenter


class Measurer(Crop):
    """Everything up to the weight model, which has a node of its own."""

    name = NAME
    traits = TRAITS
    headline = ("height", "crown_width", "diameter", "fresh_weight", "leaf_temperature")
    Settings = LettuceSettings

    def __init__(self, settings: LettuceSettings | None = None) -> None:
        super().__init__(settings)
        self.segmenter = Segmenter(self.settings.segmenter, NAME, self.settings.threads)

    @classmethod
    def using(cls, model: Path) -> dict[str, Any]:
        return {"segmenter": model}

    def facts(self) -> dict[str, str]:
        return {"provider": self.segmenter.session.provider}

    def outlines(self, color: Array) -> list[Instance]:
        return refined(self.segmenter(color, self.settings.min_score), color, self.settings)

    def locate(self, capture: Capture) -> list[Plant]:
        instances = self.outlines(capture.color)
        return place_plants(
            capture, instances, numbered(instances, capture.color.shape), self.settings
        )

    def aim_points(self, capture: Capture) -> list[Array]:
        return [point for plant in self.locate(capture) if (point := plant.aim_point) is not None]

    def measure(self, frame: Frame) -> list[Observation]:
        if isinstance(frame, LoneCloud):
            return [measure_cloud(frame)]
        if benches := frame.info.benches:  # another crop's slots are not missing lettuce
            if not (own := tuple(bench for bench in benches if bench.crop == NAME)):
                return []
            frame = replace(frame, info=frame.info.model_copy(update={"benches": own}))
        found = self.segmenter(frame.color, self.settings.min_score)
        models = {
            "lettuce-seg": self.segmenter.card.version,
            "lettuce-steps": self.settings.version,
        }
        return measure_capture(frame, found, self.settings, models)


class Lettuce(Measurer):
    def __init__(self, settings: LettuceSettings | None = None) -> None:
        super().__init__(settings)
        self.weight_model = WeightModel.load(self.settings.weight_model)

    def observe(self, frame: Frame) -> list[Observation]:
        return self.weight_model.weigh(self.measure(frame))
