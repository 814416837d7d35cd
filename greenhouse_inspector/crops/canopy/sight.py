"""What one picture with depth shows of a row: foliage as points, upright, and the row it faces."""

from dataclasses import dataclass

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.pose import apply
from greenhouse_inspector.core.site import Bench
from greenhouse_inspector.vision.board import plane_normal

VOXEL = 0.025
_SAMPLES = 110_000
_TOP_MARGIN = 0.02


@dataclass(frozen=True)
class Sight:
    pose: Array  # of the optical frame, in a world with z up
    corners: Array  # the rays through the middles of the picture's four sides, in that world
    points: Array
    at_top: Array  # which points lie on the picture's upper edge
    ground: float
    row: Bench | None


def sampled(capture: Capture) -> tuple[int, Array, Array]:
    """A grid's step, and at each of its cells the point seen, and whether its depth is sound."""
    assert capture.depth is not None
    assert capture.camera
    step = max(round((capture.depth.size / _SAMPLES) ** 0.5), 1)
    first, (height, width) = step // 2, capture.depth.shape
    depth, padded = capture.depth[first::step, first::step], np.pad(capture.depth, 1)
    # Depth at a leaf's rim is often a blend with what lies behind, and then like no neighbour's.
    alike, tolerance = np.zeros(depth.shape, np.uint8), 0.01 + 0.008 * depth
    for y, x in np.ndindex(3, 3):
        beside = padded[first + y : height + y : step, first + x : width + x : step]
        alike += np.abs(beside - depth) < tolerance
    rows, columns = np.indices(depth.shape).reshape(2, -1) * step + step // 2
    points = capture.camera.backproject(columns, rows, depth.ravel())
    return step, points, ((depth > 0) & (alike > 3)).ravel()


def levelled_by_ground(points: Array) -> Array | None:
    """A pose for a camera that gave none, from the points that are not foliage."""
    below = points[(points[:, 1] > 0) & (points[:, 2] < 10)].astype(float)
    if len(below := below[:: len(below) // 2000 + 1]) < 200:
        return None
    up = plane_normal(below, 0.05)
    level = np.median(below @ up)
    if up[1] > -0.7 or np.mean(np.abs(below @ up - level) < 0.06) < 0.4:
        return None
    right = np.cross((0, 0, 1), up) / np.hypot(*up[:2])
    pose = np.eye(4)
    pose[:3, :3], pose[2, 3] = (right, np.cross(up, right), up), -level
    return pose


def ground_level(others: Array, pose: Array) -> float:
    """Where flat ground shows, its height. Otherwise the world's zero."""
    near = np.linalg.norm(others[:, :2] - pose[:2, 3], axis=1) < 7
    heights = others[near & (others[:, 2] < pose[2, 3] - 0.3), 2]
    if len(heights) < 300:
        return 0.0
    low, middle, high = np.percentile(heights, (15, 40, 65))
    return float(middle) if high - low < 0.15 else 0.0


def row_faced(capture: Capture) -> Bench | None:
    """The nearest row of trees that the camera looks at from the side."""
    if not capture.info.pose:
        return None
    pose, faced = capture.info.pose.matrix(), []
    for row in (bench for bench in capture.info.benches if bench.tree_width):
        seen = np.linalg.inv(row.pose) @ pose
        if seen[1, 2] * np.sign(seen[1, 3]) < -0.6 and abs(seen[0, 3]) < row.length / 2 + 3:
            faced.append((abs(seen[1, 3]), row.name, row))
    return min(faced)[2] if faced else None


def sight_of(capture: Capture, pose: Array, foliage: Array, ground: float) -> Sight:
    """`foliage` is in the world of `pose`. It is thinned to one point in each voxel."""
    camera = capture.camera
    assert camera
    size = np.array([camera.width, camera.height])
    sides = np.array([[0.5, 0], [1, 0.5], [0.5, 1], [0, 0.5]]) * size
    rays = camera.backproject(sides[:, 0], sides[:, 1], 1.0) @ pose[:3, :3].T
    cells = np.floor((foliage - pose[:3, 3]) @ pose[:3, :3] / VOXEL).astype(np.int64) + 2048
    _, first, counts = np.unique(
        cells @ (1 << 24, 1 << 12, 1), return_index=True, return_counts=True
    )
    # A lone reading far from any other is noise.
    _, coarse = np.unique((cells[first] >> 2) @ (1 << 24, 1 << 12, 1), return_inverse=True)
    points = foliage[first[np.bincount(coarse, counts)[coarse] > 2]]
    shares = camera.project(apply(np.linalg.inv(pose), points)) / size
    from_side = shares[:, 1], 1 - shares[:, 0], 1 - shares[:, 1], shares[:, 0]
    at_top = from_side[int(rays[:, 2].argmax())] < _TOP_MARGIN
    return Sight(pose, rays, points, at_top, ground, row_faced(capture))
