"""A site's benches and crop as one mesh, with the truth about every plant."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import from_xyz_rpy
from greenhouse_inspector.core.site import Bench, Site, Slot, Sowing
from greenhouse_inspector.robot.occupancy import LEG_WIDTH, walls
from greenhouse_inspector.sim.mesh import Mesh, boxes, discs, join
from greenhouse_inspector.sim.plants import BUTTERHEAD, RED_LOLLO, grow, typical_height
from greenhouse_inspector.sim.trees import MAX_TREES, plant_trees

AIR_CELSIUS = 22.0
BOARD_CELSIUS = 26.0
MAX_SLOTS = 4000
TROUBLES = ("stunted", "paling", "warm")
GRASS, SOIL = (0.3, 0.42, 0.18), (0.36, 0.29, 0.21)
_BOARD_THICKNESS = 0.1
_CHLOROTIC = np.array([0.72, 0.72, 0.34])


@dataclass(frozen=True)
class TruePlant:
    slot: str
    number: int
    middle: Array  # above the stem, at half the height, in the map frame
    height: float
    crown_width: float
    diameter: float
    celsius: float
    red: bool
    trouble: str | None


class Box(NamedTuple):
    """A part of the greenhouse itself."""

    kind: str
    pose: Array
    size: tuple[float, float, float]
    color: tuple[float, float, float]
    celsius: float = AIR_CELSIUS
    grain: float = 0.02


@dataclass(frozen=True)
class Scene:
    mesh: Mesh
    plants: dict[str, TruePlant]


def check_size(site: Site) -> None:
    for bench in site.benches:
        if not bench.tree_width and bench.crop != "lettuce":
            raise InputError(
                f"the simulator grows lettuce and trees, and {bench.name} has {bench.crop}"
            )
    if (trees := sum(bench.columns for bench in site.benches if bench.tree_width)) > MAX_TREES:
        raise InputError(f"the site has {trees} trees, and the simulator grows up to {MAX_TREES}")
    if (slots := sum(bench.rows * bench.columns for bench in site.benches)) > MAX_SLOTS:
        raise InputError(f"the site has {slots} slots, and the simulator grows up to {MAX_SLOTS}")


def build_scene(site: Site, seed: int, growth: float = 1.0, gone: Collection[str] = ()) -> Scene:
    """The same site and seed always give the same crop, at `growth` times its size."""
    crop = [grown for grown in sow(site, seed, growth) if grown[0].slot not in gone]
    parts = [
        boxes(np.zeros(3), box.size, np.array(box.color), box.celsius, box.grain).moved(box.pose)
        for box in structure(site)
    ]
    parts += [holes(bench) for bench in site.benches if not bench.tree_width]
    parts += [mesh for _, mesh in (*crop, *plant_trees(site, seed))]
    return Scene(join(parts), {plant.slot: plant for plant, _ in crop})


def sow(site: Site, seed: int, growth: float = 1.0) -> list[tuple[TruePlant, Mesh]]:
    check_size(site)
    crop: list[tuple[TruePlant, Mesh]] = []
    for index, slot in enumerate(site.slots.values()):
        rng = np.random.default_rng([seed, 2, index])
        if not slot.bench.tree_width and rng.random() >= site.simulation.empty_share:
            crop.append(_plant(site.simulation, slot, len(crop) + 1, growth, rng))
    return crop


def structure(site: Site) -> list[Box]:
    low, high = walls(site)
    middle, (long, wide) = (low + high) / 2, (high - low + 0.1).tolist()
    concrete = 0.42, 0.41, 0.39
    floor, grain = (GRASS, 0.15) if site.has_trees else (concrete, 0.06)
    parts = [Box("floor", from_xyz_rpy((*middle, -0.05)), (400, 400, 0.1), floor, grain=grain)]
    for x, y in ((-1, 0), (1, 0), (0, -1), (0, 1)):
        at = from_xyz_rpy((middle[0] + x * long / 2, middle[1] + y * wide / 2, 0.3))
        parts.append(Box("wall", at, (0.1 if x else long, 0.1 if y else wide, 0.6), concrete))
    for bench in site.benches:
        if bench.tree_width:
            parts.append(Box("floor", bench.pose, (bench.length, 1.2, 0.004), SOIL, grain=0.15))
            continue
        top = bench.pose @ from_xyz_rpy((0, 0, -_BOARD_THICKNESS / 2))
        size = bench.length, bench.width, _BOARD_THICKNESS
        parts.append(Box("bench", top, size, (0.84, 0.85, 0.84), BOARD_CELSIUS, 0.015))
        if (height := bench.height - _BOARD_THICKNESS) > 0:
            for x, y, _ in bench.local(bench.legs()):
                at = bench.pose @ from_xyz_rpy((x, y, height / 2 - bench.height))
                parts.append(Box("bench", at, (LEG_WIDTH, LEG_WIDTH, height), (0.55, 0.57, 0.6)))
    for place in site.simulation.obstacles:
        parts.append(
            Box("person", from_xyz_rpy((*place, 0.5)), (0.3, 0.35, 1), (0.2, 0.3, 0.6), 31)
        )
    return parts


def _plant(
    sowing: Sowing, slot: Slot, number: int, growth: float, rng: np.random.Generator
) -> tuple[TruePlant, Mesh]:
    low, high = sowing.plant_width
    luck, severity = float(rng.random()), float(rng.random())
    ill = luck < len(TROUBLES) * sowing.trouble_share
    trouble = TROUBLES[int(luck / sowing.trouble_share)] if ill else None
    width = growth * (low + (high - low) * float(rng.beta(2, 2)))
    width *= 0.65 - 0.15 * severity if trouble == "stunted" else 1
    height = typical_height(width, rng)
    red = bool(rng.random() < sowing.red_share)
    celsius = AIR_CELSIUS + float(rng.normal(-1.5, 0.3))
    celsius += 1.5 + 1.5 * severity if trouble == "warm" else 0
    stem = slot.position + np.append(rng.normal(0, 0.004, 2), 0)
    variety = RED_LOLLO if red else BUTTERHEAD
    if trouble == "paling":
        blade, heart = (
            tuple(color + (0.35 + 0.3 * severity) * (_CHLOROTIC - color))
            for color in (variety.blade, variety.heart)
        )
        variety = replace(variety, blade=blade, heart=heart)
    mesh = grow(variety, width, height, rng, celsius, number).moved(from_xyz_rpy(stem))
    crown_width = float(np.ptp(slot.bench.local(mesh.vertices)[:, 0]))
    middle = stem + np.array([0, 0, height / 2])
    plant = TruePlant(slot.name, number, middle, height, crown_width, width, celsius, red, trouble)
    return plant, mesh


def holes(bench: Bench) -> Mesh:
    places = np.array([slot.position for slot in bench.slots()]) + np.array([0, 0, 0.0005])
    return discs(places, 0.016, np.array([0.07, 0.07, 0.06]), AIR_CELSIUS)
