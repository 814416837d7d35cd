"""The topics and transforms that the real robot's drivers would publish."""

import math
from time import monotonic
from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Illuminance, Image, JointState, LaserScan, RelativeHumidity
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.depth import to_millimetres
from greenhouse_inspector.nodes import feeds
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.graph import SIM_CLOCK
from greenhouse_inspector.nodes.messages import (
    camera_info_of,
    header_of,
    image_of,
    link_of,
    pose_of,
    speeds_of,
    stamp_of,
)
from greenhouse_inspector.nodes.qos import LATEST, STATIC
from greenhouse_inspector.nodes.transforms import MAP_FRAME
from greenhouse_inspector.robot.description import (
    BASE_FRAME,
    CAMERA_FRAME,
    LIDAR_FRAME,
    THERMAL_FRAME,
    Description,
)
from greenhouse_inspector.sim import sensors
from greenhouse_inspector.sim.world import World

_CLIMATE_PERIOD = 1.0


class StateDrivers:
    """Joints, the robot's own transforms, and the climate sensors."""

    def __init__(self, node: BaseNode, description: Description) -> None:
        self._moving, self._next_climate = description.arm_joints, 0.0
        self._clock = node.create_publisher(Clock, SIM_CLOCK, 1)
        self._tf = node.create_publisher(TFMessage, "tf", 20)
        self._humidity = node.create_publisher(RelativeHumidity, feeds.HUMIDITY, 1)
        self._light = node.create_publisher(Illuminance, feeds.LIGHT, 1)
        fixed = [j for j in description.joints.values() if j.kind == "fixed"]
        node.create_publisher(TFMessage, "tf_static", STATIC).publish(
            TFMessage(transforms=[link_of(0, j.parent, j.child, j.origin) for j in fixed])
        )
        node.create_publisher(String, "robot_description", LATEST).publish(
            String(data=description.text)
        )
        self._joints = node.create_publisher(JointState, "joint_states", 10)

    def publish(self, time: float, joints: Array, *more_links: Any) -> None:
        self._clock.publish(Clock(clock=stamp_of(time)))
        moved = zip(self._moving, joints, strict=True)
        links = [link_of(time, j.parent, j.child, j.transform(at)) for j, at in moved]
        self._tf.publish(TFMessage(transforms=[*links, *more_links]))
        names, header = [joint.name for joint in self._moving], header_of(time, "head_link")
        self._joints.publish(JointState(header=header, name=names, position=joints.tolist()))
        if monotonic() >= self._next_climate:
            self._next_climate = monotonic() + _CLIMATE_PERIOD
            humidity = RelativeHumidity(header=header, relative_humidity=sensors.HUMIDITY)
            self._humidity.publish(humidity)
            self._light.publish(Illuminance(header=header, illuminance=sensors.LIGHT_LUX))


class BaseDrivers:
    """The kinematic base: exact odometry, the lidar, and a stand-in for the localiser."""

    def __init__(self, node: BaseNode, world: World) -> None:
        self._world, self._localising = world, node.settings.sim.localiser
        self._odom = node.create_publisher(Odometry, "odom", 10)
        self._scan = node.create_publisher(LaserScan, "scan", 5)
        node.create_subscription(Twist, "base/cmd_vel", self._drive, 1)
        self._state = StateDrivers(node, world.description)
        self._before = 0.0, world.base.at

    def watched(self) -> bool:
        return bool(self._odom.get_subscription_count() or self._scan.get_subscription_count())

    def _drive(self, twist: Any) -> None:
        self._world.twist = speeds_of(twist)

    def publish(self, time: float) -> None:
        world, base = self._world, self._world.base_pose.matrix()
        links = [link_of(time, "odom", BASE_FRAME, base)]
        links += [link_of(time, MAP_FRAME, "odom", world.map_error)] * self._localising
        self._state.publish(time, world.arm.at, *links)
        (then, there), self._before = self._before, (time, world.base.at)
        if self._odom.get_subscription_count():
            odometry = Odometry(header=header_of(time, "odom"), child_frame_id=BASE_FRAME)
            odometry.pose.pose, twist = pose_of(base), odometry.twist.twist
            speeds = base[:3, :3].T @ (world.base.at - there) / max(time - then, 1e-3)
            twist.linear.x, twist.linear.y, twist.angular.z = speeds.tolist()
            self._odom.publish(odometry)
        if self._scan.get_subscription_count():
            ranges = sensors.lidar_ranges(world.renderer, world.pose_of(LIDAR_FRAME), world.rng)
            step, (nearest, farthest) = math.tau / len(ranges), sensors.LIDAR_RANGE
            self._scan.publish(
                LaserScan(
                    header=header_of(time, LIDAR_FRAME),
                    angle_max=math.tau - step,
                    angle_increment=step,
                    range_min=nearest,
                    range_max=farthest,
                    ranges=ranges.tolist(),
                )
            )


class HeadDrivers:
    """A camera renders only while it has a subscriber, and only once for each pose."""

    def __init__(self, node: BaseNode, world: World) -> None:
        self._world = world
        kinds = feeds.RGBD | {feeds.THERMAL: Image, feeds.THERMAL_INFO: CameraInfo}
        self._publishers = {
            topic: node.create_publisher(kind, topic, 1) for topic, kind in kinds.items()
        }
        self._pose = np.zeros((4, 4))
        self._images: dict[str, Any] = {}

    def watched(self) -> bool:
        return self._wanted(feeds.COLOR, feeds.DEPTH, feeds.THERMAL)

    def publish_pictures(self, time: float) -> None:
        if not np.array_equal(pose := self._world.pose_of(CAMERA_FRAME), self._pose):
            self._pose, self._images = pose, {}
        color, thermal = header_of(time, CAMERA_FRAME), header_of(time, THERMAL_FRAME)
        if feeds.COLOR not in self._images and self._wanted(feeds.COLOR, feeds.DEPTH):
            exposure = self._world.expose()
            self._images[feeds.COLOR_INFO] = camera_info_of(self._world.camera, color)
            self._images[feeds.COLOR] = image_of(
                cv2.cvtColor(exposure.color, cv2.COLOR_BGR2RGB), "rgb8", color
            )
            self._images[feeds.DEPTH] = image_of(to_millimetres(exposure.depth), "16UC1", color)
        if feeds.THERMAL not in self._images and self._wanted(feeds.THERMAL):
            self._images[feeds.THERMAL_INFO] = camera_info_of(sensors.THERMAL_CAMERA, thermal)
            self._images[feeds.THERMAL] = image_of(self._world.thermal(), "mono16", thermal)
        for topic, message in self._images.items():
            message.header.stamp = color.stamp
            self._publishers[topic].publish(message)

    def _wanted(self, *topics: str) -> bool:
        return any(self._publishers[topic].get_subscription_count() for topic in topics)
