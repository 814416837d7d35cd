"""A site's benches and crop as one mesh, with the truth about every plant."""

from dataclasses import dataclass

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import from_xyz_rpy
from greenhouse_inspector.core.site import Bench, Site, Slot
from greenhouse_inspector.sim.mesh import Mesh, boxes, discs, join
from greenhouse_inspector.sim.plants import BUTTERHEAD, RED_LOLLO, grow, typical_height

AIR_CELSIUS = 22.0
BOARD_CELSIUS = 26.0
MAX_SLOTS = 4000
_BOARD_THICKNESS = 0.1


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


@dataclass(frozen=True)
class Scene:
    mesh: Mesh
    plants: dict[str, TruePlant]


def check_size(site: Site) -> None:
    if (slots := sum(bench.rows * bench.columns for bench in site.benches)) > MAX_SLOTS:
        raise InputError(f"the site has {slots} slots, and the simulator grows up to {MAX_SLOTS}")


def build_scene(site: Site, seed: int) -> Scene:
    """The same site and seed always give the same crop."""
    check_size(site)
    rng = np.random.default_rng(seed)
    parts = [_floor(site), *(_bench(bench) for bench in site.benches)]
    plants: dict[str, TruePlant] = {}
    for slot in site.slots.values():
        if rng.random() >= site.simulation.empty_share:
            plants[slot.name], mesh = _plant(site, slot, len(plants) + 1, rng)
            parts.append(mesh)
    return Scene(join(parts), plants)


def _plant(site: Site, slot: Slot, number: int, rng: np.random.Generator) -> tuple[TruePlant, Mesh]:
    low, high = site.simulation.plant_width
    width = low + (high - low) * float(rng.beta(2, 2))
    height = typical_height(width, rng)
    red = bool(rng.random() < site.simulation.red_share)
    celsius = AIR_CELSIUS + float(rng.normal(-1.5, 0.3))
    mesh = grow(RED_LOLLO if red else BUTTERHEAD, width, height, rng, celsius, number)
    stem = slot.position + np.append(rng.normal(0, 0.004, 2), 0)
    mesh = mesh.moved(from_xyz_rpy(stem))
    crown_width = float(np.ptp(slot.bench.local(mesh.vertices)[:, 0]))
    middle = stem + np.array([0, 0, height / 2])
    return TruePlant(slot.name, number, middle, height, crown_width, width, celsius, red), mesh


def _floor(site: Site) -> Mesh:
    centre = np.append(np.mean([bench.centre for bench in site.benches], axis=0), -0.06)
    return boxes(centre, (400, 400, 0.1), np.array([0.42, 0.41, 0.39]), AIR_CELSIUS, 0.06)


def _bench(bench: Bench) -> Mesh:
    top = np.array([0, 0, -_BOARD_THICKNESS / 2])
    size = bench.length, bench.width, _BOARD_THICKNESS
    holes = bench.local(np.array([slot.position for slot in bench.slots()]))
    holes[:, 2] = 0.0005
    stations = np.linspace(-1, 1, int(bench.length / 1.5) + 2) * (bench.length / 2 - 0.05)
    under = -(bench.height + _BOARD_THICKNESS) / 2
    legs = [(x, side * (bench.width / 2 - 0.05), under) for x in stations for side in (-1, 1)]
    leg = 0.04, 0.04, bench.height - _BOARD_THICKNESS
    parts = [
        boxes(top, size, np.array([0.84, 0.85, 0.84]), BOARD_CELSIUS, 0.015),
        discs(holes, 0.016, np.array([0.07, 0.07, 0.06]), AIR_CELSIUS),
        boxes(np.array(legs), leg, np.array([0.55, 0.57, 0.6]), AIR_CELSIUS, 0.02),
    ]
    return join(parts).moved(bench.pose)
