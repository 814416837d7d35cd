"""Speed of the lettuce pipeline against Open3D with SciPy, Ultralytics and PlantCV.

A peer that is not installed leaves its column empty. `make peers` installs them all.
"""

import math
import sys
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

import cv2
import numpy as np

from benchmarks.measuring import DATA, Row, race, row
from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.capture import Capture, CaptureInfo
from greenhouse_inspector.core.observation import Instance, numbered
from greenhouse_inspector.core.pose import look_at
from greenhouse_inspector.core.site import Bench, Site, Sowing
from greenhouse_inspector.crops.lettuce.crop import Lettuce
from greenhouse_inspector.crops.lettuce.indices import colour_indices
from greenhouse_inspector.crops.lettuce.measure import measure_capture
from greenhouse_inspector.crops.lettuce.paper import paper_traits
from greenhouse_inspector.sim.render import Light, Renderer
from greenhouse_inspector.sim.scene import build_scene
from greenhouse_inspector.sim.sensors import COLOR_CAMERA, expose
from greenhouse_inspector.training.lettuce_scores import LETTUCE, average_precision
from greenhouse_inspector.training.picture_scores import LOWEST_SCORE
from greenhouse_inspector.training.sets.reading import read_set
from greenhouse_inspector.vision import clouds
from greenhouse_inspector.vision.yolo import letterbox, trimmed

RAFTS = DATA / "lettuce-rafts"


def scene(
    rows: int, columns: int, width: float, spacing: float, zoom: float = 1, elevation: float = 40
) -> Capture:
    """Green plants at 1 m, inside the depth window and colour rule that the paper's steps need."""
    bench = Bench(
        name="A", height=1, centre=(0, 0), length=columns * spacing, rows=rows, spacing=spacing
    )
    site = Site(
        benches=(bench,), simulation=Sowing(plant_width=(width, width), empty_share=0, red_share=0)
    )
    pose = look_at(np.array([0, 0, 1 + 0.28 * width]), math.pi / 2, math.radians(elevation), 1)
    camera = Camera(1280, 800, zoom * COLOR_CAMERA.fx, zoom * COLOR_CAMERA.fy, 640, 400)
    shot = expose(
        Renderer(build_scene(site, 4242).mesh, Light()), pose, np.random.default_rng(0), camera
    )
    return Capture(shot.color, shot.depth, camera, info=CaptureInfo(id="x").seen_from(pose, site))


def run() -> Iterator[Row]:
    crop, reference = Lettuce(), _peer("benchmarks.reference")
    predict = _ultralytics(crop) if _peer("greenhouse_inspector.training.export") else None
    captures = {
        "1 small plant": scene(1, 1, 0.08, 0.4),
        "1 head": scene(1, 1, 0.26, 0.4),
        "1 head filling the frame": scene(1, 1, 0.26, 0.4, zoom=4),
        "10 plants": scene(2, 5, 0.22, 0.24),
        "40 plants": scene(5, 8, 0.19, 0.2, elevation=85),
    }
    for name, capture in captures.items():
        found = crop.segmenter(capture.color, crop.settings.min_score)
        masks = [numbered([instance], capture.color.shape) > 0 for instance in found]
        ours = partial(measure_capture, capture, found, crop.settings, {})
        yield race(
            f"mask to traits, {name}",
            ours,
            reference and partial(_peer_traits, reference, capture, masks),
        )
        if name == "1 head":
            peer = reference and partial(_peer_traits, reference, capture, masks)
            yield race(
                f"mask to traits, paper preset, {name}",
                partial(paper_traits, capture, found[0]),
                peer,
            )
            yield race("weight model, 1 plant", partial(crop.weight_model.weigh, ours()), None)
            yield from _plantcv(capture.color, found[0], masks[0])
        yield race(
            f"frame to masks, {name}",
            partial(crop.segmenter, capture.color, 0.4),
            predict and partial(predict, capture.color, 0.4),
        )
        if name == "10 plants":
            both = (
                partial(_both_peers, reference, predict, capture) if reference and predict else None
            )
            yield race(f"whole capture, {name}", partial(crop.observe, capture), both)
    if predict and RAFTS.is_dir():
        yield from _same_accuracy(crop, predict)


def _peer(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        print(f"A peer is left out: {error}", file=sys.stderr)
        return None


def _peer_traits(reference: ModuleType, capture: Capture, masks: Any) -> None:
    for mask in masks:
        reference.reference_traits(capture.color, capture.depth, capture.camera, mask)


def _both_peers(reference: ModuleType, predict: Any, capture: Capture) -> None:
    _peer_traits(reference, capture, _masks(predict(capture.color, 0.4, True)))


def _ultralytics(crop: Lettuce) -> Any:
    """`predict` on the shipped weights, at the size that our network gets."""
    from ultralytics import YOLO

    from greenhouse_inspector.training.export import network_from_onnx

    model = YOLO("yolov8n-seg.yaml")
    model.model = network_from_onnx(crop.settings.segmenter)

    def predict(color: Array, min_score: float, full_size: bool = False) -> Any:
        size = list(letterbox(color)[0].shape[1:3])
        return model.predict(
            color, imgsz=size, conf=min_score, iou=0.6, retina_masks=full_size, verbose=False
        )[0]

    return predict


def _same_accuracy(crop: Lettuce, predict: Any) -> Iterator[Row]:
    def theirs(color: Array) -> list[Instance]:
        result = predict(color, LOWEST_SCORE, True)
        found = (
            trimmed("lettuce", score, 0, 0, mask)
            for score, mask in zip(result.boxes.conf.tolist(), _masks(result), strict=True)
        )
        return [instance for instance in found if instance]

    pictures = read_set(RAFTS, LETTUCE).held_out
    ours, peer = (
        average_precision(pictures, find)
        for find in (lambda color: crop.segmenter(color, LOWEST_SCORE), theirs)
    )
    for metric in ("map50", "map50_95"):
        yield row(
            f"frame to masks, {metric} on the held-out rafts",
            ours[metric],
            "mAP",
            peer[metric],
            more_is_better=True,
        )


def _masks(result: Any) -> list[Array]:
    return list(result.masks.data.numpy() > 0) if result.masks else []


def _plantcv(color: Array, instance: Instance, mask: Array) -> Iterator[Row]:
    if not (peer := _peer("plantcv.plantcv")):
        return

    def ours() -> dict[str, float]:
        rows, columns = np.nonzero(instance.mask)
        hull = clouds.polygon_area(clouds.outline(np.stack([columns, rows], axis=1)))
        exg = colour_indices(color[instance.window][rows, columns])["exg"]
        return {
            "width": instance.mask.shape[1],
            "height": instance.mask.shape[0],
            "convex_hull_area": hull,
            "exg": exg,
        }

    def theirs() -> dict[str, float]:
        labels = mask.astype(np.uint8) * 255
        peer.analyze.size(color, labels)
        sizes = {
            name: found["value"] for name, found in peer.outputs.observations["default_1"].items()
        }
        return sizes | {"exg": cv2.mean(peer.spectral_index.egi(color).array_data, labels)[0]}

    yield race("2-D traits against PlantCV", ours, theirs)
    expected = theirs()
    for name, value in ours().items():
        yield row(
            f"2-D {name} against PlantCV", value, "value", expected[name], more_is_better=True
        )
