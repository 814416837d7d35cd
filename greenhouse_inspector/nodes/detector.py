"""The detector node: plants and their middles in the newest frame, while anyone subscribes."""

import threading
import time
from typing import Any

from vision_msgs.msg import Detection2DArray

from greenhouse_inspector.core.capture import CaptureInfo
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.crops.lettuce.crop import Measurer
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.feeds import COLOR, RGBD, Feeds
from greenhouse_inspector.nodes.findings import detection_of
from greenhouse_inspector.nodes.running import run_node
from greenhouse_inspector.nodes.transforms import MAP_FRAME, Transforms

_POSE_AGE = 1.0
_STARVED_SECONDS = 3.0


class DetectorNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("detector", ("site", "lettuce"), **options)
        self._site, self._crop = read_site(self.settings.site), Measurer(self.settings.lettuce)
        self.get_logger().info(f"the segmenter runs on {self._crop.segmenter.session.provider}")
        self._wake = threading.Event()
        self._feeds, self._transforms = Feeds(self, RGBD, heard=self._wake.set), Transforms(self)
        self._publisher = self.create_publisher(Detection2DArray, "detections", 1)

    def work(self) -> None:
        while not self.closing:
            if self._is_wanted():
                with self._feeds.listening():
                    self._follow_camera()
            time.sleep(0.04)

    def _is_wanted(self) -> bool:
        return not self.closing and self._publisher.get_subscription_count() > 0

    def _follow_camera(self) -> None:
        stamp, fed_at = None, time.monotonic()
        while self._is_wanted():
            self._wake.wait(0.04)
            self._wake.clear()
            if (rgbd := self._feeds.rgbd()) and rgbd[0].header.stamp != stamp:
                self._detect(rgbd)
                stamp, fed_at = rgbd[0].header.stamp, time.monotonic()
            elif time.monotonic() > fed_at + _STARVED_SECONDS:
                frozen = f"no new picture came on {self.resolve_topic_name(COLOR)}"
                self.health.say(frozen if rgbd else self._feeds.why_no_rgbd(lambda _: True))
                fed_at = time.monotonic()

    def _detect(self, rgbd: tuple[Any, Any, Any]) -> None:
        stamp = seconds((header := rgbd[0].header).stamp)
        pose = self._transforms.lookup(MAP_FRAME, header.frame_id, stamp - _POSE_AGE)
        info = CaptureInfo() if pose is None else CaptureInfo().seen_from(pose, self._site)
        try:
            plants = self._crop.locate(self._feeds.capture(rgbd, info))
        except InputError as error:
            self.health.say(str(error))
        else:
            self.health.say(None, provider=self._crop.segmenter.session.provider)
            found = [detection_of(plant.instance, plant.aim_point, header) for plant in plants]
            self._publisher.publish(Detection2DArray(header=header, detections=found))


def main() -> None:
    run_node(DetectorNode)
