"""Frames from videos and ROS 2 bags."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import cv2

from greenhouse_inspector.core.capture import Capture, CaptureInfo, Placement, with_id
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.images import capture_of, seconds
from greenhouse_inspector.core.limits import check_pixels
from greenhouse_inspector.core.transform_tree import TransformTree

VIDEO_SUFFIXES = (".mp4", ".mov", ".avi", ".mkv", ".webm")
BAG_SUFFIXES = (".mcap", ".db3")
MAX_SKEW = 0.05  # seconds between a colour picture and its depth
_LEAST_PLAYED = 0.8  # of its stated length, which a trimmed clip falls a little short of


def video_frames(path: Path) -> Iterator[Capture]:
    video = cv2.VideoCapture(str(path.resolve()))
    try:
        check_pixels(video.get(cv2.CAP_PROP_FRAME_WIDTH) * video.get(cv2.CAP_PROP_FRAME_HEIGHT))
        period, number, reached = 1 / (video.get(cv2.CAP_PROP_FPS) or 30), 0, 0.0
        while (read := video.read())[0]:
            info = with_id(CaptureInfo(recording=str(path)), read[1])
            yield Capture(read[1], info=info, source=f"{path}#{number}")
            number += 1
            reached = max(video.get(cv2.CAP_PROP_POS_MSEC) / 1000 + period, number * period)
        if not number:
            raise InputError(f"{path}: not a video that can be decoded")
        if reached < _LEAST_PLAYED * (length := video.get(cv2.CAP_PROP_FRAME_COUNT) * period):
            raise InputError(
                f"{path}: cut off or damaged after {reached:.1f} of its {length:.1f} s"
            )
    finally:
        video.release()


def frame_rate(path: Path) -> float:
    """A video's own, or the usual one."""
    video = cv2.VideoCapture(str(path.resolve())) if path.suffix.lower() in VIDEO_SUFFIXES else None
    return float((video and video.get(cv2.CAP_PROP_FPS)) or 30)


def bag_frames(path: Path) -> Iterator[Capture]:
    """Colour pictures, each with its depth, intrinsics and pose if the bag has them."""
    from rosbags.highlevel import AnyReader
    from rosbags.typesys import Stores, get_typestore

    with (
        blaming(path, Exception),
        AnyReader([path], default_typestore=get_typestore(Stores.LATEST)) as bag,
    ):
        roles = _roles({name: str(topic.msgtype) for name, topic in bag.topics.items()})
        latest: dict[str, Any] = {}
        number, tree = 0, TransformTree()
        wanted = [c for c in bag.connections if c.topic in roles or c.msgtype.endswith("TFMessage")]
        for connection, _, raw in bag.messages(wanted):
            message = bag.deserialize(raw, connection.msgtype)
            if connection.topic not in roles:
                tree.add(message, static=connection.topic.endswith("_static"))
                continue
            latest[roles[connection.topic]] = message
            if len(latest) < len(roles):
                continue
            stamp = seconds(latest["color"].header.stamp)
            if "depth" in latest and abs(seconds(latest["depth"].header.stamp) - stamp) > MAX_SKEW:
                continue
            placed = tree.in_world(latest["color"].header.frame_id, stamp)
            info = CaptureInfo(
                time=datetime.fromtimestamp(stamp, timezone.utc),
                recording=str(path),
                pose=placed and Placement.of(*placed),
            )
            capture = capture_of(
                latest.pop("color"), latest.pop("depth", None), latest.get("info"), info
            )
            yield replace(
                capture, info=with_id(info, capture.color, capture.depth), source=f"{path}#{number}"
            )
            number += 1
        if not number:
            raise InputError(
                f"no messages on {', '.join(roles)} are within {MAX_SKEW} s of each other"
            )


def _roles(topics: dict[str, str]) -> dict[str, str]:
    images = sorted(name for name, kind in topics.items() if kind.endswith("Image"))
    depths = [name for name in images if "depth" in name.lower()]
    colors = [name for name in images if name not in depths and "thermal" not in name]
    colors = [name for name in colors if "color" in name or "rgb" in name] or colors
    if not colors or any(not name.startswith(colors[0]) for name in colors):
        raise InputError(
            f"expected one colour image topic, and found {', '.join(colors) or 'none'}"
        )
    roles = {colors[0]: "color"}
    if depths:
        roles[min(depths, key=lambda name: "aligned" not in name)] = "depth"
    if (
        info := colors[0].removesuffix("/compressed").rpartition("/")[0] + "/camera_info"
    ) in topics:
        roles[info] = "info"
    return roles
