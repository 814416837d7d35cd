"""The colour of the light, read from what surrounds the plants."""

from typing import NamedTuple

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.vision.colour import is_grey

_DARK = 45  # of 255


class Lighting(NamedTuple):
    white: Array | None  # BGR of the board; None where it cannot serve as a reference
    flag: str | None = None  # why the plants' colours cannot be trusted


def lighting(color: Array, plants: Array) -> Lighting:
    step = max(1, round((plants.size / 4000) ** 0.5))
    pixels = color[::step, ::step].reshape(-1, 3)
    if np.sort(pixels.ravel())[-1 - pixels.size // 100] < _DARK:
        return Lighting(None, "too_dark")
    if is_grey(pixels):
        return Lighting(None, "no_colour")
    ground = pixels[plants[::step, ::step].ravel() == 0].astype(np.float32)
    if len(ground) < 40:
        return Lighting(None)
    brightest = ground[np.argsort(ground @ np.ones(3, np.float32))[-len(ground) // 12 :]]
    return lighting_of(np.median(brightest, axis=0))


def lighting_of(white: Array) -> Lighting:
    blue, green, red = white
    if white.max() < _DARK:
        return Lighting(None)
    if white.min() < 0.45 * white.max() or green < 0.8 * min(blue, red):
        return Lighting(None, "coloured_light")
    return Lighting(white)
