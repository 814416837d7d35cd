"""The transform tree, kept up from `tf` and `tf_static`."""

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.core.transform_tree import TransformTree
from greenhouse_inspector.nodes.actions import Check
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.robot.description import BASE_FRAME

MAP_FRAME = "map"
STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Transforms(TransformTree):
    def __init__(self, node: BaseNode) -> None:
        super().__init__()
        self._node = node
        node.create_subscription(TFMessage, "tf", lambda message: self.add(message, False), 20)
        node.create_subscription(
            TFMessage, "tf_static", lambda message: self.add(message, True), STATIC
        )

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
