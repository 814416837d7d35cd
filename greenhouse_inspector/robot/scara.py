"""Closed-form kinematics of the five-joint SCARA: lift, shoulder, elbow, pan and tilt."""

import math
from typing import Literal

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import BODY_FROM_OPTICAL, from_xyz_rpy, wrap
from greenhouse_inspector.robot.description import CAMERA_FRAME, Description
from greenhouse_inspector.robot.faults import Refused

Elbow = Literal["left", "right", "either"]
_AXES = [(0, 0, 1)] * 4 + [(0, 1, 0)]
_SLACK = 1e-9
_MOST_ASKEW = 0.1


class Scara:
    def __init__(self, description: Description) -> None:
        moving, links = [], [np.eye(4)]
        for joint in description.chain(CAMERA_FRAME):
            links[-1] = links[-1] @ joint.origin
            if joint.kind != "fixed":
                moving.append(joint)
                links.append(np.eye(4))
        # The lens may sit a little askew on the head, as hand-eye calibration finds it.
        self._askew = links[-1] @ BODY_FROM_OPTICAL.T
        self._askew[:3, 3] = 0
        if not (
            [joint.kind for joint in moving] == ["prismatic"] + ["revolute"] * 4
            and np.allclose([joint.axis for joint in moving], _AXES)
            and np.allclose([link[:3, :3] for link in links[:-1]], np.eye(3), atol=1e-4)
            and np.allclose(self._askew, np.eye(4), atol=_MOST_ASKEW)
            and np.allclose([links[2][1, 3], links[3][1, 3]], 0)
        ):
            raise InputError(
                f"{description.path}: not a SCARA with a lift and three joints about z, then a "
                "tilt about y, and its links and camera along x at zero"
            )
        self.names = [joint.name for joint in moving]
        self.lower, self.upper, self.speeds = np.array(
            [(j.lower, j.upper, j.speed) for j in moving]
        ).T
        offsets = [link[:3, 3] for link in links]
        self.shoulder = (offsets[0] + offsets[1])[:2]
        self._upper_arm, self._forearm = float(offsets[2][0]), float(offsets[3][0])
        self.wrist_height = float(sum(offset[2] for offset in offsets[:4]))
        self._tilt_offset, self._lens_offset = offsets[4:]

    @property
    def reach(self) -> float:
        return self._upper_arm + self._forearm

    def skeleton(self, joints: Array) -> Array:
        """Shoulder, elbow and wrist seen from above, as (..., 3, 2), for (..., 5) joints."""
        angles = np.cumsum(joints[..., 1:3], axis=-1)
        bones = np.stack([np.cos(angles), np.sin(angles)], -1) * [
            [self._upper_arm],
            [self._forearm],
        ]
        return np.asarray(self.shoulder + np.cumsum(np.insert(bones, 0, 0, axis=-2), axis=-2))

    def forward(self, joints: Array) -> Array:
        """The camera's optical frame in the base's."""
        wrist = np.append(self.skeleton(joints)[-1], self.wrist_height + joints[0])
        yaw, tilt = float(joints[1:4].sum()), float(joints[4])
        head = from_xyz_rpy(wrist + self._wrist_to_lens(yaw, tilt), (0, tilt, yaw))
        return np.asarray(head @ self._askew @ BODY_FROM_OPTICAL)

    def inverse(self, camera: Array, elbow: Elbow = "either") -> list[Array]:
        """Every set of joints within limits that puts the camera there."""
        ahead, left = (camera @ BODY_FROM_OPTICAL.T @ self._askew.T)[:3, :2].T
        if abs(left[2]) > 1e-6 + 2 * np.abs(self._askew - np.eye(4)).max():
            raise Refused("the head cannot roll")
        steep = abs(ahead[2]) > 0.98
        yaw = math.atan2(-left[0], left[1]) if steep else math.atan2(ahead[1], ahead[0])
        tilt = math.atan2(-ahead[2], ahead[0] * math.cos(yaw) + ahead[1] * math.sin(yaw))
        wrist = camera[:3, 3] - self._wrist_to_lens(yaw, tilt)
        x, y = wrist[:2] - self.shoulder
        a, b = self._upper_arm, self._forearm
        cosine = (x * x + y * y - a * a - b * b) / (2 * a * b)
        if abs(cosine) > 1 + _SLACK:
            raise Refused(
                f"the lens would be {math.hypot(x, y):.2f} m from the shoulder, "
                f"which reaches {self.reach:.2f} m"
            )
        solutions, broken = [], ""
        for sign in {"left": [1], "right": [-1], "either": [1, -1]}[elbow]:
            bend = sign * math.acos(min(max(cosine, -1), 1))
            swing = wrap(math.atan2(y, x) - math.atan2(b * math.sin(bend), a + b * math.cos(bend)))
            joints = np.array(
                [wrist[2] - self.wrist_height, swing, bend, wrap(yaw - swing - bend), tilt]
            )
            beyond = (joints < self.lower - _SLACK) | (joints > self.upper + _SLACK)
            if beyond.any():
                broken = self.names[beyond.argmax()]
            else:
                solutions.append(np.clip(joints, self.lower, self.upper))
        if not solutions:
            raise Refused(f"the {broken} joint would pass its limit")
        return solutions

    def _wrist_to_lens(self, yaw: float, tilt: float) -> Array:
        panned, tilted = (from_xyz_rpy((0, 0, 0), (0, pitch, yaw))[:3, :3] for pitch in (0, tilt))
        return np.asarray(panned @ self._tilt_offset + tilted @ self._lens_offset)
