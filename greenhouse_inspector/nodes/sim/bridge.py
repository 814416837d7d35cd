"""A small stand-in for ros_gz_bridge, which reads the same file."""

from array import array
from collections.abc import Callable
from importlib import import_module
from typing import Any

import yaml
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Quaternion
from gz.transport14 import Node as GazeboNode
from gz.transport14 import SubscribeOptions

from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.running import run_node
from greenhouse_inspector.nodes.sim.gazebo_programs import BRIDGE_FILE

_MOST_A_SECOND = 50  # the clock and the joints come at every step of the physics
_ENCODINGS = {1: "mono8", 2: "mono16", 3: "rgb8", 13: "32FC1"}


def _time(time: Any) -> Any:
    return Time(sec=time.sec, nanosec=time.nsec)


def _clock(source: Any, ros: Any) -> None:
    ros.clock = _time(source.sim)


def _value(source: Any, target: Any) -> None:
    target.data = source.data


def _image(source: Any, ros: Any) -> None:
    ros.width, ros.height, data = source.width, source.height, source.data
    ros.encoding, ros.step = _ENCODINGS[source.pixel_format_type], len(data) // source.height
    ros.data.frombytes(data)


def _camera_info(source: Any, ros: Any) -> None:
    ros.width, ros.height, ros.distortion_model = source.width, source.height, "plumb_bob"
    ros.k, ros.p = list(source.intrinsics.k), list(source.projection.p)
    ros.d, ros.r = list(source.distortion.k), list(source.rectification_matrix)


def _scan(source: Any, ros: Any) -> None:
    for name in ("angle_min", "angle_max", "range_min", "range_max"):
        setattr(ros, name, getattr(source, name))
    ros.angle_increment, ros.ranges = source.angle_step, array("f", source.ranges)


def _joints(source: Any, ros: Any) -> None:
    ros.name = [joint.name for joint in source.joint]
    ros.position = [joint.axis1.position for joint in source.joint]


def _odometry(source: Any, ros: Any) -> None:
    at, turn = source.pose.position, source.pose.orientation
    ros.pose.pose.position = Point(x=at.x, y=at.y, z=at.z)
    ros.pose.pose.orientation = Quaternion(x=turn.x, y=turn.y, z=turn.z, w=turn.w)


def _twist(ros: Any, target: Any) -> None:
    target.linear.x, target.linear.y, target.angular.z = ros.linear.x, ros.linear.y, ros.angular.z


# By Gazebo's type: its module, and how to copy it.
_TYPES: dict[str, tuple[str, Callable[[Any, Any], None]]] = {
    "Boolean": ("boolean", _value),
    "CameraInfo": ("camera_info", _camera_info),
    "Clock": ("clock", _clock),
    "Double": ("double", _value),
    "Image": ("image", _image),
    "LaserScan": ("laserscan", _scan),
    "Model": ("model", _joints),
    "Odometry": ("odometry", _odometry),
    "Twist": ("twist", _twist),
}


class BridgeNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("gazebo_bridge", **options)
        self._gazebo = GazeboNode()
        self._lazy: list[Callable[[], None]] = []
        for entry in yaml.safe_load(BRIDGE_FILE.read_bytes()):
            package, _, name = entry["ros_type_name"].split("/")
            ros_type = getattr(import_module(f"{package}.msg"), name)
            module, copy = _TYPES[name := entry["gz_type_name"].removeprefix("gz.msgs.")]
            gz_type = getattr(import_module(f"gz.msgs11.{module}_pb2"), name)
            join = self._to_ros if entry["direction"] == "GZ_TO_ROS" else self._to_gazebo
            join(entry, ros_type, gz_type, copy)
        self.every(0.5, self._follow_subscribers)

    def _to_gazebo(self, entry: dict[str, Any], ros_type: Any, gz_type: Any, copy: Any) -> None:
        publisher = self._gazebo.advertise(entry["gz_topic_name"], gz_type)

        def send(message: Any) -> None:
            copy(message, converted := gz_type())
            publisher.publish(converted)

        self.create_subscription(ros_type, entry["ros_topic_name"], send, 1)

    def _to_ros(self, entry: dict[str, Any], ros_type: Any, gz_type: Any, copy: Any) -> None:
        publisher = self.create_publisher(ros_type, entry["ros_topic_name"], 5)
        topic, options, listening = entry["gz_topic_name"], SubscribeOptions(), False
        options.msgs_per_sec = _MOST_A_SECOND

        def send(message: Any) -> None:
            copy(message, converted := ros_type())
            if hasattr(converted, "header"):
                converted.header.stamp = _time(message.header.stamp)
                frames = (one.value[0] for one in message.header.data if one.key == "frame_id")
                converted.header.frame_id = next(frames, "")
            if not self.closing:
                publisher.publish(converted)

        def follow() -> None:
            nonlocal listening
            wanted = not entry.get("lazy") or publisher.get_subscription_count() > 0
            if wanted and not listening:
                self._gazebo.subscribe(gz_type, topic, send, options)
            elif listening and not wanted:
                self._gazebo.unsubscribe(topic)
            listening = wanted

        self._lazy.append(follow)

    def _follow_subscribers(self) -> None:
        for follow in self._lazy:
            follow()


def main() -> None:
    run_node(BridgeNode)
