"""The detector node: plants and their middles in the newest frame, while anyone subscribes."""

from typing import Any

from vision_msgs.msg import Detection2DArray

from greenhouse_inspector.core.capture import CaptureInfo
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.crops.lettuce.crop import Measurer
from greenhouse_inspector.nodes.base import BaseNode, run_node
from greenhouse_inspector.nodes.feeds import RGBD, Feeds
from greenhouse_inspector.nodes.messages import detection_of
from greenhouse_inspector.nodes.transforms import MAP_FRAME, Transforms

_POSE_AGE = 1.0  # transforms queue up while a frame is worked on


class DetectorNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("detector", ("site", "lettuce"), **options)
        self._site, self._crop = read_site(self.settings.site), Measurer(self.settings.lettuce)
        self.get_logger().info(f"the segmenter runs on {self._crop.segmenter.session.provider}")
        self._feeds, self._transforms = Feeds(self, RGBD), Transforms(self)
        self._publisher = self.create_publisher(Detection2DArray, "detections", 1)
        self._last_stamp: float | None = None
        self._starved = False
        self.every(0.04, self._detect)
        self.every(2.0, self._watch)

    def _watch(self) -> None:
        starved = self._publisher.get_subscription_count() > 0 and not self._feeds.rgbd()
        if starved and self._starved:
            self.diagnose(self._feeds.why_no_rgbd(lambda _: True))
        self._starved = starved

    def _detect(self) -> None:
        self._feeds.listen(self._publisher.get_subscription_count() > 0)
        if (
            not (rgbd := self._feeds.rgbd())
            or (stamp := seconds(rgbd[0].header.stamp)) == self._last_stamp
        ):
            return
        self._last_stamp, header = stamp, rgbd[0].header
        pose = self._transforms.lookup(MAP_FRAME, header.frame_id, stamp - _POSE_AGE)
        info = CaptureInfo() if pose is None else CaptureInfo().seen_from(pose, self._site)
        try:
            plants = self._crop.locate(self._feeds.capture(rgbd, info))
        except InputError as error:
            self.diagnose(str(error))
        else:
            self.diagnose(None, provider=self._crop.segmenter.session.provider)
            found = [detection_of(plant.instance, plant.aim_point, header) for plant in plants]
            self._publisher.publish(Detection2DArray(header=header, detections=found))


def main() -> None:
    run_node(DetectorNode)
