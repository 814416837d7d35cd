"""The capture node: one matched set of pictures, taken with the arm at rest, put on disk."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timezone
from typing import Any

from greenhouse_interfaces.action import Capture as CaptureAction
from greenhouse_interfaces.msg import CaptureFile
from sensor_msgs.msg import CameraInfo, Illuminance, Image, RelativeHumidity

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.camera import CalibrationFile
from greenhouse_inspector.core.capture import Capture, CaptureInfo, Placement, ThermalInfo, new_id
from greenhouse_inspector.core.capture_files import write_capture
from greenhouse_inspector.core.durable import remove_partial_folders
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.images import camera_of, pixels, seconds
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.nodes import feeds
from greenhouse_inspector.nodes.actions import Check, Server
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.joints import Joints
from greenhouse_inspector.nodes.qos import KEPT
from greenhouse_inspector.nodes.running import run_node
from greenhouse_inspector.nodes.transforms import MAP_FRAME, Transforms
from greenhouse_inspector.robot.description import Description
from greenhouse_inspector.robot.faults import NoAnswer, Refused
from greenhouse_inspector.robot.freshness import Moment
from greenhouse_inspector.robot.frozen import FrozenWatch

_OPTIONAL = {feeds.THERMAL: Image, feeds.THERMAL_INFO: CameraInfo, feeds.DETAIL: Image}
_CLIMATE = {feeds.HUMIDITY: RelativeHumidity, feeds.LIGHT: Illuminance}
_CLIMATE_AGE = 60.0

Admits = Callable[[float], bool]


class CaptureNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            "capture",
            ("site", "hardware", "data", "robot", "arm", "sensors", "timeouts"),
            **options,
        )
        self._site = read_site(self.settings.site)
        self._folder = Workspace(self.settings.data.resolve()).captures
        remove_partial_folders(self._folder)
        self._joints = Joints(self, Description(self.settings.hardware), queued=60)
        self._watches = {topic: FrozenWatch() for topic in (feeds.COLOR, feeds.DEPTH)}
        # A simulator's camera is slow to give another frame, and does not freeze.
        self._frames_wanted = 1 if self.get_parameter("use_sim_time").value else 2
        self._transforms = Transforms(self)
        self._cameras, self._climate = (
            feeds.Feeds(self, feeds.RGBD | _OPTIONAL),
            feeds.Feeds(self, _CLIMATE),
        )
        self._climate.listen(True)
        self._publisher = self.create_publisher(CaptureFile, "captures", KEPT)
        self._server = Server(self, CaptureAction, "capture", self._capture)

    def busy(self) -> bool:
        return self._server.busy

    def _capture(self, handle: Any, result: Any, check: Check) -> None:
        self._joints.read(check)
        now = Moment(self.seconds)

        def settled(stamp: float) -> bool:
            return (
                now.precedes(stamp)
                and stamp >= self._joints.moved_at() + self.settings.arm.settle_seconds
            )

        with self._cameras.listening():
            capture = self._take(handle.request, settled, check)
        folder = self._folder / str(capture.info.id)
        try:
            write_capture(capture, folder)
        except InputError as error:
            raise NoAnswer(f"captures cannot be kept: {error}") from error
        self._publisher.publish(CaptureFile(path=str(folder)))
        result.capture = capture.info.id

    def _take(self, goal: Any, settled: Admits, check: Check) -> Capture:
        cameras = self._cameras
        first = self.wait(
            lambda: cameras.rgbd(settled), lambda: cameras.why_no_rgbd(settled), check
        )
        expected = [
            topic for topic in _OPTIONAL if self.count_publishers(self.resolve_topic_name(topic))
        ]
        with suppress(NoAnswer):
            self.wait(
                lambda: (
                    all(cameras.fresh(t, settled) for t in expected)
                    and all(len(cameras.fresh(t)) >= self._frames_wanted for t in self._watches)
                ),
                "",
                check,
                self.settings.sensors.optional_wait,
            )
        rgbd = cameras.rgbd(settled) or first
        stamp, frame = seconds(rgbd[0].header.stamp), rgbd[0].header.frame_id
        pose = self._transforms.wait_for(MAP_FRAME, frame, check)
        thermal, detail = (
            min(
                cameras.fresh(topic, settled),
                key=lambda m: abs(seconds(m.header.stamp) - stamp),
                default=None,
            )
            for topic in (feeds.THERMAL, feeds.DETAIL)
        )
        if not settled(stamp):
            raise NoAnswer("the arm moved, or the clock jumped, during the capture")
        info = CaptureInfo(
            id=new_id(),
            time=datetime.fromtimestamp(stamp, timezone.utc),
            robot=self.settings.robot,
            patrol=goal.patrol or None,
            stop=goal.slot or None,
            flags=tuple(goal.flags),
            humidity=self._reading(feeds.HUMIDITY, "relative_humidity", stamp, 1.0),
            light=self._reading(feeds.LIGHT, "illuminance", stamp, 1e6),
            thermal=self._thermal_info(thermal, frame, stamp),
        )
        capture = cameras.capture(rgbd, info.seen_from(pose, self._site))
        if not capture.color.any():
            raise Refused(f"the picture on {self.resolve_topic_name(feeds.COLOR)} is black")
        for topic, watch in self._watches.items():
            frames = [memoryview(image.data) for image in cameras.fresh(topic)[:2]]
            if watch.is_frozen(frames, pose):
                raise NoAnswer(f"{self.resolve_topic_name(topic)} is frozen on one frame")
        return replace(
            capture,
            thermal=self._picture(thermal, feeds.THERMAL),
            detail=self._picture(detail, feeds.DETAIL),
        )

    def _reading(self, topic: str, field: str, stamp: float, most: float) -> float | None:
        recent = self._climate.fresh(topic, lambda taken: abs(taken - stamp) < _CLIMATE_AGE)
        return (
            value if recent and 0 <= (value := float(getattr(recent[0], field))) <= most else None
        )

    def _picture(self, image: Any | None, topic: str) -> Array | None:
        """A fault in an optional camera costs its picture, not the capture."""
        try:
            picture = None if image is None else pixels(image)
            if picture is not None and picture.dtype.kind == "f":
                raise InputError("expected 8-bit or 16-bit pixels")
        except InputError as error:
            self.get_logger().error(f"{self.resolve_topic_name(topic)}: {error}")
            return None
        return picture

    def _thermal_info(self, image: Any | None, color_frame: str, stamp: float) -> ThermalInfo:
        sensors, infos = self.settings.sensors, self._cameras.fresh(feeds.THERMAL_INFO)
        scale = ThermalInfo(
            kelvin_per_count=sensors.kelvin_per_count, kelvin_offset=sensors.kelvin_offset
        )
        if image is None or not infos:
            return scale
        pose = self._transforms.lookup(color_frame, image.header.frame_id, stamp)
        try:
            if pose is None:
                raise InputError(f"no transform from {color_frame} to {image.header.frame_id}")
            return scale.model_copy(
                update={
                    "camera": CalibrationFile.of(camera_of(infos[0])),
                    "pose": Placement.of(pose, color_frame),
                }
            )
        except InputError as error:
            self.get_logger().error(f"{self.resolve_topic_name(feeds.THERMAL_INFO)}: {error}")
            return scale


def main() -> None:
    run_node(CaptureNode)
