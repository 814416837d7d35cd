"""Holds a running robot to the contracts in docs/robot.md."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory
from nav2_msgs.action import NavigateToPose
from sensor_msgs.msg import CameraInfo, Illuminance, Image, LaserScan, RelativeHumidity

from greenhouse_inspector.core.capture import CaptureInfo
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.images import camera_of, pixels
from greenhouse_inspector.nodes import feeds
from greenhouse_inspector.nodes.actions import Client
from greenhouse_inspector.nodes.arm import CONTROLLER
from greenhouse_inspector.nodes.emergency import LATCHED, STATE, EmergencyStop
from greenhouse_inspector.nodes.joints import Joints
from greenhouse_inspector.nodes.operator import Operator
from greenhouse_inspector.nodes.settings import NodeSettings
from greenhouse_inspector.nodes.transforms import MAP_FRAME, Transforms
from greenhouse_inspector.robot.checkup import Check
from greenhouse_inspector.robot.description import BASE_FRAME, CAMERA_FRAME, Description

_TOPICS = feeds.RGBD | {
    feeds.THERMAL: Image,
    feeds.THERMAL_INFO: CameraInfo,
    feeds.DETAIL: Image,
    feeds.HUMIDITY: RelativeHumidity,
    feeds.LIGHT: Illuminance,
    "scan": LaserScan,
}
_DRIVERS = "start robot.launch.py, and check `hardware` in the parameter file"


class Doctor:
    def __init__(self, node: Operator, settings: NodeSettings, seconds: float) -> None:
        """Listens for `seconds`."""
        self._node, self._settings = node, settings

        def listen() -> None:
            self._feeds, self._transforms = feeds.Feeds(node, _TOPICS), Transforms(node)
            self._feeds.listen(True)
            self._joints = Joints(node, Description(settings.hardware))
            self._emergency = EmergencyStop(node)
            self._navigator = Client(node, NavigateToPose, "navigate_to_pose")
            self._controller = Client(node, FollowJointTrajectory, CONTROLLER)

        node.on_executor(listen)
        time.sleep(seconds)
        self._listened = seconds

    def checks(self) -> Iterator[Check]:
        yield Check("camera", self._camera, _DRIVERS)
        yield Check("lidar", self._lidar, f"{_DRIVERS}; the scan node gives one length")
        frame = partial(self._frame, BASE_FRAME)
        yield Check("camera frame", partial(frame, CAMERA_FRAME), "start robot_state_publisher")
        yield Check("odometry", partial(self._frame, "odom", BASE_FRAME), "bring up the CAN port")
        localise = "start navigation.launch.py, and put the robot at the site's home"
        yield Check("localisation", partial(self._frame, MAP_FRAME, BASE_FRAME), localise)
        yield Check("Nav2", partial(_serves, self._navigator), "start navigation.launch.py")
        if self._joints.names:
            yield Check("arm", self._arm, "set hardware.arm_plugin, or hardware.arm: false")
        yield Check("safety", self._safety, "start robot.launch.py; greenhouse patrol clear")
        optional: dict[str, tuple[Callable[[], str], str]] = {
            feeds.THERMAL: (self._thermal, "publish mono16, and set sensors.kelvin_per_count"),
            feeds.DETAIL: (self._detail, "publish rgb8 or bgr8"),
            feeds.HUMIDITY: (partial(self._reading, feeds.HUMIDITY, 1), "publish 0 to 1"),
            feeds.LIGHT: (partial(self._reading, feeds.LIGHT, 2e5), "publish lux"),
        }
        for topic, (run, fix) in optional.items():
            yield Check(topic, run, fix, absent=not self._is_offered(topic))

    def _is_offered(self, topic: str) -> bool:
        return bool(self._node.count_publishers(self._node.resolve_topic_name(topic)))

    def _newest(self, topic: str) -> Any:
        if not (heard := self._feeds.fresh(topic)):
            raise InputError(f"nothing came on {self._node.resolve_topic_name(topic)}")
        return heard[0]

    def _camera(self) -> str:
        if not (rgbd := self._feeds.rgbd()):
            raise InputError(self._feeds.why_no_rgbd(lambda _: True))
        capture = self._feeds.capture(rgbd, CaptureInfo())
        self._frame(BASE_FRAME, rgbd[0].header.frame_id)
        filled = np.count_nonzero(np.asarray(capture.depth)) / capture.color[..., 0].size
        return f"{rgbd[0].width}x{rgbd[0].height}, with depth on {filled:.0%} of it"

    def _lidar(self) -> str:
        self._frame(BASE_FRAME, self._newest("scan").header.frame_id)
        if len(lengths := {len(scan.ranges) for scan in self._feeds.fresh("scan")}) > 1:
            raise InputError(f"scans have {' or '.join(map(str, lengths))} ranges")
        return f"{lengths.pop()} ranges"

    def _frame(self, parent: str, child: str) -> str:
        if self._transforms.lookup(parent, child, 0) is None:
            raise InputError(f"no transform from {parent} to {child}")
        return f"{parent} to {child}"

    def _arm(self) -> str:
        if self._joints.recent(self._listened + 5) is None:
            raise InputError(f"joint_states does not give {', '.join(self._joints.names)}")
        return _serves(self._controller)

    def _safety(self) -> str:
        if self._emergency.latched or not self._is_offered(STATE):
            raise InputError(
                LATCHED if self._emergency.latched else "the safety node is not running"
            )
        return "the emergency stop is clear"

    def _thermal(self) -> str:
        image, sensors = self._newest(feeds.THERMAL), self._settings.sensors
        if (counts := pixels(image)).dtype != np.uint16:
            raise InputError(f"{image.encoding} is no temperature")
        camera_of(self._newest(feeds.THERMAL_INFO))
        self._frame(BASE_FRAME, image.header.frame_id)
        celsius = np.median(counts) * sensors.kelvin_per_count + sensors.kelvin_offset - 273.15
        if not -5 < celsius < 60:
            raise InputError(f"the picture reads {celsius:.0f} °C")
        return f"{image.width}x{image.height}, about {celsius:.0f} °C"

    def _detail(self) -> str:
        return "{1}x{0}".format(*pixels(self._newest(feeds.DETAIL)).shape)

    def _reading(self, topic: str, most: float) -> str:
        message = self._newest(topic)
        value = message.illuminance if topic == feeds.LIGHT else message.relative_humidity
        if not 0 <= value <= most:
            raise InputError(f"it reads {value:g}")
        return f"{value:g}"


def _serves(client: Client) -> str:
    if not client.ready():
        raise InputError(f"no action server {client.name}")
    return f"{client.name} is served"
