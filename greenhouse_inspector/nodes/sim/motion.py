"""The simulator's two action servers: a stand-in for Nav2, and the arm's controller."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionServer, CancelResponse
from rclpy.task import Future

from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.nodes.actions import RESULT_SECONDS
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.messages import matrix_of, pose_of, xyz_of
from greenhouse_inspector.robot.faults import Refused
from greenhouse_inspector.sim.world import Mover, World


class MoverServer:
    """A goal lasts while its mover has legs left. A new goal takes over from the old one."""

    def __init__(
        self,
        node: BaseNode,
        kind: Any,
        name: str,
        mover: Mover,
        start: Callable[[Any], None],
    ) -> None:
        self._node, self._kind, self._mover, self._start = node, kind, mover, start
        self.handle: Any = None
        self.caught_up: Callable[[], bool] = lambda: True  # a body with mass lags its mover
        self._ended: Any = None
        self._server = ActionServer(
            node,
            kind,
            name,
            self._execute,
            cancel_callback=self._halt,
            result_timeout=RESULT_SECONDS,
        )

    def update(self) -> None:
        if self.handle and not self._mover.legs and self.caught_up():
            self._end(arrived=True)

    def _halt(self, handle: Any) -> Any:
        if handle is self.handle:
            self._mover.halt()
        return CancelResponse.ACCEPT

    def _end(self, arrived: bool) -> None:
        self._node.executor.create_task(self._ended.set_result, arrived)
        self.handle = None

    async def _execute(self, handle: Any) -> Any:
        result, arrived = self._kind.Result(), False
        if self.handle:
            self._mover.halt()
            self._end(arrived=False)
        try:
            if not handle.is_cancel_requested:
                self._start(handle.request)
                self.handle, self._ended = handle, Future()
                arrived = await self._ended
        except Refused as refusal:
            for field in {"error_msg", "error_string"} & set(result.get_fields_and_field_types()):
                setattr(result, field, str(refusal))
        if handle.is_cancel_requested:
            handle.canceled()
        elif arrived:
            handle.succeed()
        else:
            handle.abort()
        return result


class Nav2StandIn(MoverServer):
    """Serves NavigateToPose from the true map. It has no costmap, localiser or recoveries."""

    def __init__(self, node: BaseNode, world: World) -> None:
        super().__init__(node, NavigateToPose, "navigate_to_pose", world.base, self._drive)
        self._world = world
        node.get_logger().info(
            "navigate_to_pose is served by the simulator's stand-in, not by Nav2"
        )

    def _drive(self, goal: Any) -> None:
        self._world.drive_to(FloorPose.of(matrix_of(goal.pose.pose)))

    def update(self) -> None:
        if self.handle:
            here, feedback = self._world.base_pose, NavigateToPose.Feedback()
            feedback.current_pose.header.frame_id, feedback.current_pose.pose = (
                "map",
                pose_of(here.matrix()),
            )
            feedback.distance_remaining = math.dist(
                here[:2], xyz_of(self.handle.request.pose.pose.position)[:2]
            )
            self.handle.publish_feedback(feedback)
        super().update()


class ArmController(MoverServer):
    def __init__(self, node: BaseNode, world: World) -> None:
        super().__init__(
            node,
            FollowJointTrajectory,
            "arm_controller/follow_joint_trajectory",
            world.arm,
            self._follow,
        )
        self._joints = world.description.arm_joints

    def _follow(self, goal: Any) -> None:
        given, points = list(goal.trajectory.joint_names), goal.trajectory.points
        names = [joint.name for joint in self._joints]
        if sorted(given) != sorted(names) or {len(p.positions) for p in points} != {len(names)}:
            raise Refused(f"expected points for the joints {', '.join(names)}")
        waypoints = np.array([point.positions for point in points])[
            :, list(map(given.index, names))
        ]
        legs = np.diff([0, *(seconds(point.time_from_start) for point in points)])
        lower, upper = np.array([(joint.lower, joint.upper) for joint in self._joints]).T
        if (legs <= 0).any() or (waypoints < lower).any() or (waypoints > upper).any():
            raise Refused("the trajectory passes a joint's limit, or its times do not increase")
        self._mover.start(list(waypoints), legs.tolist())


def servers_for(node: BaseNode, world: World) -> dict[str, MoverServer]:
    servers: dict[str, MoverServer] = {}
    if world.joint_names:
        servers["arm"] = ArmController(node, world)
    if node.settings.sim.navigator:
        servers["base"] = Nav2StandIn(node, world)
    return servers
