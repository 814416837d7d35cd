"""The newest transform of each frame, from `tf` and `tf_static`.

The robot stands still whenever it asks, so no history or interpolation is needed.
"""

from typing import Any

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.core.pose import FloorPose, from_quaternion
from greenhouse_inspector.nodes.actions import Check
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.messages import xyz_of, xyzw_of
from greenhouse_inspector.robot.description import BASE_FRAME

MAP_FRAME = "map"
STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_MOST_BEHIND = 0.1


class Transforms:
    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._newest: dict[str, tuple[Any, bool]] = {}
        node.create_subscription(TFMessage, "tf", lambda message: self._keep(message, False), 20)
        node.create_subscription(
            TFMessage, "tf_static", lambda message: self._keep(message, True), STATIC
        )

    def lookup(self, target: str, source: str, time: float) -> Array | None:
        """The pose of `source` in `target`, or None if a link is missing or older than `time`."""
        from_target = self._ancestors(target, time)
        for frame, pose in self._ancestors(source, time).items():
            if frame in from_target:
                return np.asarray(np.linalg.inv(from_target[frame]) @ pose)
        return None

    def wait_for(self, target: str, source: str, check: Check) -> Array:
        asked = self._node.seconds()
        silent = (
            f"no fresh transform from {target} to {source} came on "
            f"{self._node.resolve_topic_name('tf')}"
        )
        return self._node.wait(
            lambda: self.lookup(target, source, min(asked or np.inf, self._node.seconds())),
            silent,
            check,
        )

    def base_pose(self, check: Check) -> FloorPose:
        return FloorPose.of(self.wait_for(MAP_FRAME, BASE_FRAME, check))

    def newest_base_pose(self, check: Check) -> FloorPose:
        """For a listener that does not share the robot's clock."""
        silent = f"no transform from {MAP_FRAME} to {BASE_FRAME} came"
        return FloorPose.of(
            self._node.wait(lambda: self.lookup(MAP_FRAME, BASE_FRAME, 0), silent, check)
        )

    def _keep(self, message: Any, static: bool) -> None:
        for link in message.transforms:
            self._newest[link.child_frame_id] = link, static

    def _ancestors(self, frame: str, time: float) -> dict[str, Array]:
        poses = {frame: np.eye(4)}
        while frame in self._newest:
            link, static = self._newest[frame]
            fresh = static or seconds(link.header.stamp) >= time - _MOST_BEHIND
            if not fresh or link.header.frame_id in poses:
                break
            pose = (
                from_quaternion(
                    xyz_of(link.transform.translation), xyzw_of(link.transform.rotation)
                )
                @ poses[frame]
            )
            frame = link.header.frame_id
            poses[frame] = pose
        return poses
