"""Random windows on training pictures, and mild changes of their light."""

import math
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pictures import read_picture
from greenhouse_inspector.training.lighting import Rng
from greenhouse_inspector.vision.yolo import PAD_GREY, fitting_scale


@lru_cache(maxsize=2500)
def loaded(path: Path, pixels: int) -> Array:
    """No larger than training will ever show it."""
    color = read_picture(path)
    if (shrink := 2 * fitting_scale(color.shape, pixels)) < 1:
        color = cv2.resize(color, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    return color


def window(
    shape: tuple[int, ...], size: Array, scale: float, angle: float, rng: Rng, at: Array | None
) -> Array:
    """The 2x3 map from a picture to a window of `size`, which shows the point `at` if given."""
    stretch = math.exp(rng.uniform(-0.12, 0.12))
    cos, sin = math.cos(angle), math.sin(angle)
    linear = (
        np.array([[cos, -sin], [sin, cos]]) * scale * [rng.choice([-1, 1]) * stretch, 1 / stretch]
    )
    full = np.array(shape[1::-1])
    half = np.abs(np.linalg.inv(linear)) @ size / 2
    centre = rng.uniform(0, 1, 2) * full if at is None else at + rng.uniform(-0.75, 0.75, 2) * half
    # Mostly inside the picture, with a little of the padding that it has at run time.
    slack = np.abs(full / 2 - half) + 0.06 * half
    centre = np.clip(centre, full / 2 - slack, full / 2 + slack)
    return np.column_stack([linear, size / 2 - linear @ centre])


def warped(picture: Array, transform: Array, size: Array, fill: int | None = None) -> Array:
    """Colour is interpolated and padded grey. Class numbers are padded with `fill`."""
    # OpenCV counts from pixels' centres, and labels from their corners.
    centred = np.c_[transform[:, :2], transform[:, 2] + transform[:, :2].sum(axis=1) / 2 - 0.5]
    return np.asarray(
        cv2.warpAffine(
            picture,
            centred,
            tuple(size.tolist()),
            flags=cv2.INTER_LINEAR if fill is None else cv2.INTER_NEAREST,
            borderValue=(PAD_GREY if fill is None else fill,) * 3,
        )
    )


def jittered(color: Array, rng: Rng) -> Array:
    """Exposure, white balance, focus and noise. Hue stays, since it can be the label."""
    if rng.random() < 0.1:
        return color
    saturation = rng.lognormal(0, 0.22)
    gains = rng.lognormal(0, 0.05, 3) * rng.lognormal(0, 0.2)
    color = cv2.transform(color, (np.eye(3) * saturation + (1 - saturation) / 3) * gains[:, None])
    haze = rng.uniform(0, 0.15) * (rng.random() < 0.25)
    tones = haze + (1 - haze) * np.linspace(0, 1, 256) ** rng.lognormal(0, 0.2)
    color = cv2.LUT(color, np.uint8(255 * tones))
    if rng.random() < 0.3:
        sharpening = rng.choice([-1, -0.5, 0.7, 1.3])
        blurred = cv2.GaussianBlur(color, (0, 0), rng.uniform(0.5, 1.2))
        color = cv2.addWeighted(color, 1 + sharpening, blurred, -sharpening, 0)
    if rng.random() < 0.15:
        level = int(rng.integers(2, 10))
        noise = rng.integers(-level, level + 1, color.shape, np.int16)
        color = cv2.add(color, noise, dtype=cv2.CV_8U)
    return color
