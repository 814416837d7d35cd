"""Rigid transforms as 4x4 matrices, on REP 103's axes."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from greenhouse_inspector.core.arrays import Array

# Turns a body frame (x forward, z up) into its optical frame (z forward, y down).
BODY_FROM_OPTICAL = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]], float)


class FloorPose(NamedTuple):
    x: float
    y: float
    yaw: float

    def matrix(self) -> Array:
        return from_xyz_rpy((self.x, self.y, 0.0), (0.0, 0.0, self.yaw))

    @classmethod
    def of(cls, pose: Array) -> "FloorPose":
        return cls(float(pose[0, 3]), float(pose[1, 3]), math.atan2(pose[1, 0], pose[0, 0]))

    @classmethod
    def in_degrees(cls, place: Sequence[float]) -> "FloorPose":
        return cls(place[0], place[1], math.radians(place[2]))

    def after(self, forward: float, left: float, turn: float) -> "FloorPose":
        """Having moved this far in its own frame, at a steady rate."""
        step = complex(forward, left) * cmath.exp(1j * (self.yaw + turn / 2))
        return FloorPose(self.x + step.real, self.y + step.imag, wrap(self.yaw + turn))

    def to_degrees(self) -> tuple[float, float, float]:
        """As files give it, to the millimetre."""
        return round(self.x, 3), round(self.y, 3), round(math.degrees(self.yaw), 2)


def from_xyz_rpy(xyz: Sequence[float] | Array, rpy: Sequence[float] = (0, 0, 0)) -> Array:
    (cr, cp, cy), (sr, sp, sy) = map(math.cos, rpy), map(math.sin, rpy)
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr, xyz[0]],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr, xyz[1]],
            [-sp, cp * sr, cp * cr, xyz[2]],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def from_quaternion(xyz: Sequence[float], xyzw: Sequence[float]) -> Array:
    x, y, z, w = np.divide(xyzw, math.hypot(*xyzw))
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    pose = from_xyz_rpy(xyz)
    pose[:3, :3] += 2 * (w * cross + cross @ cross)
    return pose


def quaternion(pose: Array) -> list[float]:
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = pose[:3, :3].tolist()
    # Each row is the quaternion times one of its own parts, so the longest is the most exact.
    rows = [
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    ]
    best = max(rows, key=lambda row: math.hypot(*row))
    return [part / math.hypot(*best) for part in best]


def apply(pose: Array, points: Array) -> Array:
    """Transform one point or (n, 3) points, keeping their precision."""
    pose = pose.astype(points.dtype if points.dtype.kind == "f" else float)
    if points.ndim == 2:  # one coordinate after another in memory, which later steps read faster
        return np.asarray((pose[:3, :3] @ points.T + pose[:3, 3:]).T)
    return np.asarray(points @ pose[:3, :3].T + pose[:3, 3])


def look_at(target: Array, heading: float, elevation: float, distance: float) -> Array:
    """The optical frame of an upright camera that faces `heading` and looks down on `target`."""
    pose: Array = from_xyz_rpy(target, (0.0, elevation, heading)) @ BODY_FROM_OPTICAL
    pose[:3, 3] -= distance * pose[:3, 2]
    return pose


def wrap(angle: float) -> float:
    return math.remainder(angle, math.tau)
