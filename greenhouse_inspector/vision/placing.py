"""Where something in a picture is: how far, in which frame, and in which row."""

from typing import Any

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.observation import Box
from greenhouse_inspector.core.pose import apply
from greenhouse_inspector.core.site import Bench
from greenhouse_inspector.core.traits import WORD, Trait

ROW = Trait("row", WORD, (0, 0), "the bench or row of trees that it is in")
_OVERHANG = 0.5


def is_cut_off(box: Box, shape: tuple[int, ...]) -> bool:
    return min(box[0], box[1], shape[1] - box[2], shape[0] - box[3]) <= 1


def point_behind(capture: Capture, box: Box, mask: Array | None = None) -> Array | None:
    """The surface at the box's middle or under its mask, in the optical frame."""
    if capture.depth is None or capture.camera is None:
        return None
    x0, y0, x1, y1 = box
    dx, dy = (x1 - x0) // 4, (y1 - y0) // 4
    middle = capture.depth[y0 + dy : y1 - dy, x0 + dx : x1 - dx]
    middle = middle if mask is None else capture.depth[y0:y1, x0:x1][mask]
    if (readings := middle[middle > 0]).size < max(0.3 * middle.size, 1):
        return None
    column, row = np.array([(x0 + x1 - 1) / 2]), np.array([(y0 + y1 - 1) / 2])
    return np.asarray(capture.camera.backproject(column, row, float(np.median(readings)))[0], float)


def placed(capture: Capture, point: Array | None) -> dict[str, Any]:
    """An observation's `position` and `frame`, for a point in the optical frame."""
    if point is None:
        return {}
    pose = capture.info.pose
    position = apply(pose.matrix(), point) if pose else point
    return {
        "position": tuple(position.tolist()),
        "frame": pose.frame if pose else "camera_color_optical_frame",
    }


def bench_at(capture: Capture, point: Array | None) -> Bench | None:
    if point is None or not (capture.info.pose and capture.info.benches):
        return None
    position = apply(capture.info.pose.matrix(), point)
    nearest = min(capture.info.benches, key=lambda bench: float(bench.gap(position)))
    return nearest if nearest.gap(position) < _OVERHANG else None


def grows_elsewhere(capture: Capture, bench: Bench | None, plant: str) -> bool:
    """Whether the site says that something else grows there."""
    grown = {bench.crop} if bench else {one.crop for one in capture.info.benches}
    return bool(grown) and plant not in grown
