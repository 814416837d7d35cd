"""The apple crop's speed, its false alarms on real fruit, and its sizes in simulation."""

import math
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import peers
from benchmarks.measuring import Row, frames_a_second, photos, row
from benchmarks.orchard import SITE, fruit_rows
from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.capture import Capture, CaptureInfo
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.pose import look_at
from greenhouse_inspector.crops.apple.crop import Apple
from greenhouse_inspector.crops.apple.fruit import CLASSES, FruitSegmenter
from greenhouse_inspector.sim.orchard_scores import fruit_pairs
from greenhouse_inspector.sim.render import Light, Renderer
from greenhouse_inspector.sim.sensors import expose
from greenhouse_inspector.sim.trees import FIRST_FRUIT, TrueFruit, TrueTree, plant_trees

_CAMERA = Camera(640, 640, 912.0, 912.0, 319.5, 319.5)  # the middle of a D435i's picture
_MOST_HIDDEN = 0.3


def views(seed: int, distance: float) -> Iterator[tuple[Capture, list[TrueTree], dict[int, float]]]:
    """Level views of each tree, with the share of each fruit that is truly hidden."""
    rng = np.random.default_rng(seed)
    for tree, mesh in plant_trees(SITE, seed):
        renderer = Renderer(mesh, Light())
        for turn in (1, -1):
            facing = max(tree.fruit, key=lambda fruit: -turn * fruit.centre[1] + rng.normal(0, 0.2))
            pose = look_at(
                facing.centre + rng.normal(0, 0.1, 3),
                turn * math.pi / 2,
                rng.normal(0, 0.1),
                distance,
            )
            shot, hidden = expose(renderer, pose, rng, _CAMERA), {}
            shown = np.bincount(shot.owners.ravel() & ~1, minlength=2 * FIRST_FRUIT)
            for fruit in (fruit for fruit in tree.fruit if shown[fruit.number] > 200):
                corners = mesh.vertices[mesh.owners & ~1 == fruit.number]
                hidden[fruit.number] = 1 - shown[fruit.number] / _outline_area(
                    (corners - pose[:3, 3]) @ pose[:3, :3]
                )
            yield (
                Capture(shot.color, shot.depth, _CAMERA, info=CaptureInfo().seen_from(pose, SITE)),
                [tree],
                hidden,
            )


def _outline_area(points: object) -> float:
    from scipy.spatial import ConvexHull

    return float(ConvexHull(_CAMERA.project(np.asarray(points))).volume)


def simulated(
    crop: Apple, seed: int, distance: float
) -> tuple[list[tuple[Observation, TrueFruit]], int]:
    pairs, eligible = [], 0
    for capture, trees, hidden in views(seed, distance):
        found = [one for one in crop.observe(capture) if one.label == "apple"]
        pairs += [
            pair
            for pair in fruit_pairs(trees, found)
            if hidden.get(pair[1].number, 1) <= _MOST_HIDDEN
        ]
        eligible += sum(share <= _MOST_HIDDEN for share in hidden.values())
    return pairs, eligible


def run() -> Iterator[Row]:
    crop, tiles = Apple(), photos("apple-orchard/images/val")
    found = [
        [one for one in crop.observe(Capture(color)) if one.label == "apple"] for color in tiles
    ]
    busy = [color for color, apples in zip(tiles, found, strict=True) if len(apples) >= 10]
    yield frames_a_second(
        "512x512 with 10 or more apples", busy, lambda c: crop.observe(Capture(c)), None
    )
    boxed = [(color, crop.marks(color, "boxes")[:10]) for color in busy]
    with TemporaryDirectory() as folder:
        model = peers.available() and peers.untrained(
            "apple", crop.recipes[1], "unet", CLASSES, Path(folder)
        )
        ours, unet = (
            FruitSegmenter(crop.settings.segmenter),
            FruitSegmenter(model) if model else None,
        )
    yield frames_a_second(
        "10 boxes to masks, against the U-Net",
        boxed,
        lambda given: ours(*given),
        (lambda given: unet(*given)) if unet else None,
    )
    judged = [one for apples in found for one in apples if "damaged_share" in one.traits]
    flagged = 100 * np.mean(["damaged" in one.flags for one in judged])
    yield row(f"called damaged, of {len(judged)} healthy orchard apples judged", flagged, "%")
    for distance in (1.0, 1.8):
        results = [simulated(crop, seed, distance) for seed in (910, 911, 912)]
        pairs, how = (
            [pair for some, _ in results for pair in some],
            f"in one view from {distance:g} m",
        )
        sized = sum("diameter" in one.traits for one, _ in pairs)
        yield row(
            f"sized {how}, of those up to 30 % hidden",
            100 * sized / sum(n for _, n in results),
            "%",
        )
        yield from fruit_rows(pairs, how)
