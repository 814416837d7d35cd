"""Carries findings from the high-resolution picture into the colour one, which has depth."""

from collections.abc import Sequence

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.observation import Instance
from greenhouse_inspector.vision.yolo import fitting_scale, scaled

_PIXELS = 800 * 600
_FEWEST_MATCHES = 15


def in_colour_picture(
    found: Sequence[Instance], detail: Array, color: Array
) -> list[Instance] | None:
    """None if the two pictures cannot be laid over each other."""
    if not found:
        return []
    if (homography := _registration(detail, color)) is None:
        return None
    corners = np.array([one.box for one in found], float)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
    moved = cv2.perspectiveTransform(corners, homography)
    edges = np.hstack([np.floor(moved.min(axis=1)), np.ceil(moved.max(axis=1))])
    boxes = np.clip(edges, 0, np.tile(color.shape[1::-1], 2)).astype(int).tolist()
    return [
        Instance.boxed(one.label, one.score, (x0, y0, x1, y1))
        for one, (x0, y0, x1, y1) in zip(found, boxes, strict=True)
        if x1 > x0 and y1 > y0
    ]


def _registration(detail: Array, color: Array) -> Array | None:
    (here, looks), (there, known) = _features(detail), _features(color)
    if min(len(here), len(there)) < _FEWEST_MATCHES:
        return None
    nearest = cv2.BFMatcher().knnMatch(looks, known, 2)
    pairs = np.array(
        [(a.queryIdx, a.trainIdx) for a, b in nearest if a.distance < 0.75 * b.distance]
    )
    if len(pairs) < _FEWEST_MATCHES:
        return None
    tolerance = 0.006 * max(color.shape)  # the lenses stand apart, so leaves shift with depth
    homography, fitting = cv2.findHomography(
        here[pairs[:, 0]], there[pairs[:, 1]], cv2.RANSAC, tolerance
    )
    return homography if homography is not None and fitting.sum() >= _FEWEST_MATCHES else None


def _features(color: Array) -> tuple[Array, Array]:
    small, scale = scaled(color, min(fitting_scale(color.shape, _PIXELS), 1))
    points, looks = cv2.SIFT.create(2000).detectAndCompute(small, None)
    return (np.array([point.pt for point in points]).reshape(-1, 2) + 0.5) / scale, looks
