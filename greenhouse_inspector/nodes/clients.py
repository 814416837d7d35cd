"""The patrol's navigator, arm and camera, as ROS action clients."""

from collections.abc import Sequence
from typing import Any

from greenhouse_interfaces.action import Aim, Capture
from nav2_msgs.action import NavigateToPose

from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.nodes.actions import Check, Client, result_or_fault
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.messages import pose_of
from greenhouse_inspector.nodes.transforms import MAP_FRAME, Transforms
from greenhouse_inspector.robot.aiming import Aimed
from greenhouse_inspector.robot.faults import Refused


class RobotClients:
    def __init__(self, node: BaseNode, check: Check) -> None:
        self._timeouts, self._check = node.settings.timeouts, check
        self._transforms = Transforms(node)
        self._navigate = Client(node, NavigateToPose, "navigate_to_pose")
        self._aim, self._capture = Client(node, Aim, "aim"), Client(node, Capture, "capture")

    def go_to(self, goal: FloorPose) -> int:
        request, recoveries = NavigateToPose.Goal(), [0]
        request.pose.header.frame_id, request.pose.pose = MAP_FRAME, pose_of(goal.matrix())

        def count(feedback: Any) -> None:
            recoveries[0] = feedback.number_of_recoveries

        succeeded, result = self._navigate.call(
            request, self._check, self._timeouts.drive, count, heartbeat=True
        )
        if not succeeded:
            # Humble's result has neither field.
            details = [
                str(detail)
                for name in ("error_code", "error_msg")
                if (detail := getattr(result, name, None))
            ]
            raise Refused(": ".join(["the navigator gave up", *details]))
        return recoveries[0]

    def where(self) -> FloorPose:
        return self._transforms.base_pose(self._check)

    def aim(self, slot_name: str) -> Aimed:
        result = self._call(self._aim, Aim.Goal(slot=slot_name))
        return Aimed(result.moves, tuple(result.flags))

    def fold(self) -> None:
        self._call(self._aim, Aim.Goal())

    def capture(self, patrol: str, stop: str, flags: Sequence[str]) -> str:
        return str(
            self._call(
                self._capture, Capture.Goal(patrol=patrol, stop=stop, flags=list(flags))
            ).capture
        )

    def _call(self, client: Client, goal: Any) -> Any:
        return result_or_fault(client.name, *client.call(goal, self._check, self._timeouts.aim))
