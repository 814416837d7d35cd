"""The apple crop: find each fruit, segment it, measure it and grade it."""

from dataclasses import replace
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
from greenhouse_inspector.core.traits import WORD, Trait, Value, by_name, valued
from greenhouse_inspector.crops.apple.fruit import SIDES, Fruit, FruitSegmenter
from greenhouse_inspector.crops.apple.settings import AppleSettings
from greenhouse_inspector.crops.apple.shape import shape_of
from greenhouse_inspector.vision import placing
from greenhouse_inspector.vision.colour import hue_saturation_value, is_red, light_fault
from greenhouse_inspector.vision.detection import Detector, shared_areas
from greenhouse_inspector.vision.sentences import SentenceEncoder
from greenhouse_inspector.vision.tracking import SIGHTINGS, Follower
from greenhouse_inspector.vision.yolo import fitting_scale

CLOSE_UP_PIXELS = 192 * 192  # the whole picture is also seen this small, for a fruit that fills it
_MOST_PIXELS = 1600 * 1200
_STEEPEST = 35.0  # degrees
_FARTHEST = 4.0  # metres
_WIDEST_BOX = 0.3
_USUAL_RADIUS = 0.03
_SAME_FRUIT = 0.055
_VERDICTS = ("misshapen", "damaged", "graded_without_size")


class Apple(Crop):
    name = "apple"
    traits = by_name(
        Trait("diameter", "m", (0.02, 0.15), "widest across the fruit's own axis, from depth"),
        Trait(
            "shape_index", "1", (0.4, 1.6), "length along the fruit's own axis over its diameter"
        ),
        Trait("coloured_share", "1", (0, 1), "of the sound skin that shows, the share that is red"),
        Trait("damaged_share", "1", (0, 1), "of the skin that shows, the share with rot or scab"),
        Trait(
            "grade",
            WORD,
            (0, 0),
            "the first of extra, class_1 and class_2 whose limits it meets, or reject",
        ),
        Trait(
            "lopsidedness", "1", (0, 1), "share of its outline that its mirror image does not cover"
        ),
        Trait("hidden_share", "1", (0, 1), "of its whole outline, the share behind something"),
        placing.ROW,
        SIGHTINGS,
    )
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
        apples = [one for one in apples if _could_be_one(capture, one)]
        found: list[Observation] = []
        for apple, fruit in zip(
            apples, self._segmenter(capture.color, apples, self._text, capture.depth), strict=True
        ):
            fields = self._measured(capture, apple, fruit, light)
            if capture.info.pose and fields.get("features", {}).get("distance", 0) > _FARTHEST:
                continue  # of the row behind, which gets its own turn
            found.append(
                one := self._judged(observation_of(capture, self.name, len(found), **fields))
            )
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
        return _FruitFollower(_SAME_FRUIT, self._judged)

    def facts(self) -> dict[str, str]:
        return {"provider": self._detector.session.provider}

    def _measured(
        self, capture: Capture, apple: Instance, fruit: Fruit | None, light: str | None
    ) -> dict[str, Any]:
        values: dict[str, Any] = {}
        point, flags, quality = placing.point_behind(capture, apple.box), [], 0.01
        if max(apple.mask.shape) < self.settings.least_pixels:
            flags.append("too_small")
            point = _middle(capture, fruit.skin) if fruit else point
        elif not fruit:
            flags.append("too_hidden")
        else:
            rows, columns = np.hstack(
                [_pixels(part) for part in (fruit.skin, fruit.defect) if part]
            )
            shape = shape_of(capture, fruit.outline, (rows, columns))
            point = point if shape.centre is None else shape.centre
            if shape.hidden > self.settings.most_hidden:
                flags.append("too_hidden")
            else:
                quality = (1 - shape.hidden) ** 3
                values = {"hidden_share": shape.hidden}
                values["damaged_share"] = 1 - np.count_nonzero(fruit.skin.mask) / len(rows)
                values["coloured_share"] = (
                    None if light else _coloured_share(capture.color, fruit.skin)
                )
                flags += [light] if light else []
                if placing.is_cut_off(apple.box, capture.color.shape) and shape.hidden > 0.06:
                    flags.append("cut_off")
                else:
                    values["diameter"] = shape.diameter
                    flags += ["no_depth"] * (shape.diameter is None) + ["seen_end_on"] * (
                        shape.steepness > _STEEPEST
                    )
                    if shape.steepness <= _STEEPEST:
                        values["shape_index"] = shape.shape_index
                        values["lopsidedness"] = shape.lopsidedness if shape.hidden < 0.06 else None
        bench = placing.bench_at(capture, point)
        traits, implausible = valued(self.traits, values | {"row": bench and bench.name})
        return placing.placed(capture, point) | {
            "label": "apple",
            "score": apple.score,
            "box": apple.box,
            "instance": fruit.skin if fruit and fruit.skin.mask.size else None,
            "traits": traits,
            "flags": (*flags, *implausible),
            "models": self._models,
            "features": {"quality": quality, "distance": 0.0 if point is None else float(point[2])},
        }

    def _judged(self, apple: Observation) -> Observation:
        """Its flags and grade, from its traits."""
        limits = self.settings
        values: dict[str, Any] = {name: trait.value for name, trait in apple.traits.items()}
        if "damaged_share" not in values:
            return apple
        low, high = limits.shape_index
        misshapen = (
            not low <= values.get("shape_index", low) <= high
            or values.get("lopsidedness", 0) > limits.most_lopsided
        )
        traits = dict(apple.traits)
        if "coloured_share" in values:
            grade = limits.grade(
                values.get("diameter"), values["coloured_share"], values["damaged_share"], misshapen
            )
            traits["grade"] = Value(grade, WORD)
        holds = (
            misshapen,
            values["damaged_share"] > limits.damaged_above,
            "grade" in traits and "diameter" not in values,
        )
        flags = [flag for flag in apple.flags if flag not in _VERDICTS]
        flags += [flag for flag, held in zip(_VERDICTS, holds, strict=True) if held]
        return replace(apple, traits=traits, flags=tuple(flags))


class _FruitFollower(Follower):
    """A defect is part of its apple's record."""

    def add(self, frame: Capture, found: list[Observation]) -> Step:
        shown, settled = super().add(frame, [one for one in found if one.label == "apple"])
        return Step(shown + [one for one in found if one.label != "apple"], settled)


def _pixels(part: Instance) -> Array:
    return np.array(np.nonzero(part.mask)) + [[part.box[1]], [part.box[0]]]  # noqa: RUF005


def _could_be_one(capture: Capture, apple: Instance) -> bool:
    if (point := placing.point_behind(capture, apple.box)) is None or not capture.camera:
        return True
    return bool(max(apple.mask.shape) * point[2] / capture.camera.fx < _WIDEST_BOX)


def _middle(capture: Capture, skin: Instance) -> Array | None:
    """From its own pixels, since a leaf may be in the middle of its box."""
    point = placing.point_behind(capture, skin.box, skin.mask)
    return None if point is None else point * (1 + _USUAL_RADIUS / np.linalg.norm(point))


def _coloured_share(color: Array, skin: Instance) -> float | None:
    if not skin.mask.size:
        return 0.0
    step = max(max(skin.mask.shape) // 100, 1)
    hue, saturation, value = hue_saturation_value(
        np.ascontiguousarray(color[skin.window][::step, ::step])
    )
    telling = (
        skin.mask[::step, ::step] & (saturation > 0.07) & (value > 0.1)
    )  # not glints or deep shade
    return float(is_red(hue[telling]).mean()) if telling.any() else None
