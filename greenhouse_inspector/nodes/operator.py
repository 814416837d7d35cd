"""Patrols and poses, from outside a running graph."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from geometry_msgs.msg import PoseStamped
from greenhouse_interfaces.action import Patrol
from greenhouse_interfaces.msg import PatrolStatus, StopOutcome
from rosgraph_msgs.msg import Clock

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.core.plugins import installed
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.nodes.actions import Check, Client, Rejected, Restarted
from greenhouse_inspector.nodes.calling import Caller, connected, status_of
from greenhouse_inspector.nodes.graph import SIM_CLOCK
from greenhouse_inspector.nodes.messages import matrix_of
from greenhouse_inspector.nodes.qos import KEPT, LATEST, SENSOR
from greenhouse_inspector.nodes.transforms import MAP_FRAME, Transforms
from greenhouse_inspector.robot.faults import NoAnswer
from greenhouse_inspector.robot.journal import Outcome
from greenhouse_inspector.robot.orders import Orders
from greenhouse_inspector.robot.status import AT_REST, RUNNING, Status

_START_SECONDS = 120
_GONE = "the patrol node stopped answering"


class Ending(NamedTuple):
    reason: str  # why it ended early, if it did
    outcomes: list[Outcome]
    unseen: list[str]


class Operator(Caller):
    def wait_for_nodes(self, names: Iterable[str], check: Check) -> None:
        """A node's own topics and actions come last in its set-up, so they mark it ready."""
        signs = {
            "patrol": "patrol/status",
            "arm": "aim/_action/status",
            "capture": "capture/_action/status",
        }
        signs |= {
            "detector": "detections",
            "phenotyping": "traits",
            "fresh_weight": "phenotypes",
            "simulator": "joint_states",
            "gazebo": "joint_states",
            "safety": "emergency_stop/latched",
        }
        signs |= {name: f"debug/{name}/overlay" for name in installed()}

        def missing() -> list[str]:
            return [
                n
                for n in names
                if n in signs and not self.count_publishers(self.resolve_topic_name(signs[n]))
            ]

        self.wait(
            lambda: not missing(),
            lambda: f"{', '.join(missing())} did not start",
            check,
            _START_SECONDS,
        )

    def patrol(self, orders: Orders, on_status: Callable[[Status], None], check: Check) -> Ending:
        """Ctrl-C cancels it."""
        client = self._once("patrol", lambda: Client(self, Patrol, "patrol"))
        route = orders.route.model_dump_json() if orders.route else ""
        goal = Patrol.Goal(**orders.model_dump(mode="json", exclude={"route"}), route=route)
        last: deque[Status] = deque(maxlen=1)

        def hear(feedback: Any) -> None:
            last.append(status_of(feedback.status))
            on_status(last[0])

        try:
            _, result = client.call(goal, check, math.inf, hear)
        except Rejected as rejection:
            raise InputError(RUNNING) from rejection
        except Restarted:
            if not last:
                raise
            return self._follow_taken_up(last[0].patrol, on_status, check)
        if result.error_code == result.REFUSED:
            raise InputError(result.error_msg)
        return Ending(result.error_msg, [*map(_outcome_of, result.outcomes)], list(result.unseen))

    def _follow_taken_up(
        self, patrol: str, on_status: Callable[[Status], None], check: Check
    ) -> Ending:
        """A restarted node goes on with a patrol under no goal, so its topics tell the rest."""
        with (
            self.hearing(PatrolStatus, "patrol/status", LATEST) as statuses,
            self.hearing(StopOutcome, "stops", KEPT) as stops,
        ):
            status = status_of(self.wait(lambda: statuses[-1] if statuses else None, _GONE, check))
            try:
                while status.state not in AT_REST or statuses:
                    check()
                    if not self.count_publishers(self.resolve_topic_name("patrol/status")):
                        raise NoAnswer(_GONE)
                    while statuses:
                        on_status(status := status_of(statuses.popleft()))
                    # Long enough for the next lap's first status, and the last outcome.
                    time.sleep(1 if status.state in AT_REST else 0.1)
            except KeyboardInterrupt:
                self.command("patrol/cancel")
                raise
        if status.state == "idle":
            raise NoAnswer(
                f"the patrol node was restarted; see 'greenhouse patrol start --resume {patrol}'"
            )
        outcomes = {one.stop: _outcome_of(one) for one in stops if one.patrol == status.patrol}
        return Ending(status.reason, list(outcomes.values()), [])

    def base_pose(self) -> FloorPose:
        return self._once("tf", lambda: Transforms(self)).newest_base_pose(self.check_open)

    def clicked_pose(self, timeout: float) -> FloorPose:
        clicks = self.collect(PoseStamped, "route/mark", 1)
        silent = f"no pose came on {self.resolve_topic_name('route/mark')}"
        click = self.wait(lambda: clicks[0] if clicks else None, silent, timeout=timeout)
        if click.header.frame_id != MAP_FRAME:
            raise InputError(f"the pose is in '{click.header.frame_id}'; set RViz's frame to map")
        return FloorPose.of(matrix_of(click.pose))

    def sim_seconds(self) -> float:
        return seconds(self.latest(Clock, SIM_CLOCK, SENSOR, _START_SECONDS).clock)


def _outcome_of(message: Any) -> Outcome:
    return Outcome(**{name: getattr(message, name) for name in Outcome.model_fields})


def operator(namespace: str = "") -> AbstractContextManager[Operator]:
    return connected(Operator, namespace)
