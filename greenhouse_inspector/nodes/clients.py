"""The patrol's navigator, arm and camera, as ROS action clients."""

from collections.abc import Callable, Sequence
from typing import Any

from greenhouse_interfaces.action import Aim, Capture
from nav2_msgs.action import NavigateToPose

from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.nodes.actions import Check, Client, result_or_fault
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.emergency import JAMMED, LATCHED
from greenhouse_inspector.nodes.localisation import Localisation
from greenhouse_inspector.nodes.messages import pose_of
from greenhouse_inspector.nodes.transforms import MAP_FRAME, Transforms
from greenhouse_inspector.robot.aiming import Aimed
from greenhouse_inspector.robot.faults import Refused, Stuck
from greenhouse_inspector.robot.route import View

_STALE_SECONDS = 2.0  # for which the base may drive without knowing where it is
_NAV2_ERRORS = {
    102: "its transforms are late",
    104: "the way stayed blocked",
    105: "the base made no progress",
    106: "the way is blocked",
    202: "its transforms are late",
    203: "the robot is off the map",
    204: "the stop is off the map",
    205: "the robot is too close to an obstacle",
    206: "the stop is blocked",
    208: "no path leads to the stop",
}


class RobotClients:
    def __init__(self, node: BaseNode, check: Check) -> None:
        self._node, self._timeouts, self._check = node, node.settings.timeouts, check
        self._transforms = Transforms(node)
        self._localisation = Localisation(node, self._transforms)
        self._doubt: tuple[FloorPose, Callable[[], None]] | None = None
        self._navigate = Client(node, NavigateToPose, "navigate_to_pose")
        self._aim, self._capture = Client(node, Aim, "aim"), Client(node, Capture, "capture")

    def before_next_drive(self, home: FloorPose, pause: Callable[[], None]) -> None:
        """`pause` is called if the localiser may have been restarted too."""
        self._doubt = home, pause

    def halt(self) -> None:
        """Cancel whatever is under way, whoever asked for it."""
        for client in (self._navigate, self._aim, self._capture):
            client.cancel_all()

    def go_to(self, goal: FloorPose) -> int:
        if self._doubt:
            home, pause = self._doubt
            if self._localisation.may_be_reset(home, self._check):
                pause()
            self._doubt = None
            self._check()
        self._localisation.confirm(self._check)
        request, recoveries = NavigateToPose.Goal(), [0]
        request.pose.header.frame_id, request.pose.pose = MAP_FRAME, pose_of(goal.matrix())

        def count(feedback: Any) -> None:
            recoveries[0] = feedback.number_of_recoveries

        def check() -> None:
            self._check()
            self._transforms.check_base_within(_STALE_SECONDS)

        succeeded, result = self._navigate.call(
            request, check, self._timeouts.drive, count, heartbeat=True
        )
        if not succeeded:
            # Humble's result has neither field.
            code, words = getattr(result, "error_code", 0), getattr(result, "error_msg", "")
            details = [_NAV2_ERRORS.get(code, f"code {code}" if code else ""), words]
            raise Refused(": ".join(["the navigator gave up", *filter(None, details)]))
        return recoveries[0]

    def where(self) -> FloorPose:
        return self._transforms.base_pose(self._check)

    def aim(self, slot_name: str) -> Aimed:
        return self._aimed(Aim.Goal(slot=slot_name))

    def point(self, view: View) -> Aimed:
        return self._aimed(Aim.Goal(view=[pose_of(view.matrix())]))

    def fold(self) -> None:
        self._aimed(Aim.Goal())

    def capture(self, patrol: str, slot: str, flags: Sequence[str]) -> str:
        goal = Capture.Goal(patrol=patrol, slot=slot, flags=list(flags))
        return str(self._call(self._capture, goal).capture)

    def _aimed(self, goal: Any) -> Aimed:
        result = self._call(self._aim, goal)
        return Aimed(result.moves, tuple(result.flags))

    def _call(self, client: Client, goal: Any) -> Any:
        succeeded, result = client.call(goal, self._check, self._timeouts.aim)
        if result.error_msg == LATCHED:  # the arm heard first; for the patrol it is a pause
            self._node.wait(lambda: None, LATCHED, self._check)
        if result.error_msg.endswith(JAMMED):
            raise Stuck(result.error_msg)
        return result_or_fault(client.name, succeeded, result)
