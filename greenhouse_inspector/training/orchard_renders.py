"""The simulator's orchards as labelled pictures, kept on disk between runs."""

from pathlib import Path

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pictures import write_picture
from greenhouse_inspector.sim.random_orchards import orchard_views
from greenhouse_inspector.sim.trees import FIRST_FRUIT
from greenhouse_inspector.training.examples import Example, Stored, tracked
from greenhouse_inspector.training.sets.labelled import Labelled, Shape

_VIEWS = 4
_LEAST_FRUIT = 70  # pixels


def canopies(work: Path, scenes: int) -> list[Labelled]:
    labelled = []
    for stored in _rendered(work / "orchard-trees", scenes, (432, 768), close=False):
        if not (mask := stored.owners.with_suffix(".classes.png")).is_file():
            owners = stored.load().owners
            write_picture(mask, np.digitize(owners, (1, FIRST_FRUIT)).astype(np.uint8))
        labelled.append(Labelled(stored.color, mask=mask, mask_names={1: "canopy", 2: "fruit"}))
    return labelled


def fruit_views(work: Path, scenes: int) -> list[Stored]:
    return _rendered(work / "orchard-fruit", scenes, (512, 512), close=True)


def fruit_in(owners: Array) -> list[tuple[Shape, Array]]:
    """Each one's box, and a map with 1 on its skin and 2 on its rot."""
    numbers = np.where(owners >= FIRST_FRUIT, owners & ~np.uint16(1), 0)
    shown = np.flatnonzero(np.bincount(numbers.ravel()) >= _LEAST_FRUIT)
    maps = (np.select([owners == n, owners == n + 1], [1, 2]).astype(np.uint8) for n in shown if n)
    return [(Shape("apple", Shape.traced("apple", one > 0).box), one) for one in maps]


def _rendered(folder: Path, scenes: int, size: tuple[int, int], close: bool) -> list[Stored]:
    stored = []
    for seed in tracked(range(scenes), "Rendering"):
        places = [Stored.at(folder, f"{seed:05}-{view}") for view in range(_VIEWS)]
        if not places[-1].owners.is_file():
            for place, view in zip(places, orchard_views(seed, _VIEWS, size, close), strict=True):
                color = cv2.GaussianBlur(view.color[..., ::-1], (3, 3), 0.6)
                place.save(Example(cv2.convertScaleAbs(color, alpha=255), view.owners))
        stored += places
    return stored
