"""The topics and transforms that the real robot's drivers would publish."""

import math
from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import TransformStamped, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, Illuminance, Image, JointState, LaserScan, RelativeHumidity
from tf2_msgs.msg import TFMessage

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.depth import to_millimetres
from greenhouse_inspector.nodes import feeds
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.messages import camera_info_of, header_of, image_of, pose_of
from greenhouse_inspector.nodes.transforms import MAP_FRAME, STATIC
from greenhouse_inspector.robot.description import (
    BASE_FRAME,
    CAMERA_FRAME,
    LIDAR_FRAME,
    THERMAL_FRAME,
)
from greenhouse_inspector.sim import sensors
from greenhouse_inspector.sim.world import World


class BaseDrivers:
    """Odometry, joints and the transform tree. The simulated localiser is exact."""

    def __init__(self, node: BaseNode, world: World) -> None:
        self._world = world
        self._tf, self._odom = (
            node.create_publisher(TFMessage, "tf", 20),
            node.create_publisher(Odometry, "odom", 10),
        )
        self._joints, self._scan = (
            node.create_publisher(JointState, "joint_states", 10),
            node.create_publisher(LaserScan, "scan", 5),
        )
        self._static = node.create_publisher(TFMessage, "tf_static", STATIC)
        joints = world.description.joints.values()
        self._moving = [
            joint for name in world.scara.names for joint in joints if joint.name == name
        ]
        fixed = [_link(0, j.parent, j.child, j.origin) for j in joints if j.kind == "fixed"]
        self._static.publish(TFMessage(transforms=[*fixed, _link(0, MAP_FRAME, "odom", np.eye(4))]))
        self._before = 0.0, world.base.at

    def publish(self, time: float) -> None:
        world, base = self._world, self._world.base_pose.matrix()
        links = [
            _link(time, j.parent, j.child, j.transform(at))
            for j, at in zip(self._moving, world.arm.at, strict=True)
        ]
        self._tf.publish(TFMessage(transforms=[_link(time, "odom", BASE_FRAME, base), *links]))
        self._joints.publish(
            JointState(
                header=header_of(time, ""), name=world.scara.names, position=world.arm.at.tolist()
            )
        )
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
        kinds |= {feeds.HUMIDITY: RelativeHumidity, feeds.LIGHT: Illuminance}
        self._publishers = {
            topic: node.create_publisher(kind, topic, 1) for topic, kind in kinds.items()
        }
        self._pose = np.zeros((4, 4))
        self._images: dict[str, Any] = {}

    def publish_climate(self, time: float) -> None:
        header = header_of(time, "head_link")
        self._publishers[feeds.HUMIDITY].publish(
            RelativeHumidity(header=header, relative_humidity=sensors.HUMIDITY)
        )
        self._publishers[feeds.LIGHT].publish(
            Illuminance(header=header, illuminance=sensors.LIGHT_LUX)
        )

    def watched(self) -> bool:
        return self._wanted(feeds.COLOR, feeds.DEPTH, feeds.THERMAL)

    def publish_pictures(self, time: float) -> None:
        if not np.array_equal(pose := self._world.pose_of(CAMERA_FRAME), self._pose):
            self._pose, self._images = pose, {}
        color, thermal = header_of(time, CAMERA_FRAME), header_of(time, THERMAL_FRAME)
        if feeds.COLOR not in self._images and self._wanted(feeds.COLOR, feeds.DEPTH):
            exposure = self._world.expose()
            self._images[feeds.COLOR_INFO] = camera_info_of(sensors.COLOR_CAMERA, color)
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


def _link(time: float, parent: str, child: str, matrix: Array) -> Any:
    link, pose = (
        TransformStamped(header=header_of(time, parent), child_frame_id=child),
        pose_of(matrix),
    )
    link.transform.translation = Vector3(x=pose.position.x, y=pose.position.y, z=pose.position.z)
    link.transform.rotation = pose.orientation
    return link
