"""The arm's joint positions, and when they last changed."""

import time
from typing import Any

import numpy as np
from sensor_msgs.msg import JointState

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.nodes.actions import Check
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.feeds import SENSOR
from greenhouse_inspector.robot.description import Description

_STILL_WITHIN = 0.002  # metres or radians; more than an encoder's jitter


class Joints:
    def __init__(self, node: BaseNode, description: Description) -> None:
        self._node = node
        self.names = names = [joint.name for joint in description.arm_joints]
        self._positions = self._resting = np.full(len(names), np.inf)
        self._heard = 0.0
        self.moved_at = 0.0  # on the node's clock
        node.create_subscription(JointState, "joint_states", self._hear, SENSOR)

    def read(self, check: Check) -> Array:
        """From a message that arrives after the call."""
        asked = time.monotonic() if self.names else -1
        silent = (
            f"no state of {', '.join(self.names)} came on "
            f"{self._node.resolve_topic_name('joint_states')}"
        )
        return self._node.wait(
            lambda: self._positions if self._heard > asked else None, silent, check
        )

    def recent(self, seconds: float) -> Array | None:
        return self._positions if time.monotonic() - self._heard < seconds else None

    def _hear(self, state: Any) -> None:
        given = dict(zip(state.name, state.position, strict=False))
        if self.names and all(name in given for name in self.names):
            self._positions, now = (
                np.array([given[name] for name in self.names]),
                self._node.seconds(),
            )
            if now < self.moved_at or np.abs(self._positions - self._resting).max() > _STILL_WITHIN:
                self._resting, self.moved_at = self._positions, now
            self._heard = time.monotonic()
