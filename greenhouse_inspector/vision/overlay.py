"""A picture of what was found, for people."""

from collections.abc import Sequence

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.traits import for_people

_WIDTH = 1280
_MEASURED, _WITHHELD, _AIMED = (255, 230, 0), (0, 170, 255), (255, 0, 255)
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw_overlay(
    color: Array, observations: Sequence[Observation], aimed: str | None = None
) -> Array:
    """Cyan outlines have a size, orange ones do not, and the aimed plant is magenta."""
    scale = _WIDTH / max(color.shape[:2])
    picture: Array = cv2.resize(
        color,
        None,
        fx=scale,
        fy=scale,
        interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR,
    )
    drawn = [(one, one.instance) for one in observations if one.instance]
    for one, instance in drawn:
        is_aimed = aimed is not None and one.slot == aimed
        ink = _AIMED if is_aimed else _MEASURED if "crown_width" in one.traits else _WITHHELD
        outlines, _ = cv2.findContours(
            np.uint8(instance.mask), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        placed = [
            ((outline + instance.box[:2] + 0.5) * scale).astype(np.int32) for outline in outlines
        ]
        cv2.polylines(picture, placed, True, ink, 1 + is_aimed, cv2.LINE_AA)
    for one, instance in drawn:
        x0, y0, x1, y1 = (edge * scale for edge in instance.box)
        lines = [one.slot or f"#{one.index}", *([headline(one)] if x1 - x0 > 60 else [])]
        for row, line in enumerate(filter(None, lines)):
            (width, height), _ = cv2.getTextSize(line, _FONT, 0.4, 1)
            left, base = (
                max(round((x0 + x1 - width) / 2), 0),
                round((y0 + y1) / 2) + row * (height + 5),
            )
            picture[max(base - height - 1, 0) : base + 4, max(left - 2, 0) : left + width + 2] //= 3
            cv2.putText(picture, line, (left, base), _FONT, 0.4, (255, 255, 255), 1, cv2.LINE_AA)
    return picture


def headline(observation: Observation) -> str:
    for name, prefix in (("fresh_weight", ""), ("height", "h "), ("diameter", "d ")):
        if trait := observation.traits.get(name):
            unit, factor = for_people(trait.unit)
            return f"{prefix}{float(trait.value) * factor:.0f} {unit}"
    return ""
