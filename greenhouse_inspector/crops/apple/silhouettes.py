"""The outlines that an apple can have, and which of them a rim that was partly seen is like.

An apple is flat at its stalk and calyx, so one that leans towards the camera looks longer than it
is, and rounder at those ends. Comparing whole outlines takes both into account.
"""

import math
from functools import cache
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array

SECTORS = 72
ANGLES = (np.arange(SECTORS) + 0.5) * math.tau / SECTORS - math.pi
RAYS = np.stack([np.cos(ANGLES), np.sin(ANGLES)], axis=1)
_INDICES = np.arange(0.55, 1.36, 0.035)
_TILTS = np.radians(np.arange(0, 57, 8))
_LEANS = np.arange(-6, 7)  # sectors
_USUAL_INDEX, _INDEX_SPREAD = 0.9, 0.08
_HANGING = math.radians(13)  # how far from plumb, each way
_RIM_ERROR = 0.035  # of the radius. It is large because neighbouring sectors err together


class Likeness(NamedTuple):
    diameter: float
    shape_index: float
    lean: float
    shift: Array  # of its middle
    radii: Array  # of its whole outline


class _Table(NamedTuple):
    radii: Array  # for a diameter of 1
    squares: Array
    shape_index: Array
    tilt: Array
    lean: Array
    log_prior: Array


def likeness(radii: Array, weights: Array, steepness: float, rim_error: float) -> Likeness:
    """The mean over all outlines, each weighed by its fit and by how usual it is."""
    table = _table()
    weighed = RAYS.T * weights
    to_shift = np.linalg.solve(weighed @ RAYS + 1e-3 * np.eye(2), weighed)
    # Least squares in size and shift, for every outline at once.
    centred = radii - RAYS @ (to_shift @ radii)
    sums = table.radii @ np.column_stack([weights * centred, weighed.T, to_shift.T]).astype(
        np.float32
    )
    power = table.squares @ weights.astype(np.float32) - (sums[:, 1:3] * sums[:, 3:]).sum(axis=1)
    sizes = sums[:, 0] / np.maximum(power, 1e-6)
    misfit = weights @ centred**2 - sizes.astype(float) * sums[:, 0]
    noise = math.hypot(_RIM_ERROR * float(np.median(radii[weights > 0])), rim_error)
    facing = sum(np.exp(-0.5 * ((_TILTS - side * steepness) / _HANGING) ** 2) for side in (1, -1))
    logs = table.log_prior + np.log(facing)[table.tilt] - 0.5 * misfit / noise**2
    chances = np.exp(logs - logs.max())
    chances /= chances.sum()
    whole = (chances * sizes).astype(np.float32) @ table.radii
    shift = to_shift @ (radii - whole)
    return Likeness(
        chances @ sizes,
        chances @ table.shape_index,
        chances @ table.lean,
        shift,
        whole + RAYS @ shift,
    )


@cache
def _table() -> _Table:
    rows = []
    for hollow, index, tilt in product((0, 1), _INDICES, range(len(_TILTS))):
        upright = _outline(hollow, index, _TILTS[tilt])
        rows += [
            (np.roll(upright, lean), index, tilt, lean * math.tau / SECTORS, hollow)
            for lean in _LEANS
        ]
    radii, index, tilts, lean, hollows = (np.array(column) for column in zip(*rows, strict=True))
    unusual = 2.5 * np.log1p(((index - _USUAL_INDEX) / _INDEX_SPREAD) ** 2 / 4)
    log_prior = (
        np.log(np.where(hollows, 0.9, 0.1) * np.where(tilts, 1, 0.5))
        - unusual
        - 0.5 * (lean / _HANGING) ** 2
    )
    radii = radii.astype(np.float32)
    return _Table(radii, radii**2, index, tilts, lean, log_prior)


def _outline(hollow: float, index: float, tilt: float) -> Array:
    """Of a fruit with hollows at its ends and broad shoulders, or of a plain spheroid."""
    down = np.linspace(0, math.pi, 41)[:, None]
    out = np.sin(down) ** (1 - 0.1 * hollow) * (1 + 0.07 * hollow * np.cos(down))
    up = np.cos(down) - hollow * (
        0.3 * np.exp(-((down / 0.36) ** 2)) - 0.18 * np.exp(-(((math.pi - down) / 0.3) ** 2))
    )
    out, up = out / out.max() / 2, (up - (up.max() + up.min()) / 2) * index / np.ptp(up)
    across, below = out * RAYS[::2, 0], out * RAYS[::2, 1] * math.sin(tilt) - up * math.cos(tilt)
    x, y = cv2.convexHull(np.float32(np.stack([across.ravel(), below.ravel()], axis=1)))[:, 0].T
    normals = np.stack([np.roll(y, -1) - y, x - np.roll(x, -1)], axis=1)
    # Each ray ends at the nearest side of the hull that it heads for.
    return np.asarray(1 / (RAYS @ normals.T / (normals * np.c_[x, y]).sum(axis=1)).max(axis=1))
