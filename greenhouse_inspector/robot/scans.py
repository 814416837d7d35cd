"""Lidar scans of any length, brought to one length, as slam_toolbox needs."""

import math

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pose import apply

BEAMS = 450
BEARINGS = np.linspace(-math.pi, math.pi, BEAMS, endpoint=False)


def resample(ranges: Array, first: float, step: float, limits: tuple[float, float]) -> Array:
    """The nearest return around each of BEARINGS: infinity for none, and NaN where no beam fell.

    The N10P appends a second turn of returns, which falls on the same bearings.
    """
    turns = (first + step * np.arange(len(ranges)) + math.pi) / math.tau
    beams = np.floor(turns * BEAMS + 0.5 + 1e-3).astype(int) % BEAMS
    real = (ranges > max(limits[0], 0)) & (ranges < limits[1])
    nearest = np.full(BEAMS, np.nan, np.float32)
    np.fmin.at(nearest, beams, np.where(real, ranges, np.inf))
    return nearest


def without_robot(ranges: Array, lidar: Array, footprint: tuple[float, float]) -> Array:
    """Returns from the robot's own mast become NaN. `lidar` is its pose on the base."""
    beams = np.stack([np.cos(BEARINGS), np.sin(BEARINGS), 0 * BEARINGS], axis=1)
    points = apply(lidar, beams * np.minimum(ranges, 1e3)[:, None])
    own = (np.abs(points[:, :2]) < np.divide(footprint, 2) + 0.01).all(axis=1)
    return np.where(own, np.nan, ranges)
