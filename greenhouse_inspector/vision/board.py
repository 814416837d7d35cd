"""Finds the surface that the plants stand on, and so which way is up."""

from dataclasses import dataclass

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.pose import apply
from greenhouse_inspector.core.site import Bench
from greenhouse_inspector.vision.clouds import densest_slab

_SAMPLES = 16_000
_FEWEST_SAMPLES = 30
_SLAB = 0.024
_HEIGHT_SEARCH = 0.15
_TALLEST_CROP = 0.45


@dataclass(frozen=True)
class Board:
    from_camera: Array  # into a frame with x along the aisle and z up from the board
    roughness: float = 0.0  # scatter of the board's depth about its plane
    bench: Bench | None = None


@dataclass(frozen=True)
class Ground:
    """A sample of what the camera saw between the plants, in its optical frame."""

    points: Array
    near_plants: Array

    @classmethod
    def between(cls, plants: Array, depth: Array, camera: Camera) -> "Ground":
        step = max(1, round((depth.size / _SAMPLES) ** 0.5))
        covered = (plants[::step, ::step] > 0).view(np.uint8)
        away = cv2.distanceTransform(1 - covered, cv2.DIST_L1, 3)
        rows, columns = np.nonzero((away > 1) & (depth[::step, ::step] > 0))
        points = camera.backproject(columns * step, rows * step, depth[rows * step, columns * step])
        return cls(
            points,
            away[rows, columns]
            < max(6, 2.5 * cv2.distanceTransform(covered, cv2.DIST_L1, 3).max() ** 0.5),
        )


def board_of_bench(ground: Ground, pose: Array, bench: Bench) -> Board | str:
    """Up comes from the pose, and only the height is fitted. A flag is returned on failure."""
    from_camera = np.linalg.inv(bench.pose) @ pose
    points, lens = apply(from_camera, ground.points), from_camera[:3, 3]
    # Choosing by where a ray should land, not where depth says it did, exposes wrong depth.
    with np.errstate(divide="ignore", invalid="ignore"):
        travel = lens[2] / (lens[2] - points[:, 2])
        x, y = (lens[i] + (points[:, i] - lens[i]) * travel for i in (0, 1))
    heights = points[
        (travel > 0) & (np.abs(x) < bench.length / 2 - 0.05) & (np.abs(y) < bench.width / 2 - 0.05),
        2,
    ]
    if len(heights) < _FEWEST_SAMPLES:
        return Board(from_camera, bench=bench)
    if not -_HEIGHT_SEARCH < np.median(heights) < _TALLEST_CROP:
        return "bench_mismatch"
    nearby = heights[np.abs(heights) < _HEIGHT_SEARCH]
    slab = densest_slab(nearby, _SLAB) if len(nearby) else nearby
    if len(slab) < max(_FEWEST_SAMPLES, 0.4 * len(heights)):
        return Board(from_camera, bench=bench)
    return _levelled(from_camera, heights, float(np.median(slab)), bench)


def board_under_plants(ground: Ground, pose: Array | None) -> Board | str:
    """With no bench declared: fit the height if the pose gives up, or else the whole plane."""
    points = ground.points.compress(ground.near_plants, axis=0)
    if len(points) < _FEWEST_SAMPLES:
        return "no_bench"
    tolerance = _SLAB / 2 * max(1.0, float(np.median(points[:, 2])))
    up = plane_normal(points, tolerance) if pose is None else pose[2, :3]
    along = np.array([1.0, 0, 0]) - up * up[0]
    if np.linalg.norm(along) < 0.1:
        along = np.array([0, 1.0, 0]) - up * up[1]
    along /= np.linalg.norm(along)
    from_camera = np.eye(4)
    from_camera[:3, :3] = along, np.cross(up, along), up
    heights = points @ up
    slab = densest_slab(heights, 2 * tolerance)
    if len(slab) < max(_FEWEST_SAMPLES, 0.35 * len(heights)):
        return "no_bench"
    return _levelled(from_camera, heights, float(np.median(slab)), None)


def _levelled(from_camera: Array, heights: Array, level: float, bench: Bench | None) -> Board:
    from_camera[2, 3] -= level
    # Only below the board is there nothing but error: above it are leaves that no mask took.
    errors = level - heights[(heights <= level) & (heights > level - 0.05)]
    return Board(from_camera, 1.48 * float(np.median(errors)), bench)


def plane_normal(points: Array, tolerance: float) -> Array:
    """RANSAC, then least squares. The normal points to the camera's side."""
    rng = np.random.default_rng(0)
    sample = points[:: len(points) // 1500 + 1].astype(float)
    a, b, c = sample[rng.integers(len(sample), size=(3, 100))]
    normals = np.cross(b - a, c - a)
    lengths = np.linalg.norm(normals, axis=1)
    distances = np.abs(normals @ sample.T - (normals * a).sum(axis=1)[:, None])
    inside = distances < tolerance * lengths[:, None]
    inliers = inside[inside.sum(axis=1).argmax()] if inside.any() else np.ones(len(sample), bool)
    for _ in range(3):
        centre = sample[inliers].mean(axis=0)
        normal = np.linalg.eigh((sample[inliers] - centre).T @ (sample[inliers] - centre))[1][:, 0]
        inliers = np.abs((sample - centre) @ normal) <= tolerance
    return np.asarray(normal if normal @ centre < 0 else -normal)
