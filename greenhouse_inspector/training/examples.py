"""Real and rendered pictures with a plant number in each pixel, kept on disk between runs."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
import numpy as np
from rich.console import Console
from rich.progress import track

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pictures import read_picture, write_picture
from greenhouse_inspector.sim.random_scenes import patrol_views, random_views
from greenhouse_inspector.training.sets.labelled import Labelled

_RENDER_SIZE = (560, 420)
_PATROL_SIZE = (512, 256)
_VIEWS_A_SCENE = 4
_LONGEST_PHOTO_SIDE = 1600

Item = TypeVar("Item")


def tracked(items: Sequence[Item], doing: str) -> Iterable[Item]:
    return track(items, doing, console=Console(stderr=True)) if items else items


class Example(NamedTuple):
    color: Array
    owners: Array


class Stored(NamedTuple):
    color: Path
    owners: Path

    @classmethod
    def at(cls, folder: Path, name: str) -> "Stored":
        folder.mkdir(parents=True, exist_ok=True)
        return cls(folder / f"{name}.jpg", folder / f"{name}.png")

    def save(self, example: Example) -> None:
        write_picture(self.color, example.color)
        # The owners appear last and whole, so that an interrupted run redoes this example.
        partial = self.owners.with_suffix(".part.png")
        write_picture(partial, example.owners.astype(np.uint16))
        partial.replace(self.owners)

    def load(self) -> Example:
        return Example(read_picture(self.color), read_picture(self.owners, cv2.IMREAD_UNCHANGED))


def rendered(folder: Path, scenes: int) -> list[Stored]:
    """`scenes` random beds, and half as many again as a patrol sees them."""
    jobs = [(f"{seed:05}", seed, random_views, _RENDER_SIZE) for seed in range(scenes)]
    jobs += [(f"patrol-{seed:05}", seed, patrol_views, _PATROL_SIZE) for seed in range(scenes // 2)]
    stored = []
    for name, seed, render, size in tracked(jobs, "Rendering"):
        places = [Stored.at(folder, f"{name}-{view}") for view in range(_VIEWS_A_SCENE)]
        if not places[-1].owners.is_file():
            for place, view in zip(places, render(seed, len(places), size), strict=True):
                place.save(
                    Example(cv2.convertScaleAbs(view.color[..., ::-1], alpha=255), view.owners)
                )
        stored += places
    return stored


def photographed(folder: Path, pictures: Sequence[Labelled]) -> list[Stored]:
    stored = []
    for labelled in tracked(pictures, "Reading labels"):
        shapes = b"".join(
            part.tobytes() for one in labelled.things() for part in (one.box, *one.rings)
        )
        place = Stored.at(
            folder, hashlib.sha256(labelled.picture.read_bytes() + shapes).hexdigest()[:16]
        )
        if not place.owners.is_file():
            place.save(_painted(labelled))
        stored.append(place)
    return stored


def _painted(labelled: Labelled) -> Example:
    color = read_picture(labelled.picture)
    if (shrink := _LONGEST_PHOTO_SIDE / max(color.shape)) < 1:
        color = cv2.resize(color, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    plants = [one for one in labelled.things() if one.label == "lettuce"]
    masks = [one.mask(color.shape) for one in plants if one.rings]
    if boxes := [one.box for one in plants if not one.rings]:
        from greenhouse_inspector.training.box_masks import masks_from_boxes

        masks += masks_from_boxes(color, boxes)
    owners = np.zeros(color.shape[:2], np.uint16)
    for number, mask in enumerate(masks, 1):
        owners[mask] = number
    return Example(color, owners)
