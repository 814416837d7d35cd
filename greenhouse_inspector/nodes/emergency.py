"""The emergency stop, as the nodes that move things hear of it."""

from collections.abc import Callable
from typing import Any

from std_msgs.msg import Bool

from greenhouse_inspector.nodes.qos import LATEST
from greenhouse_inspector.nodes.waiting import WaitingNode

STOP = "emergency_stop"
STATE = "emergency_stop/latched"
CLEAR = "emergency_stop/clear"
LATCHED = "the emergency stop is latched"
JAMMED = "did not finish its move"


class EmergencyStop:
    def __init__(self, node: WaitingNode, on_change: Callable[[], None] = lambda: None) -> None:
        self.latched, self._on_change = False, on_change
        node.create_subscription(Bool, STATE, self._hear, LATEST)

    def _hear(self, state: Any) -> None:
        self.latched = state.data
        self._on_change()
