"""The arm node: the `aim` action, closed over `detections`, driving the trajectory controller."""

import time
from collections.abc import Sequence
from itertools import accumulate
from threading import Thread
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory
from greenhouse_interfaces.action import Aim
from rclpy.duration import Duration
from trajectory_msgs.msg import JointTrajectoryPoint
from vision_msgs.msg import Detection2DArray

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.nodes.actions import Check, Client, Server
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.emergency import JAMMED, LATCHED, EmergencyStop
from greenhouse_inspector.nodes.feeds import Feeds
from greenhouse_inspector.nodes.health import Problems
from greenhouse_inspector.nodes.joints import Joints
from greenhouse_inspector.nodes.messages import matrix_of, xyz_of
from greenhouse_inspector.nodes.running import run_node
from greenhouse_inspector.nodes.transforms import Transforms
from greenhouse_inspector.robot.aiming import arm_for
from greenhouse_inspector.robot.description import Description
from greenhouse_inspector.robot.faults import NoAnswer, Refused
from greenhouse_inspector.robot.freshness import Moment
from greenhouse_inspector.robot.route import View

CONTROLLER = "arm_controller/follow_joint_trajectory"
_OTHER_CROPS_SECONDS = 3.0


class ArmNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("arm", ("site", "hardware", "view", "arm", "timeouts"), **options)
        description = Description(self.settings.hardware)
        self._arm = arm_for(self, description, read_site(self.settings.site), self.settings)
        self._joints, self._transforms = Joints(self, description), Transforms(self)
        self._emergency = EmergencyStop(self, self._hear_emergency)
        self._detections = Feeds(self, {"detections": Detection2DArray}, qos=1)
        self._problems = Problems(self)
        self._controller = Client(self, FollowJointTrajectory, CONTROLLER)
        self._check: Check = self.check_open
        self._server = Server(self, Aim, "aim", self._aim)

    def busy(self) -> bool:
        return self._server.busy

    def _hear_emergency(self) -> None:
        """The arm may be on a move that this node began before it was restarted."""
        if self._emergency.latched:
            Thread(target=self._controller.cancel_all, daemon=True).start()

    def _aim(self, handle: Any, result: Any, check: Check) -> None:
        def check_safe() -> None:
            check()
            if self._emergency.latched:
                raise NoAnswer(LATCHED)

        self._check, goal = check_safe, handle.request
        if goal.slot:
            moves, flags = self._arm.aim(goal.slot)
        elif goal.view:
            moves, flags = self._arm.point(View.of(matrix_of(goal.view[0])))
        else:
            self._arm.fold()
            return
        result.moves, result.flags = moves, list(flags)

    def joints(self) -> Array:
        return self._joints.read(self._check)

    def base_pose(self) -> FloorPose:
        return self._transforms.base_pose(self._check)

    def follow(self, waypoints: Sequence[Array], seconds: Sequence[float]) -> None:
        goal = FollowJointTrajectory.Goal()
        goal.trajectory.joint_names = self._joints.names
        goal.trajectory.points = [
            JointTrajectoryPoint(
                positions=at.tolist(),
                velocities=[0.0] * len(at),
                time_from_start=Duration(seconds=elapsed).to_msg(),
            )
            for at, elapsed in zip(waypoints, accumulate(seconds), strict=True)
        ]
        # On the robot's own clock, which in a slow simulator lags far behind real time.
        overdue = Moment(self.seconds, 2 * sum(seconds) + self.settings.timeouts.answer)
        due = time.monotonic() + sum(seconds)  # since a clock that jumps ahead is no stuck arm

        def check() -> None:
            self._check()
            if overdue.has_come() and time.monotonic() > due:
                raise NoAnswer(f"{self._controller.name} {JAMMED}")

        succeeded, result = self._controller.call(goal, check, self.settings.timeouts.aim / 2)
        if not succeeded:
            raise Refused(
                f"{self._controller.name} failed ({result.error_code}): {result.error_string}"
            )

    def settle(self, seconds: float) -> None:
        self.wait(
            Moment(self.seconds, seconds).has_come,
            "the clock did not advance",
            self._check,
            seconds + self.settings.timeouts.answer,
        )

    def look(self) -> list[Array]:
        now = Moment(self.seconds)
        patience = time.monotonic() + _OTHER_CROPS_SECONDS

        def of_lettuce() -> Any:
            """Other crops publish there too, and an empty message could be any crop's."""
            fresh = self._detections.fresh("detections", now.precedes)
            alone = self.count_publishers(self.resolve_topic_name("detections")) < 2
            lettuce = [m for m in fresh if any(map(_is_lettuce, m.detections))]
            return next(iter(lettuce or fresh * (alone or time.monotonic() > patience)), None)

        with self._detections.listening():
            found = self.wait(of_lettuce, self._why_blind, self._check)
        middles = [
            np.array(xyz_of(one.results[0].pose.pose.position))
            for one in found.detections
            if _is_lettuce(one)
        ]
        return [middle for middle in middles if middle[2] > 0]

    def _why_blind(self) -> str:
        silent = f"no fresh message came on {self.resolve_topic_name('detections')}"
        return f"{cause}, so {silent}" if (cause := self._problems.get("detector")) else silent


def _is_lettuce(detection: Any) -> bool:
    return bool(detection.results) and detection.results[0].hypothesis.class_id == "lettuce"


def main() -> None:
    run_node(ArmNode)
