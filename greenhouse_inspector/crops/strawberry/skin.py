"""How much of a berry's skin is red."""

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.vision.colour import hue_saturation_value, is_red

_SIDE = 32
_MIDDLE = np.hypot(*(np.indices((_SIDE, _SIDE)) - (_SIDE - 1) / 2)) < 0.38 * _SIDE
_LEAST_SKIN = 0.2


def red_share(patch: Array, reddening: bool) -> float | None:
    """`patch` is what lies in its box. On a `reddening` berry, anything green is calyx or leaf."""
    # Averaging melts the seeds into the skin around them.
    small = cv2.blur(cv2.resize(patch, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), (3, 3))
    hue, saturation, value = (part[_MIDDLE] for part in hue_saturation_value(small))
    red = is_red(hue) & (saturation > 0.3) & (value > 0.08)
    bright = value > 0.75 * np.median(value[red] if red.mean() > 0.2 else value)
    glint = (saturation < 0.12) & (value > 0.93)
    pale = (hue > 12) & (hue < (52 if reddening else 130)) & bright & ~red & ~glint
    skin = np.count_nonzero(red | pale)
    return np.count_nonzero(red) / skin if skin > _LEAST_SKIN * len(red) else None
