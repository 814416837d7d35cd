"""A fruit's whole outline from the part of it that shows, and its size and shape from that."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.crops.apple.silhouettes import RAYS, SECTORS, likeness

# Of the radius, in each round of fitting. A rim further in is the edge of something in front.
_SUNKEN = (0.18, 0.08, 0.04)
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
    centre = np.array(cv2.minEnclosingCircle(np.float32(flat))[0])
    pixel = math.sqrt(_area(flat) / max(_area(outline), 1e-9))
    expected = np.full(SECTORS, np.percentile(_radii(flat - centre, covered)[0], 70))
    for sunken in _SUNKEN:
        radii, behind = _radii(flat - centre, covered)
        trusted = radii >= np.minimum(expected * (1 - sunken) - pixel / 2, np.percentile(radii, 70))
        fit = likeness(radii, trusted * np.where(behind, 0.05, 1), steepness, pixel)
        rim = (
            np.where(trusted & ~behind, radii, np.maximum(fit.radii, radii))[:, None] * RAYS
            - fit.shift
        )
        centre, expected = centre + fit.shift, fit.radii - RAYS @ fit.shift
    cos, sin = math.cos(fit.lean), math.sin(fit.lean)
    upright = rim @ np.array([[cos, -sin], [sin, cos]])
    own, _ = _radii(upright, np.zeros(len(upright), bool), 24)
    mirrored = np.roll(own[::-1], 12)
    shown = len(pixels[0]) * pixel**2
    diameter = middle = None
    if distance and turn is not None:
        half = math.sin(math.atan(fit.diameter / 2))
        distance /= 1 - _SURFACE_TO_MIDDLE * half
        diameter, middle = 2 * distance * half, distance * np.append(centre, 1) @ turn
    return Shape(
        hidden=float(np.clip(1 - shown / _area(rim), 0, 1)),
        shape_index=float(fit.shape_index),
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


def _radii(points: Array, covered: Array, sectors: int = SECTORS) -> tuple[Array, Array]:
    """The furthest point in each direction, and whether it is covered."""
    sector = (np.arctan2(points[:, 1], points[:, 0]) / math.tau * sectors + sectors / 2).astype(
        int
    ) % sectors
    lengths = np.hypot(*points.T)
    order = np.argsort(lengths)
    radii, behind = np.zeros(sectors), np.ones(sectors, bool)
    radii[sector[order]], behind[sector[order]] = lengths[order], covered[order]
    return radii, behind


def _area(points: Array) -> float:
    return float(cv2.contourArea(cv2.convexHull(np.float32(points))))
