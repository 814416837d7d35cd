"""The odometry node: `odom` and its transform, from the base's speeds.

The Scout's own pose goes wrong when it slides at a heading, so only its twist is used.
"""

from importlib.util import find_spec
from typing import Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState
from tf2_msgs.msg import TFMessage

from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.messages import link_of, pose_of, speeds_of
from greenhouse_inspector.nodes.running import run_node
from greenhouse_inspector.robot.description import BASE_FRAME

_LONGEST_GAP = 1.0


class OdometryNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("odometry", **options)
        self._pose, self._time = FloorPose(0, 0, 0), 0.0
        self._odom = self.create_publisher(Odometry, "odom", 10)
        self._tf = self.create_publisher(TFMessage, "tf", 20)
        self.create_subscription(Odometry, "base/odom", self._integrate, 50)
        if find_spec("scout_msgs"):
            from scout_msgs.msg import ScoutStatus

            self._battery = self.create_publisher(BatteryState, "battery_state", 1)
            self.create_subscription(ScoutStatus, "base/status", self._report_battery, 1)

    def _integrate(self, message: Any) -> None:
        then, self._time = self._time, seconds(message.header.stamp)
        if 0 < self._time - then < _LONGEST_GAP:
            self._pose = self._pose.after(*speeds_of(message.twist.twist) * (self._time - then))
        pose = self._pose.matrix()
        message.header.frame_id, message.child_frame_id = "odom", BASE_FRAME
        message.pose.pose = pose_of(pose)
        self._odom.publish(message)
        self._tf.publish(TFMessage(transforms=[link_of(self._time, "odom", BASE_FRAME, pose)]))

    def _report_battery(self, status: Any) -> None:
        state = BatteryState(voltage=float(status.battery_voltage), percentage=float("nan"))
        self._battery.publish(state)


def main() -> None:
    run_node(OdometryNode)
