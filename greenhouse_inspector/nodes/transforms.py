"""The transform tree, kept up from `tf` and `tf_static`."""

import numpy as np
from tf2_msgs.msg import TFMessage

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.core.transform_tree import TransformTree
from greenhouse_inspector.nodes.actions import Check
from greenhouse_inspector.nodes.polled import Polled
from greenhouse_inspector.nodes.qos import STATIC
from greenhouse_inspector.nodes.waiting import WaitingNode
from greenhouse_inspector.robot.description import BASE_FRAME
from greenhouse_inspector.robot.faults import NoAnswer

MAP_FRAME = "map"
_QUEUED = 40
_MOST_AHEAD = 5.0  # seconds; a localiser dates its transform a little into the future


class Transforms:
    def __init__(self, node: WaitingNode) -> None:
        self._node, self._tree = node, TransformTree()
        self._topic = Polled(
            node.create_subscription(TFMessage, "tf", lambda m: self._tree.add(m, False), _QUEUED)
        )
        node.create_subscription(TFMessage, "tf_static", lambda m: self._tree.add(m, True), STATIC)

    def lookup(self, target: str, source: str, time: float) -> Array | None:
        self._topic.catch_up()
        return self._tree.lookup(target, source, time)

    def in_world(self, frame: str, time: float) -> tuple[Array, str] | None:
        self._topic.catch_up()
        return self._tree.in_world(frame, time)

    def wait_for(self, target: str, source: str, check: Check) -> Array:
        asked = self._node.seconds() or np.inf
        return self._node.wait(
            lambda: self._fresh(target, source, min(asked, self._node.seconds())),
            self._stale(target, source),
            check,
        )

    def base_pose(self, check: Check) -> FloorPose:
        return FloorPose.of(self.wait_for(MAP_FRAME, BASE_FRAME, check))

    def check_base_within(self, seconds: float) -> None:
        if self._fresh(MAP_FRAME, BASE_FRAME, self._node.seconds() - seconds) is None:
            raise NoAnswer(self._stale(MAP_FRAME, BASE_FRAME))

    def newest_base_pose(self, check: Check) -> FloorPose:
        """For a listener that does not share the robot's clock."""
        silent = f"no transform from {MAP_FRAME} to {BASE_FRAME} came"
        return FloorPose.of(
            self._node.wait(lambda: self.lookup(MAP_FRAME, BASE_FRAME, 0), silent, check)
        )

    def _fresh(self, target: str, source: str, since: float) -> Array | None:
        self._topic.catch_up()
        self._tree.forget_after(self._node.seconds() + _MOST_AHEAD)
        return self._tree.lookup(target, source, since)

    def _stale(self, target: str, source: str) -> str:
        topic = self._node.resolve_topic_name("tf")
        return f"no fresh transform from {target} to {source} came on {topic}"
