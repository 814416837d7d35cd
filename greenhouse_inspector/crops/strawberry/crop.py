"""The strawberry crop: find each berry, and judge its ripeness and size."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import model_validator

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture, Frame
from greenhouse_inspector.core.crop import Crop, CropSettings, Run, picture_in
from greenhouse_inspector.core.observation import Instance, Observation, observation_of
from greenhouse_inspector.core.recipe import Recipe, Task
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.site import Share
from greenhouse_inspector.core.traits import Trait, by_name, valued
from greenhouse_inspector.crops.strawberry.skin import red_share
from greenhouse_inspector.vision import placing
from greenhouse_inspector.vision.colour import light_fault
from greenhouse_inspector.vision.detection import Detector
from greenhouse_inspector.vision.tracking import SIGHTINGS, Follower

STAGES = ("unripe", "half_ripe", "ripe")
_SMALLEST_JUDGED = 12  # pixels
_SAME_BERRY = 0.025  # metres


class StrawberrySettings(CropSettings):
    model: Path = resource("models/strawberry")
    half_ripe: tuple[Share, Share] = (0.2, 0.6)  # red shares, for a model of two stages

    @model_validator(mode="after")
    def _in_order(self) -> "StrawberrySettings":
        if self.half_ripe[0] > self.half_ripe[1]:
            raise ValueError("half_ripe: give the lower share first")
        return self


class Strawberry(Crop):
    name = "strawberry"
    traits = by_name(
        Trait("red_share", "1", (0, 1), "of the skin that shows, leaves and calyx left out"),
        Trait("diameter", "m", (0.004, 0.08), "the shorter side of its box, at its depth"),
        Trait("length", "m", (0.004, 0.1), "the longer side of its box, at its depth"),
        placing.ROW,
        SIGHTINGS,
    )
    recipes = (Recipe(task="boxes", pixels=640 * 432, understood=STAGES, rounded=True, steps=7000),)
    Settings = StrawberrySettings

    def __init__(self, settings: StrawberrySettings | None = None) -> None:
        super().__init__(settings)
        self._detector = Detector(self.settings.model, self.name, self.settings.threads)
        self._models = self.versions(self._detector.card)

    def observe(self, frame: Frame) -> list[Observation]:
        capture = picture_in(frame, self.name)
        if placing.grows_elsewhere(capture, None, self.name):
            return []
        berries, light = self.marks(capture.color, "boxes"), light_fault(capture.color)
        return [
            self._staged(
                observation_of(capture, self.name, index, **self._measured(capture, berry, light))
            )
            for index, berry in enumerate(berries)
        ]

    def marks(self, color: Array, task: Task) -> list[Instance]:
        """The network's own stages, since those are what people labelled."""
        return [
            one for one in self._detector(color, self.settings.min_score) if one.label in STAGES
        ]

    def run(self) -> Run:
        return Follower(_SAME_BERRY, self._staged)

    def facts(self) -> dict[str, str]:
        return {"provider": self._detector.session.provider}

    def _measured(self, capture: Capture, berry: Instance, light: str | None) -> dict[str, Any]:
        values: dict[str, float | str | None] = {}
        flags = [light] if light else []
        if min(berry.mask.shape) < _SMALLEST_JUDGED:
            flags.append("too_small")
        elif not light:
            values["red_share"] = red_share(capture.color[berry.window], berry.label != "unripe")
            flags += ["skin_hidden"] * (values["red_share"] is None)
        point = placing.point_behind(capture, berry.box)
        if placing.is_cut_off(berry.box, capture.color.shape):
            flags.append("cut_off")
        elif point is None or not capture.camera:
            flags.append("no_depth")
        else:
            sides = np.divide(berry.mask.shape, (capture.camera.fy, capture.camera.fx))
            point = point * (1 + sides.min() / 2)  # from its skin to its middle
            values["diameter"], values["length"] = sorted((sides * point[2]).tolist())
        bench = placing.bench_at(capture, point)
        traits, implausible = valued(self.traits, values | {"row": bench and bench.name})
        return placing.placed(capture, point) | {
            "label": berry.label,
            "score": berry.score,
            "box": berry.box,
            "traits": traits,
            "flags": (*flags, *implausible),
            "models": self._models,
        }

    def _staged(self, berry: Observation) -> Observation:
        if "half_ripe" in self._detector.card.classes or "red_share" not in berry.traits:
            return berry
        share, (low, high) = float(berry.traits["red_share"].value), self.settings.half_ripe
        if low <= share and (share < high or berry.label == "unripe"):  # red, but still pale
            return replace(berry, label="half_ripe")
        if berry.label == "half_ripe":  # in some frames, but not over its whole track
            return replace(berry, label="unripe" if share < low else "ripe")
        return berry
