"""A capture as a folder."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.camera import read_camera, write_camera
from greenhouse_inspector.core.capture import Capture, CaptureInfo, with_id
from greenhouse_inspector.core.depth import to_metres, to_millimetres
from greenhouse_inspector.core.durable import whole_folder
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.limits import check_pixels
from greenhouse_inspector.core.pictures import read_picture, write_picture
from greenhouse_inspector.core.settings import read_json, validate

_COLOR = ("color.png", "color.jpg", "color.jpeg")
_DEPTH = ("depth.png", "depth.tiff", "depth.tif", "depth.npy")


def is_capture(folder: Path) -> bool:
    return any(path.name.lower() in (*_COLOR, *_DEPTH) for path in folder.iterdir())


def read_capture(folder: Path) -> Capture:
    with blaming(folder), ThreadPoolExecutor(1) as pool:
        files = {path.name.lower(): path for path in folder.iterdir()}

        def find(*names: str) -> Path | None:
            return next((files[name] for name in names if name in files), None)

        if not (color_file := find(*_COLOR)):
            raise InputError("no color.png or color.jpg beside the depth")
        reading = pool.submit(_read_depth, path) if (path := find(*_DEPTH)) else None
        # Depth and intrinsics describe the sensor's pixels, whichever way it was held.
        color = read_picture(color_file, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
        depth = reading.result() if reading else None
        info = read_info(path) if (path := find("capture.json")) else CaptureInfo()
        return Capture(
            color=color,
            depth=depth,
            camera=read_camera(path) if (path := find("camera.yaml", "camera.yml")) else None,
            thermal=read_picture(path, cv2.IMREAD_UNCHANGED)
            if (path := find("thermal.png"))
            else None,
            info=with_id(info, color, depth),
            source=str(folder),
        )


def detail_of(capture: Capture) -> Array | None:
    """The high-resolution picture, which is slow to read and which few crops want."""
    path = Path(capture.source, "detail.jpg")
    return (
        read_picture(path)
        if capture.detail is None and capture.source and path.is_file()
        else capture.detail
    )


def write_capture(capture: Capture, folder: Path) -> None:
    pictures = {
        "color.png": capture.color,
        "thermal.png": capture.thermal,
        "detail.jpg": capture.detail,
    }
    with whole_folder(folder) as partial, ThreadPoolExecutor() as pool:
        if capture.depth is not None:
            millimetres = to_millimetres(capture.depth)
            if np.array_equal(to_metres(millimetres), capture.depth):
                pictures["depth.png"] = millimetres
            else:
                np.save(partial / "depth.npy", capture.depth)
        given = {partial / name: one for name, one in pictures.items() if one is not None}
        list(pool.map(write_picture, given, given.values()))
        if capture.camera:
            write_camera(capture.camera, partial / "camera.yaml")
        text = capture.info.model_dump_json(indent=1, exclude_none=True)
        (partial / "capture.json").write_text(text, encoding="utf-8")


def _read_depth(path: Path) -> Array:
    with blaming(path, ValueError, EOFError):
        if path.suffix.lower() == ".npy":
            check_pixels((mapped := np.load(path, mmap_mode="r")).size)
            return to_metres(mapped)
        return to_metres(read_picture(path, cv2.IMREAD_UNCHANGED))


def read_info(path: Path) -> CaptureInfo:
    with blaming(path):
        return validate(CaptureInfo, read_json(path))
