"""The arm node: the `aim` action, closed over `detections`, driving the trajectory controller."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory
from diagnostic_msgs.msg import DiagnosticArray
from greenhouse_interfaces.action import Aim
from rclpy.duration import Duration
from trajectory_msgs.msg import JointTrajectoryPoint
from vision_msgs.msg import Detection2DArray

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.nodes.actions import Check, Client, Server
from greenhouse_inspector.nodes.base import DIAGNOSTICS, BaseNode, run_node
from greenhouse_inspector.nodes.feeds import Feeds
from greenhouse_inspector.nodes.joints import Joints
from greenhouse_inspector.nodes.messages import xyz_of
from greenhouse_inspector.nodes.transforms import Transforms
from greenhouse_inspector.robot.aiming import Aimer
from greenhouse_inspector.robot.description import Description
from greenhouse_inspector.robot.faults import Refused
from greenhouse_inspector.robot.freshness import Moment
from greenhouse_inspector.robot.scara import Scara

CONTROLLER = "arm_controller/follow_joint_trajectory"


class ArmNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("arm", ("site", "urdf", "view", "arm", "timeouts"), **options)
        self._scara = Scara(Description(self.settings.urdf))
        self._aimer = Aimer(
            self, self._scara, read_site(self.settings.site), self.settings.view, self.settings.arm
        )
        self._joints, self._transforms = Joints(self, self._scara.names), Transforms(self)
        self._detections = Feeds(self, {"detections": Detection2DArray}, qos=1)
        self._detector_problem: str | None = None
        self.create_subscription(DiagnosticArray, DIAGNOSTICS, self._hear_diagnostics, 10)
        self._controller = Client(self, FollowJointTrajectory, CONTROLLER)
        self._check: Check = self.check_open
        self._server = Server(self, Aim, "aim", self._aim)

    def busy(self) -> bool:
        return self._server.busy

    def _aim(self, handle: Any, result: Any, check: Check) -> None:
        self._check = check
        if handle.request.slot:
            moves, flags = self._aimer.aim(handle.request.slot)
            result.moves, result.flags = moves, list(flags)
        else:
            self._aimer.fold()

    def joints(self) -> Array:
        return self._joints.read(self._check)

    def base_pose(self) -> FloorPose:
        return self._transforms.base_pose(self._check)

    def follow(self, waypoints: Sequence[Array], seconds: Sequence[float]) -> None:
        goal = FollowJointTrajectory.Goal()
        goal.trajectory.joint_names = self._scara.names
        goal.trajectory.points = [
            JointTrajectoryPoint(
                positions=at.tolist(),
                velocities=[0.0] * len(at),
                time_from_start=Duration(seconds=time).to_msg(),
            )
            for at, time in zip(waypoints, accumulate(seconds), strict=True)
        ]
        succeeded, result = self._controller.call(
            goal, self._check, 2 * sum(seconds) + self.settings.timeouts.answer
        )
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
        with self._detections.listening():
            fresh = self.wait(
                lambda: self._detections.fresh("detections", now.precedes) or None,
                self._why_blind,
                self._check,
            )
        found = fresh[0]
        middles = [
            np.array(xyz_of(one.results[0].pose.pose.position))
            for one in found.detections
            if one.results
        ]
        return [middle for middle in middles if middle[2] > 0]

    def _why_blind(self) -> str:
        silent = f"no fresh message came on {self.resolve_topic_name('detections')}"
        return f"{self._detector_problem}, so {silent}" if self._detector_problem else silent

    def _hear_diagnostics(self, message: Any) -> None:
        for status in message.status:
            if status.name == self.resolve_topic_name("detector"):
                self._detector_problem = None if status.level == status.OK else status.message


def main() -> None:
    run_node(ArmNode)
