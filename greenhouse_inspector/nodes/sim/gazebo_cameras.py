"""Gazebo's triggered cameras, as the real head's drivers would publish them."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Bool

from greenhouse_inspector.core.depth import to_metres, to_millimetres
from greenhouse_inspector.core.images import pixels
from greenhouse_inspector.nodes import feeds
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.messages import image_of
from greenhouse_inspector.robot.description import CAMERA_FRAME, THERMAL_FRAME
from greenhouse_inspector.sim.gazebo_world import true_kelvin
from greenhouse_inspector.sim.sensors import stereo_depth

_LOST_TRIGGER = 4.0
_REST = 0.5  # between frames, so that their readers get the processor


class GazeboCameras:
    def __init__(self, node: BaseNode) -> None:
        self._rng = np.random.default_rng(node.settings.sim.seed)
        self._due = {feeds.DEPTH: 0.0, feeds.THERMAL: 0.0}
        self._triggers = {
            feeds.DEPTH: node.create_publisher(Bool, "gazebo/rgbd/trigger", 1),
            feeds.THERMAL: node.create_publisher(Bool, "gazebo/thermal/trigger", 1),
        }
        relays: dict[str, tuple[Any, str, Callable[[Any], Any]]] = {
            feeds.COLOR: (Image, CAMERA_FRAME, lambda image: image),
            feeds.DEPTH: (Image, CAMERA_FRAME, self._as_stereo),
            feeds.COLOR_INFO: (CameraInfo, CAMERA_FRAME, _from_pixel_centres),
            feeds.THERMAL: (Image, THERMAL_FRAME, _unstretched),
            feeds.THERMAL_INFO: (CameraInfo, THERMAL_FRAME, _from_pixel_centres),
        }
        self._publishers = {
            t: node.create_publisher(kind, t, 1) for t, (kind, *_) in relays.items()
        }
        for topic, (kind, frame, convert) in relays.items():
            relay = partial(self._relay, topic, frame, convert)
            node.create_subscription(kind, f"gazebo/{topic}", relay, 2)

    def trigger(self) -> None:
        """One frame at a time, and only for a subscriber."""
        watched = {topic for topic, p in self._publishers.items() if p.get_subscription_count()}
        watched |= {feeds.DEPTH} if feeds.COLOR in watched else set()
        for topic, trigger in self._triggers.items():
            if topic in watched and time.monotonic() >= self._due[topic]:
                self._due[topic] = time.monotonic() + _LOST_TRIGGER
                trigger.publish(Bool(data=True))

    def _relay(self, topic: str, frame: str, convert: Callable[[Any], Any], message: Any) -> None:
        message.header.frame_id = frame
        # Gazebo's first frame can come before anything is drawn.
        if topic != feeds.COLOR or np.frombuffer(message.data, np.uint8).any():
            self._publishers[topic].publish(convert(message))
        self._due[topic] = time.monotonic() + _REST

    def _as_stereo(self, image: Any) -> Any:
        depth = stereo_depth(to_metres(pixels(image)), self._rng)
        return image_of(to_millimetres(depth), "16UC1", image.header)


def _unstretched(image: Any) -> Any:
    counts = np.rint(true_kelvin(pixels(image) / 100) * 100)
    return image_of(counts.astype(np.uint16), "mono16", image.header)


def _from_pixel_centres(info: Any) -> Any:
    """Gazebo counts from the first pixel's corner, and ROS from its centre."""
    info.k[[2, 5]] -= 0.5
    info.p[[2, 6]] -= 0.5
    return info
