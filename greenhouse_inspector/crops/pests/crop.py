"""The pests crop: findings of pests and diseases, on the one plant that its model knows."""

from dataclasses import replace
from pathlib import Path

from pydantic import Field

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture, Frame
from greenhouse_inspector.core.capture_files import detail_of
from greenhouse_inspector.core.crop import Crop, CropSettings, Run, picture_in
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.observation import Instance, Observation, observation_of
from greenhouse_inspector.core.recipe import Recipe, Task
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.traits import WORD, Trait, by_name, valued
from greenhouse_inspector.crops.pests.detail import in_colour_picture
from greenhouse_inspector.vision import placing
from greenhouse_inspector.vision.detection import Detector
from greenhouse_inspector.vision.tracking import SIGHTINGS, Follower

ENLARGED = 320 / 288  # a close-up's small lesions show better a little larger than in training
_SAME_FINDING = 0.04  # metres


class PestSettings(CropSettings):
    model: Path = resource("models/pests-strawberry")
    min_score: float = Field(default=0.45, gt=0, lt=1)
    host: str = ""  # the plant in the pictures, which the model must then be for
    finest_scale: float = Field(default=0.75, ge=0, le=2)  # 0 looks only at the whole picture


class Pests(Crop):
    name = "pests"
    traits = by_name(
        Trait("host", WORD, (0, 0), "the plant that the model was trained on"),
        Trait("extent", "m", (0.001, 1), "the longer side of its box, at its depth"),
        placing.ROW,
        SIGHTINGS,
    )
    recipes = (Recipe(task="boxes", pixels=288 * 288, hosted=True, steps=6500),)
    Settings = PestSettings

    def __init__(self, settings: PestSettings | None = None) -> None:
        super().__init__(settings)
        self._detector = Detector(self.settings.model, self.name, self.settings.threads)
        self._host, self._models = str(self._detector.card.host), self.versions(self._detector.card)
        if self.settings.host.lower() not in ("", self._host):
            raise self._not_for(self.settings.host)

    def observe(self, frame: Frame) -> list[Observation]:
        capture = picture_in(frame, self.name)
        if placing.grows_elsewhere(capture, None, self._host):
            grown = " and ".join(sorted({bench.crop for bench in capture.info.benches}))
            raise InputError(f"{capture.source}: {self._not_for(grown)}")
        flags: tuple[str, ...] = ()
        if (detail := detail_of(capture)) is None:
            found = self.marks(capture.color, "boxes")
        elif (
            moved := in_colour_picture(self.marks(detail, "boxes"), detail, capture.color)
        ) is None:
            found, flags = self.marks(capture.color, "boxes"), ("detail_not_registered",)
        else:
            found, flags = moved, ("from_detail",)
        findings = (self._finding(capture, one, flags) for one in found)
        return [replace(one, index=index) for index, one in enumerate(filter(None, findings))]

    def marks(self, color: Array, task: Task) -> list[Instance]:
        scales = self._detector.scales(color.shape, self.settings.finest_scale)
        scales[0] *= ENLARGED
        return self._detector(color, self.settings.min_score, scales)

    def run(self) -> Run:
        return Follower(_SAME_FINDING)

    def facts(self) -> dict[str, str]:
        limit = f"This model knows pests and diseases of {self._host} only."
        return {"provider": self._detector.session.provider, "limit": limit}

    def _finding(
        self, capture: Capture, one: Instance, flags: tuple[str, ...]
    ) -> Observation | None:
        point, extent = placing.point_behind(capture, one.box), None
        bench = placing.bench_at(capture, point)
        if placing.grows_elsewhere(capture, bench, self._host):
            return None
        if point is not None and capture.camera:
            extent = max(one.mask.shape) * float(point[2]) / capture.camera.fx
        values = {"host": self._host, "extent": extent, "row": bench and bench.name}
        traits, implausible = valued(self.traits, values)
        kind = "beneficial" if one.label in self._detector.card.beneficial else "harmful"
        return observation_of(
            capture,
            self.name,
            0,
            label=one.label,
            score=one.score,
            box=one.box,
            traits=traits,
            flags=(kind, *flags, *["no_depth"] * (point is None), *implausible),
            models=self._models,
            **placing.placed(capture, point),
        )

    def _not_for(self, plant: str) -> InputError:
        return InputError(
            f"the pest model is for {self._host}, not {plant}; see 'greenhouse train'"
        )
