"""The `paper` preset: the published steps to the letter, as a baseline.

It suits only a green plant, 1 m from a level camera, on a dark ground.
"""

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.observation import Instance
from greenhouse_inspector.crops.lettuce.indices import colour_indices
from greenhouse_inspector.crops.lettuce.refine import grown
from greenhouse_inspector.vision import clouds

# The paper states the growth and the depth window. The thresholds are this project's choice.
GROWTH = 0.05
DEPTH_WINDOW = 0.8, 1.2
GREEN = 240
EXCESS_GREEN = 20
CLUSTER_RADIUS = 0.01
CLUSTER_MIN_POINTS = 10
_MOST_POINTS = 100_000


def paper_traits(capture: Capture, instance: Instance) -> dict[str, float] | str:
    """Sizes are extents in the picture's plane, and the point count is the raw one."""
    if capture.depth is None or capture.camera is None:
        return "no_depth"
    wide, _ = grown(instance, GROWTH, capture.color.shape)
    patch, depth = capture.color[wide.window], capture.depth[wide.window]
    blue, green, red = cv2.split(patch.astype(np.int16))
    foliage = (green > GREEN) | (2 * green - red - blue > EXCESS_GREEN)
    rows, columns = np.nonzero(
        wide.mask & foliage & (depth >= DEPTH_WINDOW[0]) & (depth <= DEPTH_WINDOW[1])
    )
    if len(rows) > _MOST_POINTS:
        return "implausible_size"
    points = capture.camera.backproject(
        columns + wide.box[0], rows + wide.box[1], depth[rows, columns]
    )
    cluster = clouds.largest_exact_cluster(points, CLUSTER_RADIUS, CLUSTER_MIN_POINTS)
    if not cluster.any():
        return "too_few_points"
    return _extents(points[cluster]) | colour_indices(patch[rows, columns][cluster])


def _extents(points: Array) -> dict[str, float]:
    x, y, _ = points.T
    return {
        "height": float(np.ptp(y)),
        "crown_width": float(np.ptp(x)),
        "mean_height": clouds.mean_span(x, y),
        "mean_width": clouds.mean_span(y, x),
        "projected_area": clouds.polygon_area(clouds.outline(points[:, :2])),
        "hull_volume": clouds.hull_volume(points),
        "point_count": len(points),
    }
