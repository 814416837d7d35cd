"""The strawberry crop's speed, and its counts on pans across labelled photos."""

from collections.abc import Iterator, Sequence
from itertools import islice

import cv2
import numpy as np

from benchmarks.detectors import against_yolo
from benchmarks.measuring import DATA, Row, frames_a_second, photos, row
from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture, CaptureInfo
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.pictures import read_picture
from greenhouse_inspector.core.recordings import video_frames
from greenhouse_inspector.core.runs import Runs
from greenhouse_inspector.crops.strawberry.crop import Strawberry
from greenhouse_inspector.training.sets.reading import read_set
from greenhouse_inspector.vision.yolo import fitting_scale

_PHOTOS_A_PAN = 6
_SPEED = 36  # pixels a frame


def pan(colors: Sequence[Array], seed: int) -> Iterator[Array]:
    """A shaky 640x480 camera passing photos that are laid side by side."""
    rng, grey = np.random.default_rng(seed), (114, 114, 114)
    level = [np.rot90(color) if len(color) > 480 else color for color in colors]
    level = [
        c if len(c) <= 480 else cv2.resize(c, None, fx=480 / len(c), fy=480 / len(c)) for c in level
    ]
    strip = np.hstack(
        [
            cv2.copyMakeBorder(np.ascontiguousarray(c), 0, 480 - len(c), 4, 4, 0, value=grey)
            for c in level
        ]
    )
    for left in np.arange(-400, strip.shape[1] - 240, _SPEED):
        shift = np.c_[np.eye(2), rng.normal(0, 2, 2) - (left, 0)]
        yield cv2.warpAffine(strip, shift, (640, 480), borderValue=grey)


def counted(crop: Strawberry, frames: Iterator[Array]) -> list[Observation]:
    runs, records = Runs(crop), []
    for number, color in enumerate(frames):
        frame = Capture(color, info=CaptureInfo(id=str(number), recording="pan"))
        records += runs.add(frame, crop.observe(frame)).settled
    return records + runs.finish()


def run() -> Iterator[Row]:
    crop, pixels = Strawberry(), Strawberry.recipes[0].pixels
    usual = [c for c in photos("strawberry-ripeness/images/val") if c.shape == (480, 640, 3)][:12]
    video = list(islice(video_frames(DATA / "strawberry-video/row.mp4"), 380, 410))
    groups = {"640x480": usual, "1280x720, 30 berries": [frame.color for frame in video[::3]]}
    yield from against_yolo(
        crop, {n: (g, fitting_scale(g[0].shape, pixels)) for n, g in groups.items()}
    )
    runs = Runs(crop)
    yield frames_a_second(
        "the same video, with tracking", video, lambda f: runs.add(f, crop.observe(f)), None
    )

    held_out = read_set(DATA / "strawberry-ripeness", crop.recipes[0]).held_out
    pans = [
        held_out[start : start + _PHOTOS_A_PAN] for start in range(0, len(held_out), _PHOTOS_A_PAN)
    ]
    labelled = np.array([sum(len(one.shapes) for one in group) for group in pans])
    ours = np.array(
        [
            len(counted(crop, pan([read_picture(one.picture) for one in group], seed)))
            for seed, group in enumerate(pans)
        ]
    )
    yield row(
        f"count of {labelled.sum()} berries on {len(pans)} pans, off by",
        100 * (ours.sum() / labelled.sum() - 1),
        "%",
    )
    yield row(
        "count of one pan, off by on average", 100 * np.mean(np.abs(ours / labelled - 1)), "%"
    )
