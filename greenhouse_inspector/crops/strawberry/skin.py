"""How much of a berry's skin is red."""

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.vision.colour import hue_saturation_value, is_red

_SIDE = 32
_MIDDLE = np.hypot(*(np.indices((_SIDE, _SIDE)) - (_SIDE - 1) / 2)) < 0.38 * _SIDE
_LEAST_SKIN = 0.2
_LEAST_RAMP = 6.5  # cells over which pale turns red


def red_share(patch: Array, reddening: bool) -> float | None:
    """`patch` is what lies in its box. On a `reddening` berry, anything green is calyx or leaf."""
    # Averaging melts the seeds into the skin around them.
    small = cv2.blur(cv2.resize(patch, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), (3, 3))
    hue, saturation, value = hue_saturation_value(small)
    red = _MIDDLE & is_red(hue) & (saturation > (0.25 if reddening else 0.33)) & (value > 0.08)
    bright = value > 0.75 * np.median(value[red if red.sum() > 0.2 * _MIDDLE.sum() else _MIDDLE])
    pale = _MIDDLE & bright & ~red & (hue > -45) & (hue < (62 if reddening else 130))
    if reddening:
        pale = _shading_into(red, pale, small, max(patch.shape) / _SIDE)
    skin = np.count_nonzero(red | pale)
    return np.count_nonzero(red) / skin if skin > _LEAST_SKIN * _MIDDLE.sum() else None


def _shading_into(red: Array, pale: Array, small: Array, pixels_a_cell: float) -> Array:
    """Pale skin shades into red. A calyx or a stalk, which can be as pale, has an edge."""
    _, green, redder = cv2.split(small.astype(np.float32))
    redness = (redder - green) / (redder + green + 20)
    slope = np.hypot(*np.gradient(redness))
    beside_red = cv2.dilate(red.view(np.uint8), None) > 0
    count, parts = cv2.connectedComponents(pale.view(np.uint8))
    skin = np.zeros_like(pale)
    for part in (parts == number for number in range(1, count)):
        if (border := part & beside_red).any():
            ramp = (np.median(redness[red]) - np.median(redness[part])) / (
                slope[border].mean() + 1e-4
            )
            skin |= part & (ramp > max(_LEAST_RAMP, 5 / pixels_a_cell))
    return skin
