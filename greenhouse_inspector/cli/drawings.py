"""The pictures that `analyze` writes: masks, overlays and annotated videos."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2

from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.observation import Observation, numbered
from greenhouse_inspector.core.pictures import write_picture
from greenhouse_inspector.core.recordings import frame_rate
from greenhouse_inspector.vision.overlay import caption, draw_overlay


def write_overlay(capture: Capture, found: list[Observation], folder: Path) -> None:
    picture = draw_overlay(capture, found)
    write_picture(folder / f"{_name(capture.source, capture)}.jpg", picture)


def with_mask(capture: Capture, found: list[Observation], folder: Path) -> list[Observation]:
    mask = folder / f"{_name(capture.source, capture)}.png"
    write_picture(mask, numbered([one.instance for one in found], capture.color.shape))
    return [
        replace(one, mask=str(mask), mask_id=i) if one.instance else one
        for i, one in enumerate(found, 1)
    ]


class Film:
    """A video for each recording, with track numbers and a running count."""

    def __init__(self, folder: Path | None) -> None:
        self._folder, self._recording = folder, ""
        self._writer: Any = None
        self._labels: dict[int, str] = {}

    def __enter__(self) -> "Film":
        return self

    def __exit__(self, *_: object) -> None:
        if self._writer:
            self._writer.release()

    def add(self, capture: Capture, shown: list[Observation]) -> None:
        if not self._folder:
            return
        picture = draw_overlay(capture, shown)
        if (recording := str(capture.info.recording)) != self._recording:
            self.__exit__()
            path = self._folder / f"{_name(recording, capture)}.mp4"
            form = (
                cv2.VideoWriter.fourcc(*"mp4v"),
                frame_rate(Path(recording)),
                picture.shape[1::-1],
            )
            self._writer = cv2.VideoWriter(str(path.resolve()), *form)
            self._recording, self._labels = recording, {}
            if not self._writer.isOpened():
                raise InputError(f"{path}: the video cannot be written")
        self._labels |= {one.track: one.label for one in shown if one.track}
        totals = sorted(Counter(self._labels.values()).items())
        caption(picture, "   ".join(f"{label} {number}" for label, number in totals), (12, 30), 0.8)
        self._writer.write(picture)


def _name(source: str, capture: Capture) -> str:
    # The id keeps apart two pictures of one name.
    stem = re.sub(r"[^\w-]+", "-", Path(source).name)[:60]
    return stem if stem == capture.info.id else f"{stem}-{capture.info.id}"
