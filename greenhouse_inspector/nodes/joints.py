"""The arm's joint positions, and when they last changed."""

import time
from typing import Any

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.nodes.actions import Check
from greenhouse_inspector.nodes.polled import Polled
from greenhouse_inspector.nodes.waiting import WaitingNode
from greenhouse_inspector.robot.description import Description

_STILL_WITHIN = 0.002  # metres or radians; more than an encoder's jitter


class Joints:
    def __init__(self, node: WaitingNode, description: Description, queued: int = 4) -> None:
        """`queued` messages are kept between two questions."""
        self._node = node
        self.names = names = [joint.name for joint in description.arm_joints]
        self._positions = self._resting = np.full(len(names), np.inf)
        self._heard, self._asked, self._moved_at = 0.0, time.monotonic(), 0.0
        qos = QoSProfile(depth=queued, reliability=ReliabilityPolicy.BEST_EFFORT)
        self._topic = Polled(node.create_subscription(JointState, "joint_states", self._hear, qos))

    def read(self, check: Check) -> Array:
        """From a message that arrives after the call."""
        if not self.names:
            return self._positions
        began, topic = time.monotonic(), self._node.resolve_topic_name("joint_states")
        return self._node.wait(
            lambda: self._since(began),
            f"no state of {', '.join(self.names)} came on {topic}",
            check,
        )

    def recent(self, seconds: float) -> Array | None:
        """It must be asked more often than `seconds`, to know how old a message is."""
        return self._since(time.monotonic() - seconds)

    def moved_at(self) -> float:
        """On the node's clock."""
        self._since(0)
        return self._moved_at

    def _since(self, moment: float) -> Array | None:
        self._topic.catch_up()
        self._asked = time.monotonic()
        return self._positions if self._heard > moment else None

    def _hear(self, state: Any) -> None:
        given = dict(zip(state.name, state.position, strict=False))
        if self.names and all(name in given for name in self.names):
            self._positions, now = np.array([given[n] for n in self.names]), self._node.seconds()
            if (
                now < self._moved_at
                or np.abs(self._positions - self._resting).max() > _STILL_WITHIN
            ):
                self._resting = self._positions
                self._moved_at = min(seconds(state.header.stamp) or now, now)
            self._heard = self._asked  # it came after the last question
