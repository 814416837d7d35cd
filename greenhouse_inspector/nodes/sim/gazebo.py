"""The Gazebo node: starts Gazebo and its bridge, and stands where the drivers would."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.core.pose import FloorPose, wrap
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.messages import link_of, matrix_of, twist_of
from greenhouse_inspector.nodes.qos import LATEST, SENSOR
from greenhouse_inspector.nodes.running import run_node
from greenhouse_inspector.nodes.sim.drivers import StateDrivers
from greenhouse_inspector.nodes.sim.gazebo_cameras import GazeboCameras
from greenhouse_inspector.nodes.sim.gazebo_programs import GazeboPrograms
from greenhouse_inspector.nodes.sim.motion import servers_for
from greenhouse_inspector.nodes.transforms import MAP_FRAME
from greenhouse_inspector.sim.wheels import WHEELS, Wheels
from greenhouse_inspector.sim.world import World

_PERIOD = 0.03  # of simulated time; Gazebo reports the joints at every step
_GAIN = 2.5


class GazeboNode(BaseNode):
    """The kinematic world gives the set points, and Gazebo's robot follows them."""

    def __init__(self, **options: Any) -> None:
        super().__init__("gazebo", ("site", "hardware", "arm", "sim"), **options)
        settings, site = self.settings, self.settings.simulated_site()
        self._plan = World(site, settings.sim.seed, settings)
        self._programs = GazeboPrograms(site, settings, self.get_namespace())
        self._wheels, self._cameras = Wheels(self._plan.description), GazeboCameras(self)
        self._time, self._turned, self._joints = 0.0, np.zeros(4), self._plan.arm.at
        self._truth, self._odom = self._plan.base_pose, np.eye(4)
        self._state: StateDrivers | None = None
        self._servos = [
            self.create_publisher(Float64, f"gazebo/{name}", 1) for name in self._plan.joint_names
        ]
        self._speeds = self.create_publisher(Odometry, "base/odom", 50)
        self._drive = self.create_publisher(Twist, "cmd_vel", 1)
        self._contact = self.create_publisher(Bool, "sim/contact", LATEST)
        self._contact.publish(Bool(data=False))
        self.create_subscription(Bool, "gazebo/contact", self._hear_contact, 1)
        self.create_subscription(JointState, "gazebo/joint_states", self._step, SENSOR)
        if settings.sim.navigator or settings.sim.localiser:
            self.create_subscription(Odometry, "gazebo/truth", self._hear_truth, SENSOR)
            self.create_subscription(Odometry, "odom", self._hear_odom, SENSOR)
        self._servers = servers_for(self, self._plan)
        lags: dict[str, Callable[[], bool]] = {
            "arm": lambda: self._arm_lag() < 0.001,
            "base": lambda: bool(np.abs(self._base_lag()).max() < 0.003),
        }
        for name, server in self._servers.items():
            server.caught_up = lags[name]
        self.every(0.5, self._programs.check)

    def destroy_node(self) -> None:
        self._programs.close()
        super().destroy_node()

    def _step(self, state: Any) -> None:
        elapsed = (time := seconds(state.header.stamp)) - self._time
        if 0 <= elapsed < _PERIOD:
            return
        given, plan = dict(zip(state.name, state.position, strict=True)), self._plan
        turned, self._joints = (
            np.array([given[n] for n in ns]) for ns in (WHEELS, plan.joint_names)
        )
        speeds = Odometry(header=state.header)
        speeds.twist.twist = twist_of(*self._wheels.twist((turned - self._turned) / elapsed))
        self._speeds.publish(speeds)
        self._time, self._turned = time, turned
        before = plan.base.at
        plan.advance(min(max(elapsed, 0), 0.25))
        for servo, position in zip(self._servos, plan.arm.at.tolist(), strict=True):
            servo.publish(Float64(data=position))
        if (navigator := self._servers.get("base")) and navigator.handle:
            velocity = (plan.base.at - before) / elapsed + _GAIN * self._base_lag()
            self._drive.publish(twist_of(*self._truth.matrix()[:3, :3].T @ velocity))
        elif navigator:
            if math.dist(before, self._truth) > 0.01:  # halted on its way
                self._drive.publish(Twist())
            plan.base.at = np.array(self._truth)
        # The model starts with its arm stretched out, and is shown once that has folded.
        if self._state is None and self._arm_lag() < 0.001:
            self._state = StateDrivers(self, plan.description)
        if self._state:
            map_from_odom = self._truth.matrix() @ np.linalg.inv(self._odom)
            links = [link_of(time, MAP_FRAME, "odom", map_from_odom)] * self.settings.sim.localiser
            self._state.publish(time, self._joints, *links)
            for server in self._servers.values():
                server.update()
            self._cameras.trigger()

    def _arm_lag(self) -> float:
        return float(np.abs(self._plan.arm.at - self._joints).max(initial=0))

    def _base_lag(self) -> Array:
        x, y, yaw = self._plan.base.at - self._truth
        return np.array([x, y, wrap(yaw)])

    def _hear_truth(self, truth: Any) -> None:
        self._truth = FloorPose.of(matrix_of(truth.pose.pose))

    def _hear_odom(self, odometry: Any) -> None:
        self._odom = matrix_of(odometry.pose.pose)

    def _hear_contact(self, touched: Any) -> None:
        self._contact.publish(touched)
        self.get_logger().error("the robot touched a bench, a wall or a person")


def main() -> None:
    run_node(GazeboNode)
