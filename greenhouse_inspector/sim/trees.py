"""Apple trees of known size, bearing fruit of known size and shape."""

import math
from dataclasses import dataclass

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pose import apply, from_xyz_rpy
from greenhouse_inspector.core.site import Site, Slot, Sowing
from greenhouse_inspector.sim.mesh import Mesh, join, sheets

MAX_TREES = 200
FIRST_FRUIT = 1000  # owners below this are trees. A fruit's skin is even, and its rot the next.
TRUNK_HEIGHT, TRUNK_WIDTH = 0.5, 0.1
_CELSIUS = 21.0
_LEAVES_A_CUBIC_METRE = 1100
_VOLUME_CELL = 0.2
_BARK = np.array([0.3, 0.24, 0.18])

Rng = np.random.Generator


@dataclass(frozen=True)
class TrueFruit:
    number: int
    centre: Array
    diameter: float
    shape_index: float
    damaged: bool


@dataclass(frozen=True)
class TrueTree:
    slot: str
    number: int
    height: float
    width: float  # along the row
    volume: float  # between its foremost and hindmost leaves
    fruit: tuple[TrueFruit, ...]


def plant_trees(site: Site, seed: int) -> list[tuple[TrueTree, Mesh]]:
    grown: list[tuple[TrueTree, Mesh]] = []
    first_fruit = FIRST_FRUIT
    slots = [slot for slot in site.slots.values() if slot.bench.tree_width]
    for index, slot in enumerate(slots):
        rng = np.random.default_rng([seed, 3, index])
        if rng.random() >= site.simulation.empty_share:
            grown.append(_tree(site.simulation, slot, len(grown) + 1, first_fruit, rng))
            first_fruit += 2 * len(grown[-1][0].fruit)
    return grown


