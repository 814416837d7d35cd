"""A picture of what was found, for people."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.traits import readable

_WIDTH = 1280
_MEASURED, _WITHHELD, _AIMED = (255, 230, 0), (0, 170, 255), (255, 0, 255)
_INKS = {
    "unripe": (120, 255, 120),
    "half_ripe": (0, 220, 255),
    "ripe": (255, 80, 255),
    "defect": (0, 0, 255),
}
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def overlay_file(folder: Path, capture: str | None, crop: str) -> Path:
    return folder / (f"{capture}.jpg" if crop == "lettuce" else f"{capture}.{crop}.jpg")


def draw_overlay(capture: Capture, observations: Sequence[Observation]) -> Array:
    """Upright. Cyan outlines are measured, orange ones are not, and the aimed plant is magenta."""
    color, aimed = capture.color, capture.info.stop
    scale = _WIDTH / max(color.shape[:2])
    picture: Array = cv2.resize(
        color,
        None,
        fx=scale,
        fy=scale,
        interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR,
    )
    drawn = [(one, [round(edge * scale) for edge in one.box]) for one in observations if one.box]
    for one, box in drawn:
        is_aimed = aimed is not None and one.slot == aimed
        measured = (
            "crown_width" in one.traits if one.crop == "lettuce" else one.traits.keys() - {"row"}
        )
        ink = _AIMED if is_aimed else _INKS.get(one.label, _MEASURED if measured else _WITHHELD)
        if not (instance := one.instance):
            cv2.rectangle(picture, box[:2], box[2:], ink, 2)
            continue
        outlines, _ = cv2.findContours(
            np.uint8(instance.mask), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        placed = [
            ((outline + instance.box[:2] + 0.5) * scale).astype(np.int32) for outline in outlines
        ]
        cv2.polylines(picture, placed, True, ink, 1 + is_aimed, cv2.LINE_AA)
    for _ in range(capture.info.quarter_turns):
        picture = cv2.rotate(picture, cv2.ROTATE_90_COUNTERCLOCKWISE)
        drawn = [(one, [b[1], len(picture) - b[2], b[3], len(picture) - b[0]]) for one, b in drawn]
    for one, (x0, y0, x1, y1) in drawn:
        name = one.slot or (f"#{one.track}" if one.track else "")
        if one.crop == "lettuce" or one.slot:
            lines, top = (
                [name or f"#{one.index}", *([headline(one)] if x1 - x0 > 60 else [])],
                (y0 + y1) // 2,
            )
        else:  # above it, since a fruit is smaller than its name
            lines, top = [f"{name} {headline(one) or one.label}".strip()], max(y0 - 6, 12)
        for row, line in enumerate(filter(None, lines)):
            (width, height), _ = cv2.getTextSize(line, _FONT, 0.4, 1)
            caption(picture, line, (max((x0 + x1 - width) // 2, 0), top + row * (height + 5)))
    return picture


def caption(picture: Array, text: str, at: tuple[int, int], size: float = 0.4) -> None:
    (width, height), _ = cv2.getTextSize(text, _FONT, size, 1)
    left, base = at
    picture[max(base - height - 1, 0) : base + 4, max(left - 2, 0) : left + width + 2] //= 3
    cv2.putText(picture, text, at, _FONT, size, (255, 255, 255), 1, cv2.LINE_AA)


def headline(observation: Observation) -> str:
    for name, prefix in (("fresh_weight", ""), ("height", "h "), ("diameter", "d ")):
        if trait := observation.traits.get(name):
            return prefix + readable(trait).partition(" (")[0]
    return ""
