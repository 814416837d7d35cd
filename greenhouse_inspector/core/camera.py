"""Pinhole intrinsics with lens distortion, and ROS's calibration file."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from pydantic import BaseModel

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.settings import read_yaml, write_yaml

_OPENCV_MODELS = ("plumb_bob", "rational_polynomial")


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        finite = np.isfinite([self.fx, self.fy, self.cx, self.cy, *self.distortion]).all()
        if not finite or min(self.fx, self.fy, self.width, self.height) <= 0:
            raise InputError("the intrinsics are zero or not finite; calibrate the camera")
        if max(abs(self.cx / self.width - 0.5), abs(self.cy / self.height - 0.5)) > 0.2:
            raise InputError(
                f"the principal point ({self.cx:g}, {self.cy:g}) is far from the middle of a "
                f"{self.width}x{self.height} picture; the intrinsics are for another size"
            )
        if len(self.distortion) not in (0, 4, 5, 8, 12, 14):
            raise InputError(f"{len(self.distortion)} distortion coefficients; expected 5 or 8")

    @classmethod
    def from_ros(
        cls, width: int, height: int, k: list[float], model: str, d: list[float]
    ) -> "Camera":
        if len(k) != 9:
            raise InputError(f"the camera matrix has {len(k)} numbers; expected 9")
        if any(d) and model not in _OPENCV_MODELS:
            raise InputError(f"distortion model '{model}' is not one of {_OPENCV_MODELS}")
        return cls(width, height, k[0], k[4], k[2], k[5], tuple(d) if any(d) else ())

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    @property
    def distortion_model(self) -> str:
        return _OPENCV_MODELS[len(self.distortion) > 5]

    def scaled(self, factor: float) -> "Camera":
        return Camera(
            round(self.width * factor),
            round(self.height * factor),
            self.fx * factor,
            self.fy * factor,
            (self.cx + 0.5) * factor - 0.5,
            (self.cy + 0.5) * factor - 0.5,
            self.distortion,
        )

    def backproject(self, columns: Array, rows: Array, depth: Array | float) -> Array:
        """Pixels and their depths to (n, 3) float32 points in the optical frame."""
        points = np.empty((len(columns), 3), np.float32, order="F")
        if self.distortion and len(columns):
            pixels = np.stack([columns, rows], axis=1).astype(np.float32)[:, None]
            x, y = cv2.undistortPoints(pixels, self.matrix, np.array(self.distortion))[:, 0].T
        else:
            x, y = (columns - self.cx) / self.fx, (rows - self.cy) / self.fy
        points[:, 0], points[:, 1], points[:, 2] = x * depth, y * depth, depth
        return points

    def project(self, points: Array) -> Array:
        """(n, 3) points in the optical frame to (n, 2) pixels."""
        pixels: Array
        if self.distortion and len(points):
            still = np.zeros(3)
            lens = np.array(self.distortion)
            pixels = cv2.projectPoints(points.astype(float), still, still, self.matrix, lens)[0]
        else:
            pixels = points[:, :2] / points[:, 2:] * (self.fx, self.fy) + (self.cx, self.cy)
        return pixels.reshape(-1, 2)


class _Matrix(BaseModel):
    rows: int = 1
    cols: int = 0
    data: list[float] = []


class CalibrationFile(BaseModel):
    image_width: int
    image_height: int
    camera_matrix: _Matrix
    distortion_model: str = "plumb_bob"
    distortion_coefficients: _Matrix = _Matrix()

    @classmethod
    def of(cls, camera: Camera) -> "CalibrationFile":
        distortion = list(camera.distortion) or [0.0] * 5
        return cls(
            image_width=camera.width,
            image_height=camera.height,
            camera_matrix=_Matrix(rows=3, cols=3, data=camera.matrix.ravel().tolist()),
            distortion_model=camera.distortion_model,
            distortion_coefficients=_Matrix(cols=len(distortion), data=distortion),
        )

    def camera(self) -> Camera:
        return Camera.from_ros(
            self.image_width,
            self.image_height,
            self.camera_matrix.data,
            self.distortion_model,
            self.distortion_coefficients.data,
        )


def read_camera(path: Path) -> Camera:
    with blaming(path):
        return read_yaml(CalibrationFile, path).camera()


def write_camera(camera: Camera, path: Path) -> None:
    write_yaml(CalibrationFile.of(camera), path)
