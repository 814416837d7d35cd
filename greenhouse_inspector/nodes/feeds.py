"""Sensor topics that are subscribed only while they are needed."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sensor_msgs.msg import CameraInfo, Image

from greenhouse_inspector.core.capture import Capture, CaptureInfo
from greenhouse_inspector.core.errors import blaming
from greenhouse_inspector.core.images import capture_of, seconds
from greenhouse_inspector.core.recordings import MAX_SKEW
from greenhouse_inspector.nodes.qos import SENSOR
from greenhouse_inspector.nodes.waiting import WaitingNode

COLOR = "camera/color/image_raw"
DEPTH = "camera/depth/image_raw"
COLOR_INFO = "camera/color/camera_info"
THERMAL = "thermal/image_raw"
THERMAL_INFO = "thermal/camera_info"
DETAIL = "detail/image_raw"
HUMIDITY = "humidity"
LIGHT = "illuminance"
RGBD = {COLOR: Image, DEPTH: Image, COLOR_INFO: CameraInfo}
_KEPT_MESSAGES = 4


class Feeds:
    """Keeps the last few messages of each topic, so a slow reader never builds a queue."""

    def __init__(
        self,
        node: WaitingNode,
        topics: Mapping[str, Any],
        qos: Any = SENSOR,
        heard: Callable[[], None] = lambda: None,
    ) -> None:
        self._node, self._topics, self._qos, self._heard = node, topics, qos, heard
        self._messages: dict[str, deque[Any]] = {
            topic: deque(maxlen=_KEPT_MESSAGES) for topic in topics
        }
        self._subscriptions: list[Any] = []

    def listen(self, wanted: bool) -> None:
        """Call on the executor's thread."""
        if wanted and not self._subscriptions:
            self._subscriptions = [
                self._node.create_subscription(kind, topic, self._keeper(topic), self._qos)
                for topic, kind in self._topics.items()
            ]
        elif not wanted:
            while self._subscriptions:
                self._node.destroy_subscription(self._subscriptions.pop())
            for messages in self._messages.values():
                messages.clear()

    @contextmanager
    def listening(self) -> Iterator[None]:
        """For a worker thread."""
        self._node.on_executor(lambda: self.listen(True))
        try:
            yield
        finally:
            self._node.on_executor(lambda: self.listen(False))

    def fresh(self, topic: str, admits: Callable[[float], bool] = lambda _: True) -> list[Any]:
        """Newest first."""
        return [
            message
            for message in list(self._messages[topic])[::-1]
            if admits(seconds(message.header.stamp))
        ]

    def rgbd(self, admits: Callable[[float], bool] = lambda _: True) -> tuple[Any, Any, Any] | None:
        """The newest colour and depth that were taken together, and the intrinsics."""
        depths, infos = self.fresh(DEPTH, admits), self.fresh(COLOR_INFO)
        for color in self.fresh(COLOR, admits) if infos else ():
            for depth in depths:
                if abs(seconds(color.header.stamp) - seconds(depth.header.stamp)) <= MAX_SKEW:
                    return color, depth, infos[0]
        return None

    def color(self) -> tuple[Any, Any, Any] | None:
        """The newest picture of a camera that has no depth."""
        return next(((image, None, None) for image in self.fresh(COLOR)), None)

    def why_no_rgbd(self, admits: Callable[[float], bool]) -> str:
        name = self._node.resolve_topic_name
        for topic in RGBD:
            if not self.fresh(topic):
                return f"nothing came on {name(topic)}"
            if topic != COLOR_INFO and not self.fresh(topic, admits):
                return f"no picture taken after the arm settled came on {name(topic)}"
        return f"no pictures less than {MAX_SKEW} s apart came on {name(COLOR)} and {name(DEPTH)}"

    def capture(self, rgbd: tuple[Any, Any, Any], info: CaptureInfo) -> Capture:
        with blaming(
            f"{self._node.resolve_topic_name(COLOR)} and {self._node.resolve_topic_name(DEPTH)}"
        ):
            return capture_of(*rgbd, info)

    def _keeper(self, topic: str) -> Callable[[Any], None]:
        def keep(message: Any) -> None:
            self._messages[topic].append(message)
            self._heard()

        return keep
