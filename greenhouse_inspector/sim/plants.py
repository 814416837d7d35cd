"""Lettuce, built leaf by leaf."""

import math
from dataclasses import dataclass

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.sim.mesh import Mesh, sheets

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
LEAF_GRID = 8, 9  # vertices along and across a leaf


@dataclass(frozen=True)
class Variety:
    blade: tuple[float, float, float]  # reflectance of grown leaves
    heart: tuple[float, float, float]  # and of young ones, and of the midrib
    breadth: float  # a leaf's half-width over its length
    frill: float  # the margin's ripple over the leaf's length
    cupping: float
    leafiness: float = 1.0
    tallness: float = 1.0


BUTTERHEAD = Variety((0.38, 0.58, 0.18), (0.66, 0.8, 0.3), breadth=0.42, frill=0.03, cupping=0.3)
RED_LOLLO = Variety((0.38, 0.16, 0.17), (0.46, 0.38, 0.17), 0.40, 0.07, 0.15, leafiness=1.2)


def typical_height(width: float, rng: np.random.Generator) -> float:
    """Height for a plant's longest diameter, with the trend and scatter of real heads."""
    return float(max(0.59 * width - 0.009, 0.015) * np.clip(rng.lognormal(0, 0.2), 0.65, 1.35))


def grow(
    variety: Variety,
    width: float,
    height: float,
    rng: np.random.Generator,
    celsius: float,
    owner: int,
) -> Mesh:
    """A rosette standing at the origin, `width` across at its longest and `height` tall."""
    count = max(3, round((2 + 115 * width) * variety.leafiness * rng.uniform(0.85, 1.15)))
    youth = np.linspace(0, 1, count)[:, None, None]
    along = np.sin(np.linspace(0.03, 1, LEAF_GRID[0]) * np.pi / 2)[None, :, None]
    across = np.linspace(-1, 1, LEAF_GRID[1])[None, None, :]

    def scatter(sigma: float) -> Array:
        return rng.normal(0, sigma, (count, 1, 1))

    # Tips lie on a dome: old leaves reach out low, and young ones stand up in the middle.
    rise = np.clip(0.22 + 1.25 * youth**1.5 + scatter(0.08), 0.08, 1.5)
    reach = 1 + scatter(0.05) - 0.12 * youth**4
    tip_out, tip_up = reach * np.cos(rise) * width / 2, reach * np.sin(rise) * height
    length = np.hypot(tip_out, tip_up)
    bend_out = 0.5 * tip_out + 0.3 * youth * length * variety.cupping * 3
    bend_up = tip_up * (0.55 - 0.1 * youth) + 0.18 * (1 - youth) * length
    out = 2 * along * (1 - along) * bend_out + along**2 * tip_out
    up = 2 * along * (1 - along) * bend_up + along**2 * tip_up
    slope = np.arctan2(np.gradient(up, axis=1), np.gradient(out, axis=1))

    outline = np.sin(np.pi * (0.02 + 0.95 * along**1.7)) ** 0.55
    side = across * outline * length * variety.breadth * (1 - 0.35 * youth) * (1 + scatter(0.1))
    margin = np.maximum(across**2, along**6) * along
    ripple = rng.normal(0, variety.frill, (2, *side.shape)) * length * margin
    cup = side * across * variety.cupping * (0.4 + 1.6 * youth) + side * scatter(0.18)
    lift = cup + ripple[0]
    out = out - lift * np.sin(slope) + 0.5 * ripple[1] * np.cos(slope)
    up = np.maximum(up + lift * np.cos(slope), 0.003)
    azimuth = (
        rng.uniform(0, math.tau) + GOLDEN_ANGLE * np.arange(count)[:, None, None] + scatter(0.15)
    )
    cos, sin = np.cos(azimuth), np.sin(azimuth)
    leaves = np.stack([out * cos - side * sin, out * sin + side * cos, up], axis=-1)
    leaves *= (*[width / longest_diameter(leaves.reshape(-1, 3))] * 2, height / up.max())

    paleness = np.clip(0.6 * youth**2 + 0.7 * (1 - along) ** 1.5 + 0.25 * (across == 0), 0, 1)
    color = variety.blade + paleness[..., None] * np.subtract(variety.heart, variety.blade)
    # Little sky reaches the inside of a head.
    openness = np.linalg.norm(leaves / (width / 2, width / 2, height), axis=-1)
    shade = (
        np.clip(0.45 + 0.7 * openness**1.5, 0, 1.1) * (1 + scatter(0.09)) * (0.85 + 0.3 * margin)
    )
    return sheets(leaves, color * shade[..., None], celsius, 0.02 + 2 * variety.frill, owner)


def longest_diameter(points: Array) -> float:
    angles = np.linspace(0, np.pi, 90, endpoint=False)
    return float(
        np.ptp(np.stack([np.cos(angles), np.sin(angles)], 1) @ points[:, :2].T, axis=1).max()
    )
