"""What keeps a node from its work, as it says it and as others hear it."""

from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from greenhouse_inspector.nodes.qos import LATEST, STATIC

DIAGNOSTICS = "/diagnostics"
HEALTH = "health"  # the same for one robot, and kept for late subscribers
PROBLEMS = "patrol/problems"  # all of them from one node, which a command finds sooner than all


class Reporter:
    def __init__(self, node: Node) -> None:
        self._node, self.problem = node, ""
        self._diagnostics = node.create_publisher(DiagnosticArray, DIAGNOSTICS, 10)
        self._health = node.create_publisher(DiagnosticStatus, HEALTH, LATEST)
        self._health.publish(self._status({}))

    def say(self, problem: str | None, **facts: str) -> None:
        changed, self.problem = (problem or "") != self.problem, problem or ""
        message = DiagnosticArray(status=[status := self._status(facts)])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._diagnostics.publish(message)
        if changed:
            self._health.publish(status)
        if changed and problem:
            self._node.get_logger().error(problem)

    def _status(self, facts: dict[str, str]) -> Any:
        return DiagnosticStatus(
            level=DiagnosticStatus.ERROR if self.problem else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            message=self.problem or "working",
            values=[KeyValue(key=key, value=value) for key, value in facts.items()],
        )


class Problems(dict[str, str]):
    """By node, for each that has been heard from; empty where it has none."""

    def __init__(self, node: Node, on_change: Callable[[], None] = lambda: None) -> None:
        self._on_change = on_change
        node.create_subscription(DiagnosticStatus, HEALTH, self._hear, STATIC)

    def standing(self) -> list[str]:
        return [problem for problem in list(self.values()) if problem]

    def _hear(self, status: Any) -> None:
        self[status.name.rpartition("/")[2]] = status.message * (status.level != status.OK)
        self._on_change()
