"""Notices a camera that goes on sending one frame, under new times."""

import zlib

import numpy as np

from greenhouse_inspector.core.arrays import Array

_MOVED = 0.02  # metres, or about radians


class FrozenWatch:
    """For one picture topic."""

    def __init__(self) -> None:
        self._noisy = False
        self._last: tuple[int, Array] | None = None

    def is_frozen(self, frames: list[memoryview], pose: Array) -> bool:
        """`frames` are one or more in a row, from a camera that stands at `pose`."""
        if not np.frombuffer(frames[0], np.uint8).any():  # nothing is in range
            return False
        sums = [zlib.crc32(frame) for frame in frames]
        # A real sensor never repeats itself, but a simulated one may while it stands still.
        if len(sums) > 1:
            if self._noisy and len(set(sums)) == 1:
                return True
            self._noisy |= len(set(sums)) == len(sums)
        if self._last and sums[0] == self._last[0] and np.abs(pose - self._last[1]).max() > _MOVED:
            return True
        self._last = sums[0], pose
        return False
