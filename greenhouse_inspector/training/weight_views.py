"""Many views of each weighed plant, as features."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.crops.lettuce.features import weight_features
from greenhouse_inspector.crops.lettuce.head import Head
from greenhouse_inspector.crops.lettuce.weight import Features
from greenhouse_inspector.sim.mesh import Mesh
from greenhouse_inspector.sim.plants import grow, typical_height
from greenhouse_inspector.sim.random_scenes import random_variety
from greenhouse_inspector.training.staged_views import (
    WHITE,
    sampled,
    seen_alone,
    seen_packed,
    thinned,
)
from greenhouse_inspector.vision.clouds import longest_chord, outline

# A little wider than the range that the model is then allowed to serve.
_ELEVATIONS = 30.0, 90.0
_DISTANCES = 0.62, 1.42
STAGED_RANGE = {"elevation": (33.0, 90.0), "distance": (0.65, 1.35)}
_BENCH = 24


@dataclass(frozen=True)
class View:
    plant: int
    features: Features


def features_of(head: Head, white: Array | None = WHITE) -> Features:
    return weight_features(head, longest_chord(outline(head.points[:, :2])) + head.fringe, white)


def staged_views(meshes: dict[int, Mesh], seed: int, alone: int, packed: int) -> Iterator[View]:
    """Each plant standing alone and among others, at random slants, distances and densities."""
    rng = np.random.default_rng(seed)

    def view(plant: int, head: Head) -> View:
        sparse = rng.random() < 0.25
        return View(
            plant, features_of(thinned(head, int(rng.integers(400, 1500)), rng) if sparse else head)
        )

    for plant, mesh in meshes.items():
        for head in seen_alone(mesh, [_viewpoint(rng) for _ in range(alone)], rng):
            yield from [view(plant, head)] if head else []
        if head := sampled(mesh, int(rng.choice([700, 20_000])), rng):
            yield View(plant, features_of(head))
    for turn in range(packed):
        spacing = 0.2 if turn % 2 == 0 else rng.uniform(0.18, 0.3)
        for plants in benches_by_size(meshes, rng, mixing=0.15 + 0.15 * (turn % 3)):
            heads = seen_packed([meshes[plant] for plant in plants], *_viewpoint(rng), rng, spacing)
            yield from (view(plants[index], head) for index, head in heads.items())


def benches_by_size(
    meshes: dict[int, Mesh], rng: np.random.Generator, mixing: float
) -> list[list[int]]:
    """Plants of about one age share a bench. `mixing` blurs the order by that share of width."""
    order = sorted(
        meshes, key=lambda plant: np.ptp(meshes[plant].vertices[:, 0]) * rng.lognormal(0, mixing)
    )
    return [
        rng.permutation(bench).tolist() for bench in np.array_split(order, -(-len(order) // _BENCH))
    ]


def rendered_plants(
    count: int, seed: int, widths: tuple[float, float] = (0.1, 0.33)
) -> dict[int, Mesh]:
    rng = np.random.default_rng(seed)
    plants = {}
    for plant in range(count):
        width = rng.uniform(*widths)
        plants[plant] = grow(
            random_variety(rng, usual_share=0.4), width, typical_height(width, rng), rng, 20, 1
        )
    return plants


def from_above(meshes: dict[int, Mesh], seed: int) -> Iterator[View]:
    rng = np.random.default_rng(seed)
    for plant, mesh in meshes.items():
        yield from (
            View(plant, features_of(head))
            for head in seen_alone(mesh, [(90, 0.9)] * 2, rng)
            if head
        )


def _viewpoint(rng: np.random.Generator) -> tuple[float, float]:
    low, high = _ELEVATIONS
    return low + (high - low) * rng.random() ** 1.7, rng.uniform(*_DISTANCES)
