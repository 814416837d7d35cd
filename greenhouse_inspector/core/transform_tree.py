"""Frames and the links between them, as ROS's `tf` topics tell them. It needs no ROS."""

from bisect import bisect_left
from collections import deque
from typing import Any

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.core.pose import from_quaternion

WORLD_FRAMES = ("map", "odom")
_MOST_BEHIND = 0.1
_LONGEST_GAP = 0.5
_KEPT = 200


class TransformTree:
    def __init__(self) -> None:
        self._links: dict[str, deque[Any]] = {}
        self._static: set[str] = set()

    def add(self, message: Any, static: bool) -> None:
        for link in message.transforms:
            links = self._links.get(link.child_frame_id) or deque(maxlen=_KEPT)
            if links and _time(link) < _time(links[-1]) - _LONGEST_GAP:  # the clock went back
                links = deque(maxlen=_KEPT)
            links.append(link)
            self._links[link.child_frame_id] = links
            (self._static.add if static else self._static.discard)(link.child_frame_id)

    def forget_after(self, time: float) -> None:
        """Once the clock has gone back, links from before would pass for fresh ones."""
        for frame, links in list(self._links.items()):
            if frame not in self._static and _time(links[-1]) > time:
                self._links.pop(frame, None)

    def lookup(self, target: str, source: str, time: float) -> Array | None:
        """The newest pose of `source` in `target`; None if a link is absent or before `time`."""
        return self._between(target, source, time, newest=True)

    def in_world(self, frame: str, time: float) -> tuple[Array, str] | None:
        """Where a moving frame was at `time`, in the map or else by odometry, and in which."""
        for world in WORLD_FRAMES:
            if (pose := self._between(world, frame, time, newest=False)) is not None:
                return pose, world
            if any(links[-1].header.frame_id == world for links in list(self._links.values())):
                break  # one frame in another world would tear a run apart
        return None

    def _between(self, target: str, source: str, time: float, newest: bool) -> Array | None:
        from_target = self._ancestors(target, time, newest)
        for frame, pose in self._ancestors(source, time, newest).items():
            if frame in from_target:
                return np.asarray(np.linalg.inv(from_target[frame]) @ pose)
        return None

    def _ancestors(self, frame: str, time: float, newest: bool) -> dict[str, Array]:
        poses = {frame: np.eye(4)}
        while links := self._links.get(frame):
            last, static = links[-1], frame in self._static
            if last.header.frame_id in poses or not (static or _time(last) >= time - _MOST_BEHIND):
                break
            numbers = _numbers(last) if static or newest else _at(list(links), time)
            if numbers is None:
                break
            poses[last.header.frame_id] = from_quaternion(numbers[:3], numbers[3:]) @ poses[frame]
            frame = last.header.frame_id
        return poses


def _at(links: list[Any], time: float) -> Any:
    later = bisect_left(links, time, key=_time)
    before, after = links[max(later - 1, 0)], links[min(later, len(links) - 1)]
    span = _time(after) - _time(before)
    if span > _LONGEST_GAP or _time(before) > time + _LONGEST_GAP:
        return None
    start, end = np.array(_numbers(before)), np.array(_numbers(after))
    end[3:] *= np.copysign(1, start[3:] @ end[3:])
    return start + (end - start) * ((time - _time(before)) / span if span > 0 else 0)


def _time(link: Any) -> float:
    return seconds(link.header.stamp)


def _numbers(link: Any) -> list[float]:
    shift, turn = link.transform.translation, link.transform.rotation
    return [shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w]
