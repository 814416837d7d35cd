"""The paper's seven morphological parameters and their kin, in the bench's frame."""

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.observation import Instance
from greenhouse_inspector.core.pose import apply
from greenhouse_inspector.crops.lettuce.head import Head
from greenhouse_inspector.vision import clouds
from greenhouse_inspector.vision.board import Board

_COUNTING_CELL = 0.02
_COVER_CELLS = 16
_HULL_CELLS = 20
_STEEP = 0.8  # sine of the elevation


def morphology(head: Head) -> dict[str, float]:
    points = head.points
    x, _, z = points.T
    rim = clouds.outline(points[:, :2])
    diameter = clouds.longest_chord(rim)
    return {
        "height": head.height,
        "crown_width": float(np.ptp(x)) + head.fringe,
        "diameter": diameter + head.fringe,
        "mean_height": clouds.mean_span(x, z),
        "mean_width": clouds.mean_span(z, x),
        "projected_area": clouds.polygon_area(rim),
        "cover_area": _cover(points, rim, max(diameter / _COVER_CELLS, head.spacing)),
        "hull_volume": clouds.hull_volume(
            _column_ends(points, max(diameter, 0.01) / _HULL_CELLS, rim)
        ),
        "point_count": normalised_count(points),
    }


def normalised_count(points: Array) -> float:
    """Points left when thinned to a fixed spacing, which distance and resolution do not change."""
    return float(np.count_nonzero(np.bincount(clouds.cell_numbers(points, _COUNTING_CELL)[0])))


def _cover(points: Array, rim: Array, cell: float) -> float:
    flat = points[:, :2]
    thinned = clouds.cell_means(clouds.cell_numbers(flat, cell)[0], flat)
    return clouds.delaunay_area(np.vstack([thinned, rim]), 3 * cell)


def _column_ends(points: Array, cell: float, rim: Array) -> Array:
    """The top and bottom point of each narrow column, and the rim: few others are on the hull."""
    numbers, shape = clouds.cell_numbers(points[:, :2], cell)
    z = points[:, 2]
    top, bottom = (np.full(shape[0] * shape[1], start, z.dtype) for start in (-np.inf, np.inf))
    np.maximum.at(top, numbers, z)
    np.minimum.at(bottom, numbers, z)
    on_rim = np.isin(points[:, 0], rim[:, 0])
    return points.compress((z == top[numbers]) | (z == bottom[numbers]) | on_rim, axis=0)


def silhouette_widths(
    instance: Instance, camera: Camera, board: Board, middle: Array
) -> dict[str, float]:
    """Widths for a plant whose depth is too rough for more: its outline, laid level at `middle`.

    That holds only from above, so nothing is given for a slanting view.
    """
    lens, centre = board.from_camera[:3, 3], apply(board.from_camera, middle)
    if (lens - centre)[2] < _STEEP * np.linalg.norm(lens - centre):
        return {}
    edge = cv2.convexHull(cv2.findNonZero(np.uint8(instance.mask)))[:, 0] + instance.box[:2]
    rays = apply(board.from_camera, camera.backproject(edge[:, 0], edge[:, 1], 1.0)) - lens
    rim = lens[:2] + rays[:, :2] * (centre - lens)[2] / rays[:, 2:]
    pixel = float(middle[2]) / camera.fx  # the outline runs through pixels' centres
    return {
        "crown_width": float(np.ptp(rim[:, 0])) + pixel,
        "diameter": clouds.longest_chord(rim) + pixel,
    }
