"""Changes of colour, light and lens that leave the labels as they are."""

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array

Rng = np.random.Generator

# BGR, from bronze to the near-black of red oak leaf.
_RED_LEAVES = np.array([(40, 45, 110), (50, 40, 75), (45, 75, 120), (85, 80, 140), (30, 25, 50)])
_GREEN_LEAVES = np.array(
    [(50, 160, 110), (60, 190, 170), (50, 110, 60), (110, 190, 160), (20, 90, 90)]
)


def repainted(color: Array, mask: Array, red: bool, rng: Rng) -> Array:
    """The leaves under `mask` in another variety's colour, keeping their texture."""
    palette = _RED_LEAVES if red else _GREEN_LEAVES
    paint = palette[rng.integers(len(palette))] * rng.lognormal(0, 0.12, 3)
    gain = paint / np.maximum(cv2.mean(color, mask.view(np.uint8))[:3], 20)
    painted = cv2.transform(color, np.diag(gain))
    return np.asarray(cv2.copyTo(painted, mask.view(np.uint8), color.copy()))


def relit(color: Array, rng: Rng) -> Array:
    if rng.random() < 0.15:
        return color
    gains = rng.lognormal(0, 0.08, 3) * rng.lognormal(0, 0.28)
    if rng.random() < 0.08:
        gains *= (rng.uniform(0.7, 1.3), rng.uniform(0.15, 0.7), 1.2)  # magenta grow lights
    if rng.random() < 0.08:
        gains *= rng.choice([0.35, 1.8])
    gains *= max(1, 28 / (gains @ cv2.mean(color)[:3] / 3 + 1))  # dim, but never black
    picture = cv2.transform(color.astype(np.float32), np.diag(gains / 255))
    if rng.random() < 0.3:
        patches = cv2.resize(
            rng.normal(size=rng.integers(2, 8, 2)),
            color.shape[1::-1],
            interpolation=cv2.INTER_CUBIC,
        )
        sun = np.clip(patches * rng.choice([0.5, 5]), -1, 1) * rng.uniform(0.1, 0.45)
        picture *= (1 + sun[..., None]).astype(np.float32)
    saturation = rng.lognormal(0.05, 0.28)
    picture = cv2.transform(picture, np.eye(3) * saturation + (1 - saturation) / 3)
    if rng.random() < 0.6:
        blurred = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.5, 1.2))
        sharpening = rng.choice([-1, -0.5, 0.7, 1.5])
        picture = cv2.addWeighted(picture, 1 + sharpening, blurred, -sharpening, 0)
    if rng.random() < 0.3:
        picture += rng.standard_normal(picture.shape, np.float32) * rng.uniform(0.004, 0.025)
    haze = rng.uniform(0, 0.25) * (rng.random() < 0.25)
    tones = haze + (1 - haze) * np.linspace(0, 1, 256) ** rng.lognormal(0, 0.25)
    color = cv2.LUT(cv2.convertScaleAbs(np.maximum(picture, 0), alpha=255), np.uint8(255 * tones))
    if rng.random() < 0.2:
        packed = cv2.imencode(".jpg", color, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90))])[
            1
        ]
        color = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return color
