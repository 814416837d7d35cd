"""A crop with a detector against Ultralytics, picture in to observations out."""

from collections.abc import Iterator, Mapping
from functools import partial

from benchmarks import peers
from benchmarks.measuring import Row, frames_a_second
from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.crop import Crop
from greenhouse_inspector.vision.yolo import padded, scaled


def against_yolo(crop: Crop, pictures: Mapping[str, tuple[list[Array], float]]) -> Iterator[Row]:
    """Each group of pictures comes with the finest scale that the crop sees it at."""
    predict = peers.yolov8n(2) if peers.available() else None
    for name, (colors, scale) in pictures.items():
        size = padded(scaled(colors[0], scale)[0]).shape[1:3]
        peer = predict and partial(predict, size=size)  # type: ignore[call-arg]
        yield frames_a_second(name, colors, lambda color: crop.observe(Capture(color)), peer)
