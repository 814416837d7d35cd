"""ROS image messages as arrays, live or from a bag. Only their fields are used."""

from typing import Any

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.capture import ALIGNMENT_ADVICE, Capture, CaptureInfo
from greenhouse_inspector.core.depth import to_metres
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.limits import check_pixels
from greenhouse_inspector.core.pictures import decode_picture

# Element type, channels, and the conversion to BGR.
_ENCODINGS: dict[str, tuple[str, int, int | None]] = {
    "bgr8": ("u1", 3, None),
    "rgb8": ("u1", 3, cv2.COLOR_RGB2BGR),
    "bgra8": ("u1", 4, cv2.COLOR_BGRA2BGR),
    "rgba8": ("u1", 4, cv2.COLOR_RGBA2BGR),
    "mono8": ("u1", 1, None),
    "mono16": ("u2", 1, None),
    "16UC1": ("u2", 1, None),
    "32FC1": ("f4", 1, None),
}


def seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def pixels(image: Any) -> Array:
    data = np.frombuffer(image.data, np.uint8)
    if hasattr(image, "format"):
        # compressedDepth puts a 12-byte header before its PNG.
        if "compressedDepth" in image.format and not image.format.startswith("16UC1"):
            raise InputError(f"'{image.format}' is lossy; record 16UC1 or raw depth")
        content = data[12 * ("compressedDepth" in image.format) :].tobytes()
        with blaming(f"a '{image.format}' image"):
            return decode_picture(content, cv2.IMREAD_UNCHANGED)
    check_pixels(image.width * image.height)
    if image.encoding not in _ENCODINGS:
        raise InputError(f"encoding '{image.encoding}' is not one of {', '.join(_ENCODINGS)}")
    element, channels, conversion = _ENCODINGS[image.encoding]
    kind = np.dtype((">" if image.is_bigendian else "<") + element)
    row = image.width * channels * kind.itemsize
    if not 0 < row <= image.step or not 0 < len(data) == image.step * image.height:
        raise InputError(f"{len(data)} bytes do not make a {image.width}x{image.height} image")
    array = (
        data.reshape(image.height, image.step)[:, :row]
        .copy()
        .view(kind)
        .astype(element, copy=False)
    )
    array = array.reshape(image.height, image.width, channels) if channels > 1 else array
    return array if conversion is None else cv2.cvtColor(array, conversion)


def camera_of(info: Any) -> Camera:
    k, d = [float(value) for value in info.k], [float(value) for value in info.d]
    return Camera.from_ros(info.width, info.height, k, info.distortion_model, d)


def capture_of(
    color: Any, depth: Any | None, camera_info: Any | None, info: CaptureInfo
) -> Capture:
    if depth is not None and depth.header.frame_id != color.header.frame_id:
        raise InputError(
            f"depth is in frame '{depth.header.frame_id}' and colour in "
            f"'{color.header.frame_id}'; {ALIGNMENT_ADVICE}"
        )
    picture = pixels(color)
    if picture.shape[2:] != (3,) or picture.dtype != np.uint8:
        raise InputError("the colour image must have three 8-bit channels")
    return Capture(
        color=picture,
        depth=None if depth is None else to_metres(pixels(depth)),
        camera=None if camera_info is None else camera_of(camera_info),
        info=info,
    )
