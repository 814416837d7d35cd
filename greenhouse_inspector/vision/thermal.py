"""Temperatures of things that the colour camera found."""

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.observation import Instance
from greenhouse_inspector.core.pose import apply

_SAMPLES = 300


class Thermometer:
    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self._info = capture.info.thermal
        self._camera = self._info.camera.camera() if self._info.camera else None
        self._from_color = np.linalg.inv(self._info.pose.matrix()) if self._info.pose else np.eye(4)

    def celsius(self, instance: Instance) -> float | str:
        """The median over the inside of the mask, or the flag that says why there is none."""
        found = self.at(*_inside(instance))
        if isinstance(found, str):
            return found
        seen = found[np.isfinite(found)]
        return float(np.median(seen)) if 2 * len(seen) > len(found) else "outside_thermal_view"

    def at(self, rows: Array, columns: Array) -> Array | str:
        """Under these colour pixels; NaN where the imager, or the depth, has nothing."""
        capture, counts = self._capture, self._capture.thermal
        if counts is None:
            return "no_thermal"
        if counts.ndim != 2 or counts.dtype != np.uint16:
            return "thermal_not_radiometric"
        if self._camera is None:
            if counts.shape != capture.color.shape[:2]:
                return "thermal_not_registered"
        elif (
            capture.depth is None
            or capture.camera is None
            or counts.shape != (self._camera.height, self._camera.width)
        ):
            return "thermal_not_registered"
        else:
            depth = capture.depth[rows, columns]
            points = capture.camera.backproject(columns, rows, np.where(depth > 0, depth, 1))
            pixels = np.rint(self._camera.project(apply(self._from_color, points))).astype(int)
            columns, rows = np.where(depth > 0, pixels.T, -1)
        seen = (columns >= 0) & (columns < counts.shape[1]) & (rows >= 0) & (rows < counts.shape[0])
        kelvin = counts[rows * seen, columns * seen] * self._info.kelvin_per_count
        return np.where(seen, kelvin + self._info.kelvin_offset - 273.15, np.nan)


def _inside(instance: Instance) -> tuple[Array, Array]:
    """Pixels away from the edge, where the thermal picture blurs leaf and bench together."""
    step = max(1, round((instance.mask.size / _SAMPLES / 4) ** 0.5))
    padded = cv2.copyMakeBorder(
        np.uint8(instance.mask[::step, ::step]), 1, 1, 1, 1, cv2.BORDER_CONSTANT
    )
    inward = cv2.distanceTransform(padded, cv2.DIST_L1, 3)[1:-1, 1:-1]
    rows, columns = np.nonzero(inward > 0.35 * inward.max())
    return rows * step + instance.box[1], columns * step + instance.box[0]
