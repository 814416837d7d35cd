"""Widely randomised beds, lights and viewpoints, for training a segmenter."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.pose import from_xyz_rpy, look_at
from greenhouse_inspector.sim.mesh import Mesh, boxes, discs, join, sheets
from greenhouse_inspector.sim.plants import BUTTERHEAD, RED_LOLLO, Variety, grow, typical_height
from greenhouse_inspector.sim.render import Light, Renderer, View

Rng = np.random.Generator

_GREENS = [
    (0.38, 0.58, 0.18),
    (0.55, 0.68, 0.2),
    (0.2, 0.4, 0.15),
    (0.4, 0.42, 0.1),
    (0.55, 0.72, 0.4),
]
_REDS = [(0.38, 0.16, 0.17), (0.22, 0.1, 0.13), (0.45, 0.28, 0.18), (0.5, 0.3, 0.32)]
_BOARDS = [(0.85, 0.86, 0.85)] * 5 + [
    (0.7, 0.82, 0.9),
    (0.5, 0.5, 0.5),
    (0.1, 0.1, 0.1),
    (0.4, 0.3, 0.2),
]


def random_views(seed: int, count: int, size: tuple[int, int]) -> Iterator[View]:
    """`count` views of one random bed. One bed in ten is empty."""
    rng = np.random.default_rng(seed)
    width = rng.choice([rng.uniform(0.04, 0.14), rng.uniform(0.14, 0.34)], p=[0.25, 0.75])
    crowded = width > 0.14 and rng.random() < 0.7
    spacing = width * (rng.uniform(0.7, 1.15) if crowded else rng.uniform(1.1, 2.6))
    rows, columns = (
        (1, int(rng.integers(1, 5))) if rng.random() < 0.15 else rng.integers((3, 7), (8, 16))
    )
    places = _grid(rows, columns, spacing, rng)
    extent = np.ptp(places, axis=0)[:2] + spacing * rng.uniform(1, 2)
    plants = [] if seed % 10 == 0 else _plants(places, width, rng)
    renderer = Renderer(join([*_furniture(places, extent, spacing, rng), *plants]), _light(rng))
    for _ in range(count):
        camera, pose = _viewpoint(places, width, size, rng)
        yield renderer.view(camera, pose, shadow_step=2)


def patrol_views(seed: int, count: int, size: tuple[int, int]) -> Iterator[View]:
    """The hard case that a robot meets: a crowded, uneven bench, at a slant from about 1 m."""
    rng = np.random.default_rng([seed, 1])
    places, width = _grid(4, 12, 0.2, rng), rng.uniform(0.19, 0.26)
    furniture = _furniture(places, np.array([2.4, 0.8]), 0.2, rng)
    plants = _plants(places, width, rng, usual_share=0.7, spread=rng.uniform(0.08, 0.16))
    renderer = Renderer(join([*furniture, *plants]), _light(rng))
    camera = Camera(*size, 335, 335, size[0] / 2, size[1] / 2)
    for _ in range(count):
        target = np.array([rng.uniform(-0.5, 0.5), rng.uniform(-0.2, 0.1), 0.06])
        elevation = math.radians(rng.normal(41, 4))
        pose = look_at(target, rng.normal(math.pi / 2, 0.05), elevation, rng.uniform(0.7, 1.2))
        yield renderer.view(camera, pose, shadow_step=2)


def _grid(rows: int, columns: int, spacing: float, rng: Rng) -> Array:
    row, column = np.indices((rows, columns)).reshape(2, -1).astype(float)
    if rng.random() < 0.35:
        column, row = column + row % 2 / 2, row * 0.87
    places = np.stack([column, row, 0 * row], axis=1) * spacing
    return np.asarray(places - places.mean(axis=0))


def _jittered(colors: list[tuple[float, float, float]], rng: Rng) -> Array:
    return np.asarray(
        colors[rng.integers(len(colors))] * rng.lognormal(0, 0.07, 3) * rng.uniform(0.8, 1.15)
    )


def random_variety(rng: Rng, usual_share: float = 0.25) -> Variety:
    if rng.random() < usual_share:
        return BUTTERHEAD if rng.random() < 0.65 else RED_LOLLO
    red = rng.random() < 0.4
    blade = _jittered(_REDS if red else _GREENS, rng)
    heart = blade + rng.uniform(0, 0.6 if red else 1) * (np.array([0.66, 0.78, 0.3]) - blade)
    return Variety(
        blade=(blade[0], blade[1], blade[2]),
        heart=(heart[0], heart[1], heart[2]),
        breadth=rng.uniform(0.22, 0.48),
        frill=rng.uniform(0.005, 0.11 if red else 0.08),
        cupping=rng.uniform(0.03, 0.35),
        leafiness=rng.uniform(0.45, 1.6),
        tallness=rng.choice([rng.uniform(0.7, 1.2), rng.uniform(1.2, 2.2)], p=[0.8, 0.2]),
    )


def _plants(
    places: Array, width: float, rng: Rng, usual_share: float = 0.25, spread: float | None = None
) -> list[Mesh]:
    first, second = random_variety(rng, usual_share), random_variety(rng, usual_share)
    mixed, border = rng.random() < 0.3, rng.choice(places[:, 0])
    empty_share, spread = rng.choice([0, 0.05, 0.3]), spread or rng.uniform(0.04, 0.2)
    plants: list[Mesh] = []
    for place in places[rng.random(len(places)) >= empty_share]:
        variety = first if (rng.random() < 0.7 if mixed else place[0] >= border) else second
        own_width = width * rng.lognormal(0, spread)
        height = typical_height(own_width, rng) * variety.tallness
        plant = grow(variety, own_width, height, rng, 20, len(plants) + 1)
        stem = place + np.append(rng.normal(0, 0.03 * width, 2), 0)
        plants.append(plant.moved(from_xyz_rpy(stem, rng.normal(0, 0.05, 3).tolist())))
    return plants


def _furniture(places: Array, extent: Array, spacing: float, rng: Rng) -> list[Mesh]:
    """The board, and the holes, seams, tags, crates and cables that are not lettuce."""
    board = _jittered(_BOARDS, rng)
    board = (board + board.mean()) / 2
    drop = rng.uniform(0.1, 1)
    floor = rng.uniform(0.15, 0.7) * np.array([1.06, 1, 0.94]) * rng.lognormal(0, 0.06, 3)
    dark = rng.uniform(0.02, 0.3) * np.array([1.2, 1, 0.8]) * rng.lognormal(0, 0.15, 3)
    holes = np.vstack(
        [places, places[rng.random(len(places)) < rng.choice([0, 0.8])] + spacing / 2]
    )
    holes[:, 2] = 0.0006
    seams = np.arange(-extent[0] / 2, extent[0] / 2, spacing * rng.choice([1, 3, 50]))
    parts = [
        boxes(
            np.array([0, 0, -0.05]),
            (*extent, 0.1),
            board,
            25,
            rng.uniform(0, 0.02 if board[0] > 0.6 else 0.25),
        ),
        boxes(np.array([0, 0, -drop - 0.05]), (60, 60, 0.1), floor, 22, rng.uniform(0.02, 0.2)),
        discs(holes, rng.uniform(0.008, 0.028), dark, 22),
        boxes(
            np.outer(seams, [1, 0, 0]),
            (0.005, extent[1], 0.002),
            board * rng.uniform(0.2, 0.8),
            25,
            0.3,
        ),
    ]
    for _ in range(rng.integers(0, 25)):
        color = (
            rng.uniform(0.05, 0.9, 3) if rng.random() < 0.6 else np.full(3, rng.uniform(0.05, 0.9))
        )
        turn = (0, 0, rng.choice([0, rng.uniform(0, math.pi)]))
        place = np.append(rng.uniform(-1, 1, 2) * (extent / 2 + 0.6), 0)
        if (np.abs(place[:2]) < extent / 2).all():
            thing = boxes(np.zeros(3), (*rng.uniform(0.015, 0.08, 2), 0.008), color, 25, 0.05)
        else:
            size = rng.uniform(0.03, 0.45, 3)
            place[2] = size[2] / 2 - drop
            slats = np.outer(np.arange(rng.integers(1, 8)), [size[0] / 4, 0, 0])
            thing = boxes(
                slats, (size[0] / rng.choice([1, 6]), *size[1:]), color, 22, rng.uniform(0, 0.15)
            )
        parts.append(thing.moved(from_xyz_rpy(place, turn)))
    for _ in range(rng.integers(0, 4)):
        heading = rng.uniform(0, math.tau) + np.cumsum(rng.normal(0, 0.2, 40))
        path = np.cumsum(np.stack([np.cos(heading), np.sin(heading), 0 * heading], 1), 0) * 0.03
        path += np.append(rng.choice(places)[:2], 0.003)
        sideways = np.stack([-np.sin(heading), np.cos(heading), 0 * heading], 1) * rng.uniform(
            0.003, 0.015
        )
        parts.append(
            sheets(np.stack([path, path + sideways])[None], rng.uniform(0, 0.9, 3) ** 2, 22, 0)
        )
    return parts


def _light(rng: Rng) -> Light:
    if rng.random() < 0.15:
        return Light()
    sun = from_xyz_rpy((0, 0, 0), (0, rng.uniform(0, 1), rng.uniform(0, math.tau)))[:3, 2]
    direct = rng.uniform(0, 0.7)
    return replace(Light(), sun=(sun[0], sun[1], sun[2]), direct=direct, diffuse=1.15 - direct)


def _viewpoint(
    places: Array, width: float, size: tuple[int, int], rng: Rng
) -> tuple[Camera, Array]:
    low, high = rng.choice([(30, 55), (55, 90), (80, 90), (3, 30)], p=[0.42, 0.18, 0.28, 0.12])
    plant_pixels = np.clip(rng.lognormal(math.log(68 * (width / 0.2) ** 0.8), 0.5), 9, 330)
    focal = max(int(rng.choice([300, 330, 450, 700])), 2 * 50 * round(plant_pixels / 50))
    heading = math.pi / 2 + (rng.normal(0, 0.1) if rng.random() < 0.6 else rng.uniform(0, math.tau))
    target = rng.choice(places) * 0.7 + (0, 0, 0.3 * width)
    pose = look_at(
        target, heading, math.radians(rng.uniform(low, high)), focal * width / plant_pixels
    )
    if (np.abs(pose[:2, 3]) < places.max(axis=0)[:2] + width).all():
        pose[2, 3] = max(pose[2, 3], 1.6 * width)  # not inside a head
    return Camera(*size, focal, focal, size[0] / 2, size[1] / 2), pose
