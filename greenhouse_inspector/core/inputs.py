"""Finds and reads whatever a user points at."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from greenhouse_inspector.core.capture import Capture, CaptureInfo, Frame, with_id
from greenhouse_inspector.core.capture_files import is_capture, read_capture
from greenhouse_inspector.core.cloud_files import CLOUD_SUFFIXES, read_cloud
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.pictures import PICTURE_SUFFIXES, read_picture
from greenhouse_inspector.core.recordings import (
    BAG_SUFFIXES,
    VIDEO_SUFFIXES,
    bag_frames,
    video_frames,
)
from greenhouse_inspector.core.workspace import OUTPUT_MARKER

_PHONE_SUFFIXES = (".heic", ".heif")  # listed, so that they are not passed over in silence
_SUFFIXES = _PHONE_SUFFIXES + PICTURE_SUFFIXES + CLOUD_SUFFIXES + VIDEO_SUFFIXES + BAG_SUFFIXES


def find_inputs(paths: Iterable[Path]) -> list[Path]:
    """A path with no input under it is listed itself, so that reading it reports why."""
    return list(dict.fromkeys(found for path in paths for found in list(_under(path)) or [path]))


def is_recording(path: Path) -> bool:
    return (
        path.suffix.lower() in VIDEO_SUFFIXES + BAG_SUFFIXES or (path / "metadata.yaml").is_file()
    )


def read_frames(path: Path, cloud_elevation_deg: float = 90.0) -> Iterator[Frame]:
    suffix = path.suffix.lower()
    with blaming(path):
        path.stat()
        if is_recording(path):
            yield from video_frames(path) if suffix in VIDEO_SUFFIXES else bag_frames(path)
        elif path.is_dir() and is_capture(path):
            yield read_capture(path)
        elif path.is_file() and suffix in CLOUD_SUFFIXES:
            yield read_cloud(path, cloud_elevation_deg)
        elif path.is_file() and suffix in PICTURE_SUFFIXES:
            color = read_picture(path)
            yield Capture(color, info=with_id(CaptureInfo(), color), source=str(path))
        elif suffix in _PHONE_SUFFIXES:
            raise InputError("HEIC photos cannot be read; export them as JPEG")
        else:
            raise InputError("no capture, photo, point cloud, video or bag here")


def _under(path: Path, parents: frozenset[Path] = frozenset()) -> Iterator[Path]:
    try:
        if not path.is_dir():
            yield from [path] if path.suffix.lower() in _SUFFIXES else []
        elif is_recording(path) or is_capture(path):
            yield path
        elif path.resolve() not in parents and not (path / OUTPUT_MARKER).exists():
            for child in sorted(path.iterdir()):
                if not child.name.startswith("."):
                    yield from _under(child, parents | {path.resolve()})
    except OSError:
        yield path
