"""The apple crop: find each fruit, segment it, measure it and grade it."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture, Frame
from greenhouse_inspector.core.crop import Crop, Run, Step, picture_in
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.model_card import read_card
from greenhouse_inspector.core.observation import Instance, Observation, observation_of
from greenhouse_inspector.core.recipe import Recipe, Task
from greenhouse_inspector.crops.apple.fruit import SIDES, FruitSegmenter
from greenhouse_inspector.crops.apple.measure import TRAITS, could_be_one, judged, measured
from greenhouse_inspector.crops.apple.settings import AppleSettings
from greenhouse_inspector.vision import placing
from greenhouse_inspector.vision.colour import light_fault
from greenhouse_inspector.vision.detection import Detector, shared_areas
from greenhouse_inspector.vision.sentences import SentenceEncoder
from greenhouse_inspector.vision.tracking import Follower
from greenhouse_inspector.vision.yolo import fitting_scale

CLOSE_UP_PIXELS = 192 * 192  # the whole picture is also seen this small, for a fruit that fills it
_MOST_PIXELS = 1600 * 1200
_FARTHEST = 4.0  # metres
_SAME_FRUIT = 0.055
_LONE_SCORE = 0.55  # a leaf seldom passes for a fruit from two places


class Apple(Crop):
    name = "apple"
    traits = TRAITS
    headline = ("diameter", "shape_index", "coloured_share", "damaged_share", "grade")
    recipes = (
        Recipe(
            task="boxes",
            pixels=512 * 512,
            classes=("apple",),
            understood=("apple",),
            rounded=True,
            steps=2200,
        ),
        Recipe(
            task="regions",
            pixels=SIDES[1] ** 2,
            classes=("defect",),
            understood=("defect",),
            architecture="edge-transformer",
            steps=6500,
        ),
    )
    Settings = AppleSettings

    def __init__(self, settings: AppleSettings | None = None) -> None:
        super().__init__(settings)
        self._detector = Detector(self.settings.model, self.name, self.settings.threads)
        self._segmenter = FruitSegmenter(self.settings.segmenter, self.settings.threads)
        card = self._segmenter.finder.card
        self._models = self.versions(self._detector.card, card)
        self._text: Array | None = None
        if self.settings.notes and "text" not in card.inputs:
            raise InputError(
                "apple.notes is for a segmenter that was trained with text, and this was not"
            )
        if "text" in card.inputs:
            self._encoder = SentenceEncoder(self.settings.text_model)
            self.take_notes(self.settings.notes)

    @classmethod
    def using(cls, model: Path) -> dict[str, Any]:
        return {"segmenter" if read_card(model, cls.name).task == "regions" else "model": model}

    def take_notes(self, text: str) -> None:
        if "text" in self._segmenter.finder.card.inputs:
            self._text = self._encoder([text])

    def observe(self, frame: Frame) -> list[Observation]:
        capture = picture_in(frame, self.name)
        if placing.grows_elsewhere(capture, None, self.name):
            return []
        apples, light = self.marks(capture.color, "boxes"), light_fault(capture.color)
        apples = [one for one in apples if could_be_one(capture, one)]
        found: list[Observation] = []
        for apple, fruit in zip(
            apples, self._segmenter(capture.color, apples, self._text, capture.depth), strict=True
        ):
            fields = measured(self.settings, capture, apple, fruit, light)
            if capture.info.pose and fields["features"]["distance"] > _FARTHEST:
                continue  # of the row behind, which gets its own turn
            one = observation_of(capture, self.name, len(found), models=self._models, **fields)
            found.append(one := judged(self.settings, one))
            if fruit and fruit.defect and "damaged_share" in one.traits:
                share = {"damaged_share": one.traits["damaged_share"]}
                mark = {"label": "defect", "box": fruit.defect.box, "instance": fruit.defect}
                found.append(replace(one, index=len(found), traits=share, flags=(), **mark))  # type: ignore[arg-type]
        return found

    def marks(self, color: Array, task: Task) -> list[Instance]:
        if task == "regions":
            return [one for one in super().marks(color, task) if one.label == "defect"]
        score, small = self.settings.min_score, fitting_scale(color.shape, CLOSE_UP_PIXELS)
        large = [
            one
            for one in self._detector(color, score, [small])
            if max(one.mask.shape) > 0.4 * min(color.shape[:2])
        ]
        scales = self._detector.scales(
            color.shape, min(fitting_scale(color.shape, _MOST_PIXELS), 0.99)
        )
        others = self._detector(color, score, [min(scale, 1) for scale in scales])
        if not (sure := [one.box for one in large if one.score > 0.4]) or not others:
            return large + others
        inside = shared_areas(np.array([one.box for one in others]), np.array(sure)).max(axis=1)
        return large + [
            one for one, area in zip(others, inside, strict=True) if area < 0.7 * one.mask.size
        ]

    def run(self) -> Run:
        return _FruitFollower(_SAME_FRUIT, partial(judged, self.settings), _LONE_SCORE)

    def facts(self) -> dict[str, str]:
        return {"provider": self._detector.session.provider}


class _FruitFollower(Follower):
    """A defect is part of its apple's record."""

    def add(self, frame: Capture, found: list[Observation]) -> Step:
        shown, settled = super().add(frame, [one for one in found if one.label == "apple"])
        return Step(shown + [one for one in found if one.label != "apple"], settled)
