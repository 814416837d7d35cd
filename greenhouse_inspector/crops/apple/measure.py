"""From one fruit's masks to its traits, flags and grade."""

from dataclasses import replace
from typing import Any

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.observation import Instance, Observation
from greenhouse_inspector.core.traits import WORD, Trait, Value, by_name, valued
from greenhouse_inspector.crops.apple.fruit import Fruit
from greenhouse_inspector.crops.apple.settings import AppleSettings
from greenhouse_inspector.crops.apple.shape import shape_of
from greenhouse_inspector.vision import placing
from greenhouse_inspector.vision.colour import hue_saturation_value, is_red
from greenhouse_inspector.vision.tracking import SIGHTINGS

TRAITS = by_name(
    Trait("diameter", "m", (0.02, 0.15), "widest across the fruit's own axis, from depth"),
    Trait("shape_index", "1", (0.4, 1.6), "length along the fruit's own axis over its diameter"),
    Trait("coloured_share", "1", (0, 1), "of the sound skin that shows, the share that is red"),
    Trait("damaged_share", "1", (0, 1), "of the skin that shows, the share with rot or scab"),
    Trait(
        "grade",
        WORD,
        (0, 0),
        "the first of extra, class_1 and class_2 whose limits it meets, or reject",
    ),
    Trait("lopsidedness", "1", (0, 1), "share of its outline that its mirror image does not cover"),
    Trait("hidden_share", "1", (0, 1), "of its whole outline, the share behind something"),
    placing.ROW,
    SIGHTINGS,
)
_STEEPEST = 35.0  # degrees
_WIDEST_BOX = 0.3
_USUAL_RADIUS = 0.03
_VERDICTS = ("misshapen", "damaged", "graded_without_size")


def measured(
    limits: AppleSettings, capture: Capture, apple: Instance, fruit: Fruit | None, light: str | None
) -> dict[str, Any]:
    values: dict[str, Any] = {}
    point, flags, quality = placing.point_behind(capture, apple.box), [], 0.01
    if max(apple.mask.shape) < limits.least_pixels:
        flags.append("too_small")
        point = _middle(capture, fruit.skin) if fruit else point
    elif not fruit:
        flags.append("too_hidden")
    else:
        rows, columns = np.hstack([_pixels(part) for part in (fruit.skin, fruit.defect) if part])
        shape = shape_of(capture, fruit.outline, (rows, columns))
        point = point if shape.centre is None else shape.centre
        if shape.hidden > limits.most_hidden:
            flags.append("too_hidden")
        else:
            quality = (1 - shape.hidden) ** 3
            values = {"hidden_share": shape.hidden}
            values["damaged_share"] = 1 - np.count_nonzero(fruit.skin.mask) / len(rows)
            values["coloured_share"] = None if light else _coloured_share(capture.color, fruit.skin)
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
    traits, implausible = valued(TRAITS, values | {"row": bench and bench.name})
    return placing.placed(capture, point) | {
        "label": "apple",
        "score": apple.score,
        "box": apple.box,
        "instance": fruit.skin if fruit and fruit.skin.mask.size else None,
        "traits": traits,
        "flags": (*flags, *implausible),
        "features": {"quality": quality, "distance": 0.0 if point is None else float(point[2])},
    }


def judged(limits: AppleSettings, apple: Observation) -> Observation:
    """Its flags and grade, from its traits."""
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


def _pixels(part: Instance) -> Array:
    return np.array(np.nonzero(part.mask)) + [[part.box[1]], [part.box[0]]]  # noqa: RUF005


def could_be_one(capture: Capture, apple: Instance) -> bool:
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
