"""A robot as the console sees and drives it."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from greenhouse_interfaces.msg import PatrolStatus

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.nodes.calling import status_of
from greenhouse_inspector.nodes.emergency import CLEAR, LATCHED, EmergencyStop
from greenhouse_inspector.nodes.health import Problems
from greenhouse_inspector.nodes.operator import Operator
from greenhouse_inspector.nodes.qos import LATEST
from greenhouse_inspector.nodes.transforms import MAP_FRAME, Transforms
from greenhouse_inspector.robot.description import BASE_FRAME
from greenhouse_inspector.robot.faults import NoAnswer
from greenhouse_inspector.robot.orders import Orders
from greenhouse_inspector.robot.patrol import Whereabouts
from greenhouse_inspector.robot.status import Status

_STANDING_STILL = 3.0
_OFFLINE = Status("", "offline", "", "start its nodes with 'greenhouse up'", 0, 0, 0, 0)


class RemoteRobot:
    def __init__(self, node: Operator) -> None:
        self._node = node
        self._statuses = node.collect(PatrolStatus, "patrol/status", LATEST, most=1)
        self._transforms = node.on_executor(lambda: Transforms(node))
        self._emergency = node.on_executor(lambda: EmergencyStop(node))
        self._problems = node.on_executor(lambda: Problems(node))
        self._progress: tuple[Any, FloorPose | None, float] = None, None, 0.0

    def whereabouts(self) -> Whereabouts:
        online = self._node.count_publishers(self._node.resolve_topic_name("patrol/status"))
        if not (online and self._statuses):
            return Whereabouts(status=_OFFLINE, pose=None, halted=False)
        status, halted = status_of(self._statuses[-1]), self._emergency.latched
        found = self._transforms.lookup(MAP_FRAME, BASE_FRAME, 0)
        pose = None if found is None else FloorPose.of(found)
        reasons = [LATCHED if halted else status.reason, *self._problems.standing()]
        if self._is_stalled(status, pose) and not any(reasons):
            reasons.append("waiting for the way to clear")
        reason = "; ".join(dict.fromkeys(filter(None, reasons)))
        return Whereabouts(status=replace(status, reason=reason), pose=pose, halted=halted)

    def start(self, orders: Orders) -> None:
        """Returns once it is under way. It goes on if the console closes."""
        begun: Future[None] = Future()

        def settle(how: Callable[[Any], None], outcome: object) -> None:
            if not begun.done():
                how(outcome)

        def follow() -> None:
            try:
                self._node.patrol(orders, lambda _: settle(begun.set_result, None), lambda: None)
            except (InputError, NoAnswer) as error:
                settle(begun.set_exception, error)
            finally:
                settle(begun.set_result, None)

        threading.Thread(target=follow, daemon=True).start()
        begun.result()

    def obey(self, command: str) -> None:
        if command == "halt":
            self._node.emergency_stop()
        else:
            self._node.command(CLEAR if command == "clear" else f"patrol/{command}")

    def _is_stalled(self, status: Status, pose: FloorPose | None) -> bool:
        step, there, since = self._progress
        if status != step or not (pose and there) or math.dist(pose, there) > 0.02:
            self._progress = status, pose, time.monotonic()
            return False
        return status.state in ("driving", "homing") and time.monotonic() - since > _STANDING_STILL