def _tree(
    sowing: Sowing, slot: Slot, number: int, first_fruit: int, rng: Rng
) -> tuple[TrueTree, Mesh]:
    size = rng.uniform(*sowing.tree_size)
    width = size * rng.uniform(0.35, 0.42)
    thickness = min(width * rng.uniform(0.75, 1), slot.bench.width)
    extent = np.array([width / 2, thickness / 2, size - width - TRUNK_HEIGHT])
    shoots = round(_LEAVES_A_CUBIC_METRE * rng.uniform(0.7, 1.3) * 2 * extent.prod() / 14)
    crown = _Crown(extent, rng)
    tips = crown.points(shoots, 0.3, rng)
    leaves = _leaves(tips, number, rng)
    corners = leaves.vertices
    placed = from_xyz_rpy(slot.position, (0, 0, math.radians(slot.bench.yaw_deg)))
    fruit: list[TrueFruit] = []
    meshes = [leaves, _wood(tips[:: max(shoots // 14, 1)], extent[2], number)]
    for centre in _apart(crown.points(sowing.fruit_a_tree, 0.85, rng)):
        true, mesh = apple(first_fruit + 2 * len(fruit), sowing.rot_share, rng)
        fruit.append(
            TrueFruit(
                true.number, apply(placed, centre), true.diameter, true.shape_index, true.damaged
            )
        )
        meshes.append(mesh.moved(from_xyz_rpy(centre)))
    height, span = float(corners[:, 2].max()), float(np.ptp(corners[:, 0]))
    tree = TrueTree(slot.name, number, height, span, _volume(corners), tuple(fruit))
    return tree, join(meshes).moved(placed)


class _Crown:
    """Widest below its middle, and lumpy."""

    def __init__(self, extent: Array, rng: Rng) -> None:
        self._extent, self._widest = extent, rng.uniform(0.55, 0.9)
        self._lumps = rng.normal(0, 1, (3, 3)) * (1.5, 5, 3)

    def points(self, count: int, innermost: float, rng: Rng) -> Array:
        up = rng.beta(1.35, 1.7, count)
        turn, out = rng.uniform(0, math.tau, count), rng.uniform(innermost**2, 1, count) ** 0.5
        lumps = sum(np.sin(round(a) * turn + b * up + c) for a, b, c in self._lumps)
        reach = out * np.sin(np.pi * up**self._widest) ** 0.55 * (0.92 + 0.05 * lumps)
        points = np.stack([reach * np.cos(turn), reach * np.sin(turn), up], axis=1) * self._extent
        return np.asarray(points + np.array([0, 0, TRUNK_HEIGHT]))


def _leaves(tips: Array, number: int, rng: Rng) -> Mesh:
    stalks = (tips[:, None] + np.clip(rng.normal(0, 0.055, (len(tips), 14, 3)), -0.1, 0.1)).reshape(
        -1, 3
    )
    along = _unit(rng.normal(size=stalks.shape) - (0, 0, 0.5))
    across = _unit(np.cross(along, rng.normal(size=stalks.shape) + np.array([0, 0, 0.7])))
    length = rng.uniform(0.065, 0.1, (len(stalks), 1, 1, 1))
    ahead = np.array([-0.5, -0.2, 0.15, 0.5])[:, None, None]
    aside = np.outer([0.03, 0.27, 0.27, 0.02], [-1, 1])[..., None]
    blades = stalks[:, None, None] + length * (
        ahead * along[:, None, None] + aside * across[:, None, None]
    )
    green = np.array([0.22, 0.38, 0.14]) * rng.lognormal(0, 0.12, 3)
    colors = (
        green * rng.lognormal(0, 0.2, length.shape) * rng.lognormal(0, 0.07, (*length.shape[:3], 3))
    )
    return sheets(blades, colors, _CELSIUS, 0.05, number)


def _wood(tips: Array, crown_height: float, number: int) -> Mesh:
    def limbs(starts: Array, ends: Array, radii: tuple[float, float], owner: int) -> Mesh:
        first = _unit(np.cross(ends - starts, (0.3, 1, 0.01)))
        second = _unit(np.cross(ends - starts, first))
        turn = np.linspace(0, math.tau, 7)[:, None]
        ring = np.cos(turn) * first[:, None] + np.sin(turn) * second[:, None]
        tubes = np.stack(
            [starts[:, None] + radii[0] * ring, ends[:, None] + radii[1] * ring], axis=1
        )
        return sheets(tubes, _BARK, _CELSIUS, 0.15, owner)

    foot, fork, top = (
        np.array([[0, 0, z]]) for z in (0, TRUNK_HEIGHT, TRUNK_HEIGHT + 0.8 * crown_height)
    )
    roots = np.maximum(tips[:, 2:] - 0.35, TRUNK_HEIGHT) * (0, 0, 1)
    radius = TRUNK_WIDTH / 2
    return join(
        [
            limbs(foot, fork, (radius, 0.9 * radius), 0),
            limbs(fork, top, (0.9 * radius, 0.01), number),
            limbs(roots, tips, (0.016, 0.005), number),
        ]
    )


def apple(number: int, rot_share: float, rng: Rng) -> tuple[TrueFruit, Mesh]:
    """Around the origin, hanging a little askew."""
    down, turn = np.meshgrid(
        np.linspace(0.02, 3.12, 19), np.linspace(0, math.tau, 25), indexing="ij"
    )
    out = np.sin(down) ** rng.uniform(0.8, 1) * (1 + rng.uniform(0.02, 0.12) * np.cos(down))
    stalk, calyx = np.exp(-((down / 0.36) ** 2)), np.exp(-(((np.pi - down) / 0.3) ** 2))
    up = np.cos(down) - 0.3 * stalk + 0.18 * calyx
    diameter, shape_index = rng.uniform(0.06, 0.09), rng.uniform(0.78, 1.0)
    out *= diameter / 2 / out.max()
    up = (up - (up.max() + up.min()) / 2) * diameter * shape_index / np.ptp(up)
    skin = np.stack([out * np.cos(turn), out * np.sin(turn), up], axis=-1)
    ground = np.array([rng.uniform(0.55, 0.8), 0.68, 0.25])
    blush = np.array([rng.uniform(0.5, 0.75), rng.uniform(0.07, 0.25), rng.uniform(0.08, 0.2)])
    sunny = _unit(skin) @ _unit(rng.normal(size=3)) + rng.uniform(-0.2, 1.2)
    red = np.clip(1.5 * sunny + 0.2 * rng.normal(size=25), 0, 1)[..., None]
    colors = (ground + red * (blush - ground)) * (1 - 0.6 * (stalk + calyx) ** 3)[..., None]
    damaged = bool(rng.random() < rot_share)
    spot = _unit(rng.normal(size=3) * (1, 1, 0.4))
    rotten = damaged & (_unit(skin) @ spot > math.cos(rng.uniform(0.45, 0.9)))
    colors[rotten] = np.array([0.3, 0.17, 0.08]) * rng.lognormal(0, 0.2, (rotten.sum(), 1))
    mesh = sheets(skin[None], colors[None], _CELSIUS, 0.03, number)
    mesh.owners[rotten.ravel()] += 1
    askew = from_xyz_rpy((0, 0, 0), (*rng.normal(0, math.radians(12), 2), 0))
    return TrueFruit(number, np.zeros(3), diameter, shape_index, damaged), mesh.moved(askew)


def _apart(centres: Array) -> Array:
    close = np.linalg.norm(centres[:, None] - centres, axis=2) < 0.095
    return np.asarray(centres[~np.tril(close, -1).any(axis=1)])


def _volume(corners: Array) -> float:
    _, cells = np.unique(np.floor(corners[:, ::2] / _VOLUME_CELL), axis=0, return_inverse=True)
    columns = (corners[cells.ravel() == cell, 1] for cell in range(cells.max() + 1))
    return float(sum(map(np.ptp, columns)) * _VOLUME_CELL**2)


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
