"""The largest inputs that are taken. Past these, a file is refused before it is read."""

from pathlib import Path

from greenhouse_inspector.core.errors import InputError

MAX_MEGAPIXELS = 64
MAX_PICTURE_MEGABYTES = 600  # that many pixels, in four 16-bit channels
MAX_CLOUD_MEGABYTES = 200
MAX_MILLION_POINTS = 20
MAX_TEXT_MEGABYTES = 20  # sheets, notes, settings, and one picture's labels
MAX_JSON_MEGABYTES = 500  # the labels of a whole set


def check_size(path: Path, megabytes: int = MAX_TEXT_MEGABYTES) -> Path:
    if path.stat().st_size > megabytes * 1e6:
        raise InputError(f"larger than the limit of {megabytes} MB")
    return path


def check_pixels(pixels: float) -> None:
    if pixels > MAX_MEGAPIXELS * 1e6:
        raise InputError(f"larger than the limit of {MAX_MEGAPIXELS} megapixels")


def check_points(points: int) -> None:
    if points > MAX_MILLION_POINTS * 1e6:
        raise InputError(f"larger than the limit of {MAX_MILLION_POINTS} million points")
