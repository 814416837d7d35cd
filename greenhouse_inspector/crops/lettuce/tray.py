"""Separates a lone cloud into the plant and the tray under it."""

import math
from typing import NamedTuple

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import LoneCloud
from greenhouse_inspector.core.pose import apply, look_at
from greenhouse_inspector.crops.lettuce.head import Head
from greenhouse_inspector.vision.clouds import (
    cell_numbers,
    densest_slab,
    largest_cluster,
    point_spacing,
)

FEWEST_POINTS = 20
_MOST_POINTS = 20_000
_TRAY_RELIEF = 0.03  # stereo depth rounds a small tray into a dome this high
_LONGEST_HANG = 0.06
_WIDEST_SCENE = 5.0


class Potted(NamedTuple):
    head: Head
    from_camera: Array
    white: Array | None  # the tray's colour


def lift_from_tray(cloud: LoneCloud) -> Potted | str:
    """The plant, or the flag that says why there is none."""
    if len(cloud.points) < 2 * FEWEST_POINTS:
        return "too_few_points"
    if np.median(np.linalg.norm(cloud.points, axis=1)) > _WIDEST_SCENE:
        return "depth_scale"
    near = np.flatnonzero(np.abs(cloud.points - np.median(cloud.points, axis=0)).max(axis=1) < 0.6)
    chosen = np.sort(np.random.default_rng(0).permutation(near)[:_MOST_POINTS])
    # A free plane fit tilts on a domed tray, so "up" comes from the stated view alone.
    from_camera = look_at(np.zeros(3), math.pi / 2, math.radians(cloud.elevation_deg), 0)
    points = apply(from_camera, cloud.points[chosen])
    if len(points) < 2 * FEWEST_POINTS or (spacing := point_spacing(points)) < 1e-5:
        return "too_few_points"

    height = points[:, 2] - _lowest_wide_level(points)
    colors, white = None if cloud.colors is None else cloud.colors[chosen], None
    if colors is not None:
        low = colors[np.abs(height) <= 0.011].astype(float)
        white = np.maximum(np.median(low[low.sum(axis=1) >= np.median(low.sum(axis=1))], axis=0), 1)
        tray, tag_colored = _by_color(colors / white)
    else:
        tray, tag_colored = height < _TRAY_RELIEF / 2, np.zeros(len(points), bool)
    floor = tray & (np.abs(height) < _TRAY_RELIEF)
    if floor.sum() < FEWEST_POINTS // 2 or not _lies_around(points, floor):
        return "no_bench"
    level = float(np.median(densest_slab(points[floor, 2], 0.015)))
    points[:, 2] -= level
    from_camera[2, 3] -= level

    above = points[:, 2]
    leafy = (~tray & ~(tag_colored & (above < _TRAY_RELIEF + 0.01))) & (above > -0.03)
    plant = np.flatnonzero(leafy)
    plant = plant[_one_plant(points[plant], spacing)]
    if len(plant) < FEWEST_POINTS or np.percentile(above[plant], 95) < 0.012:
        # With no tray in the cloud, the lowest leaves were taken for one.
        return "missing" if np.ptp(np.percentile(above, [10, 90])) < _TRAY_RELIEF else "no_bench"
    head = Head(
        points[plant], from_camera[:3, 3], spacing, None if colors is None else colors[plant]
    )
    return Potted(head, from_camera, white)


def _lowest_wide_level(points: Array) -> float:
    """Roughly the tray's height. A leaf may hang lower, but it covers little ground."""
    numbers, _ = cell_numbers(points[:, :2], 0.02)
    levels = np.percentile(points[:, 2], 2) + np.arange(0, _LONGEST_HANG, 0.005)
    ground = np.array([len(np.unique(numbers[np.abs(points[:, 2] - z) <= 0.01])) for z in levels])
    return float(levels[np.argmax(ground >= 0.4 * ground.max())])


def _one_plant(points: Array, spacing: float) -> Array:
    """A seedling's leaves may seem detached, so the plant is a loose cluster; but nothing above
    its tight core is a leaf."""
    radius = max(3 * spacing, 0.022)
    core = largest_cluster(points, radius, max(4, round(0.2 * (radius / spacing) ** 2)))
    if not core.any():
        return core
    loose = largest_cluster(points, max(3 * spacing, 0.04), 4)
    return np.asarray(loose & (points[:, 2] <= points[core, 2].max()))


def _by_color(reflectance: Array) -> tuple[Array, Array]:
    """Which points have the tray's colour, shaded or not, and which are as bright as a tag."""
    brightest, dimmest = reflectance.max(axis=1), reflectance.min(axis=1)
    tray = (dimmest > 0.78 * brightest) & (brightest > 0.42) & (brightest < 1.6)
    return tray, (brightest > 0.75) & (brightest < 1.6)


def _lies_around(points: Array, tray: Array) -> bool:
    """A tray is flat and shows over an area. The lowest leaves of a bare plant are not."""
    numbers, _ = cell_numbers(points[tray, :2], 0.02)
    return len(np.unique(numbers)) >= 6
