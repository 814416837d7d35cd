"""A fruit's whole outline from the part of it that shows, and its size and shape from that."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture

_ANGLES = (np.arange(72) + 0.5) * math.tau / 72 - math.pi
_RAYS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_WAVES = np.column_stack([np.ones(72), _RAYS, np.cos(2 * _ANGLES), np.sin(2 * _ANGLES)])
_SUNKEN = 0.05  # of the radius. A rim further in than this is the edge of something in front
_SURFACE_TO_MIDDLE = 0.71  # radii, for the median pixel of a ball


class Shape(NamedTuple):
    hidden: float
    shape_index: float
    lopsidedness: float
    steepness: float  # degrees between the line of sight and level
    diameter: float | None
    centre: Array | None  # in the optical frame


def shape_of(capture: Capture, outline: Array, pixels: tuple[Array, Array]) -> Shape:
    """`pixels` are the rows and columns of what shows of it."""
    flat, turn, steepness = _seen_square_on(capture, outline)
    distance = _distance(capture, pixels)
    covered = _covered(capture, outline, pixels)
    centre = cv2.minEnclosingCircle(np.float32(flat))[0]
    for _ in range(2):
        radii, behind = _radii(flat - centre, covered)
        fit, trusted = _smooth_rim(radii, behind)
        centre, seen_from = centre + fit[1:3], centre
    whole = np.where(trusted, radii, np.maximum(_WAVES @ fit, radii))
    rim = whole[:, None] * _RAYS + (seen_from - centre)
    # An apple hangs from its stalk, so of the outline's two axes its own is the more upright.
    lean = math.remainder(math.atan2(fit[4], fit[3]) / 2, math.pi / 2)
    lean *= min(math.hypot(*fit[3:]) / fit[0] / 0.03, 1)
    upright = rim @ np.array([[math.cos(lean), -math.sin(lean)], [math.sin(lean), math.cos(lean)]])
    width, length = np.ptp(upright, axis=0).tolist()
    # From above or below, some of its width passes for length.
    level = max((length / width) ** 2 - math.sin(steepness) ** 2, 0.01) ** 0.5 / max(
        math.cos(steepness), 0.1
    )
    own, _ = _radii(upright, np.zeros(len(upright), bool), 24)
    mirrored = np.roll(own[::-1], 12)
    shown = len(pixels[0]) * _area(flat) / max(_area(outline), 1e-9)
    diameter = middle = None
    if distance and turn is not None:
        half = math.sin(math.atan(width / 2))
        distance /= 1 - _SURFACE_TO_MIDDLE * half
        diameter, middle = 2 * distance * half, distance * np.append(centre, 1) @ turn
    return Shape(
        hidden=float(np.clip(1 - shown / _area(rim), 0, 1)),
        shape_index=level,
        lopsidedness=float(
            1 - (np.minimum(own, mirrored) ** 2).sum() / (np.maximum(own, mirrored) ** 2).sum()
        ),
        steepness=math.degrees(steepness),
        diameter=diameter,
        centre=middle,
    )


def _seen_square_on(capture: Capture, outline: Array) -> tuple[Array, Array | None, float]:
    """As an upright camera aimed right at it would see it, since a lens stretches its corners."""
    if not capture.camera:
        return outline - outline.mean(axis=0), None, 0.0
    rays = capture.camera.backproject(outline[:, 0], outline[:, 1], 1.0).astype(float)
    ahead = (rays.min(axis=0) + rays.max(axis=0)) / 2
    ahead /= np.linalg.norm(ahead)
    up = capture.info.pose.matrix()[2, :3] if capture.info.pose else np.array([0.0, -1, 0])
    right = np.cross(ahead, up + 1e-6)
    right /= np.linalg.norm(right)
    turn = np.array([right, np.cross(ahead, right), ahead])
    seen = rays @ turn.T
    return seen[:, :2] / seen[:, 2:], turn, math.asin(min(abs(ahead @ up), 1))


def _distance(capture: Capture, pixels: tuple[Array, Array]) -> float | None:
    """Along the line of sight, to its skin."""
    if capture.depth is None or not capture.camera:
        return None
    depths = capture.depth[pixels]
    if np.count_nonzero(depths) < 0.3 * len(depths):
        return None
    ray = capture.camera.backproject(pixels[1].mean()[None], pixels[0].mean()[None], 1.0)
    return float(np.median(depths[depths > 0]) * np.linalg.norm(ray))


def _covered(capture: Capture, outline: Array, pixels: tuple[Array, Array]) -> Array:
    """Which points of the outline have something nearer just outside them."""
    if capture.depth is None or not (depths := capture.depth[pixels]).any():
        return np.zeros(len(outline), bool)
    outward = outline - outline.mean(axis=0)
    beyond = outline + 3 * outward / np.maximum(np.linalg.norm(outward, axis=1, keepdims=True), 1)
    columns, rows = (
        np.clip(np.rint(beyond), 0, np.subtract(capture.depth.shape[::-1], 1)).astype(int).T
    )
    there = capture.depth[rows, columns]
    return np.asarray((there > 0) & (there < np.median(depths[depths > 0])))


def _radii(points: Array, covered: Array, sectors: int = len(_ANGLES)) -> tuple[Array, Array]:
    """The furthest point in each direction, and whether it is covered."""
    sector = (np.arctan2(points[:, 1], points[:, 0]) / math.tau * sectors + sectors / 2).astype(
        int
    ) % sectors
    lengths = np.hypot(*points.T)
    order = np.argsort(lengths)
    radii, behind = np.zeros(sectors), np.ones(sectors, bool)
    radii[sector[order]], behind[sector[order]] = lengths[order], covered[order]
    return radii, behind


def _smooth_rim(radii: Array, behind: Array) -> tuple[Array, Array]:
    """An oval through the true rim, as five waves, and which directions show that rim."""
    trusted = radii > 0.8 * np.percentile(radii, 70)
    for sunken in (0.15, 0.1, 0.07, _SUNKEN, _SUNKEN):
        weights = trusted * np.where(behind, 0.05, 1)
        stiffness = np.diag([1e-6, 0.05, 0.05, 0.6, 0.6])  # a short arc says little of an oval
        fit = np.linalg.solve(
            (_WAVES.T * weights) @ _WAVES + stiffness, _WAVES.T @ (weights * radii)
        )
        trusted = radii > _WAVES @ fit - sunken * fit[0]
    return fit, trusted & ~behind


def _area(points: Array) -> float:
    return float(cv2.contourArea(cv2.convexHull(np.float32(points))))
