"""How boxes move from one frame of a video to the next."""

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.vision.yolo import fitting_scale, scaled

_PIXELS = 400 * 260
_GRID = (np.indices((6, 5)).reshape(2, -1).T + 0.5) / (6, 5)
_IN_A_BOX = np.array([[0.5, 0.5], [0.25, 0.3], [0.75, 0.7]])
_FLOW = {"winSize": (15, 15), "maxLevel": 4, "criteria": (3, 12, 0.05)}


class Motion:
    def __init__(self) -> None:
        self._before: Array | None = None
        self._drift = np.zeros(2)

    def shifts(self, color: Array, boxes: Array) -> Array:
        """For each box of the frame before. One that cannot be followed moves with the picture."""
        small, scale = scaled(color, min(fitting_scale(color.shape, _PIXELS), 1))
        before, self._before = self._before, cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
        if before is None or before.shape != self._before.shape:
            return np.zeros((len(boxes), 2))
        size = np.array(before.shape[::-1])
        own = (boxes[:, None, :2] + (boxes[:, None, 2:] - boxes[:, None, :2]) * _IN_A_BOX) * scale
        starts = np.float32(np.vstack([_GRID * size, own.reshape(-1, 2)]))
        flags = cv2.OPTFLOW_USE_INITIAL_FLOW
        ends, found, _ = cv2.calcOpticalFlowPyrLK(
            before, self._before, starts, np.float32(starts + self._drift), flags=flags, **_FLOW
        )
        inside = (np.minimum(starts, ends) > 6) & (np.maximum(starts, ends) < size - 6)
        moves, good = ends - starts, (found[:, 0] > 0) & inside.all(axis=1)
        if good.any():
            self._drift = np.median(moves[good], axis=0)
        moves[~good] = self._drift
        return np.asarray(np.median(moves[len(_GRID) :].reshape(own.shape), axis=1) / scale)
