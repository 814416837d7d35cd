"""Plants as the robot would see them: stood on a virtual bench, and rendered at a slant.

Real clouds were taken sparsely and from above. Meshed and seen again through the simulated
camera, they lose their hidden side and gain the robot's density and noise.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import find_objects
from scipy.spatial import Delaunay

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.observation import Instance
from greenhouse_inspector.core.pose import apply, from_xyz_rpy, look_at
from greenhouse_inspector.crops.lettuce.head import Head
from greenhouse_inspector.crops.lettuce.reconstruct import (
    neighbours,
    reconstruct,
)
from greenhouse_inspector.crops.lettuce.settings import LettuceSettings
from greenhouse_inspector.sim.mesh import Mesh, boxes, join
from greenhouse_inspector.sim.render import Light, Renderer
from greenhouse_inspector.sim.sensors import COLOR_CAMERA, Exposure, expose, stereo_depth
from greenhouse_inspector.vision.board import Board
from greenhouse_inspector.vision.clouds import largest_cluster

PACKED_SPACING = 0.2
WHITE = np.full(3, 200.0)  # the staged board's colour
_ROWS = 4


def surface(head: Head, white: Array) -> Mesh:
    """The sheet through a cloud's points as its camera saw it, centred on the origin."""
    points = head.points.astype(float)
    seen = (points[:, :2] - head.lens[:2]) * head.distance / (head.lens[2] - points[:, 2:])
    faces = Delaunay(seen).simplices
    sides = np.linalg.norm(seen[faces] - seen[np.roll(faces, 1, axis=1)], axis=2)
    flat = np.zeros(len(points))
    centred = points - np.append((points.min(axis=0) + points.max(axis=0))[:2] / 2, 0)
    colors = 0 * points if head.colors is None else (head.colors / white * WHITE / 255)[:, ::-1]
    return Mesh(
        centred, 0 * points, colors, flat, flat, flat, faces[sides.max(axis=1) < 3.5 * head.spacing]
    )


def seen_alone(
    plant: Mesh,
    views: Sequence[tuple[float, float]],
    rng: np.random.Generator,
    heading: float | None = None,
) -> Iterator[Head | None]:
    """One free-standing plant from each (elevation in degrees, distance); any side by default."""
    stage = _stage([plant], np.zeros((1, 3)), rng)
    reach = float(np.abs(plant.vertices).max())
    for elevation, distance in views:
        middle = np.array([0, 0, plant.vertices[:, 2].max() / 2])
        side_on = rng.uniform(0, math.tau) if heading is None else heading
        pose = look_at(middle, side_on, math.radians(elevation), distance)
        side = 64 * math.ceil(2.6 * reach * COLOR_CAMERA.fx / distance / 64)
        yield _heads(stage, pose, side, side, rng).get(1)


def seen_packed(
    plants: Sequence[Mesh],
    elevation: float,
    distance: float,
    rng: np.random.Generator,
    spacing: float = PACKED_SPACING,
) -> dict[int, Head]:
    """Plants on a four-row bench by their index, each from the nearest of a line of viewpoints."""
    columns, rows = np.divmod(np.arange(len(plants)), _ROWS)
    places = np.stack([columns, rows, 0 * rows], axis=1) * spacing
    stage = _stage(plants, places, rng)
    found = {}
    for column, row in np.ndindex(columns.max() // 3 + 1, _ROWS // 2):
        target = np.array([(3 * column + 1) * spacing, (2 * row + 0.5) * spacing, 0.07])
        pose = look_at(target, math.pi / 2, math.radians(elevation), distance)
        wide, high = (
            64 * math.ceil(span * COLOR_CAMERA.fx / distance / 64)
            for span in (2 * spacing + 0.6, 0.7)
        )
        for number, head in _heads(stage, pose, wide, high, rng).items():
            if columns[number - 1] // 3 == column and rows[number - 1] // 2 == row:
                found[number - 1] = head
    return found


def sampled(plant: Mesh, count: int, rng: np.random.Generator) -> Head | None:
    """About `count` points on the plant, from a camera 1 m above it."""
    stage, pose = _stage([plant], np.zeros((1, 3)), rng), look_at(np.zeros(3), 0, math.pi / 2, 1)
    shot = _shot(stage, camera := Camera(512, 512, 1150, 1150, 256, 256), pose, rng)
    rows, columns = np.nonzero(shot.owners)
    points = apply(pose, camera.backproject(columns, rows, shot.depth[rows, columns]))
    head = Head(points, pose[:3, 3], 1 / camera.fx, shot.color[rows, columns])
    head = thinned(head.keeping((points[:, 2] > 0.006) & (points[:, 2] < 0.9)), count, rng)
    if len(head.points) < count / 2:
        return None
    return head.keeping(largest_cluster(head.points, max(3 * head.spacing, 0.02), 4))


def thinned(head: Head, count: int, rng: np.random.Generator) -> Head:
    share = min(1, count / len(head.points))
    return replace(
        head.keeping(rng.random(len(head.points)) < share), spacing=head.spacing / share**0.5
    )


class _Stage(NamedTuple):
    renderer: Renderer
    lit: bool  # a real cloud's colours have their shading in them already


def _stage(plants: Sequence[Mesh], places: Array, rng: np.random.Generator) -> _Stage:
    parts = [boxes(np.array([0, 0, -0.05]), (200, 20, 0.1), np.ones(3), 20, 0)]
    for number, (plant, place) in enumerate(zip(plants, places, strict=True), 1):
        moved = plant.moved(from_xyz_rpy(place, (0, 0, rng.uniform(0, math.tau))))
        parts.append(replace(moved, owners=np.full(len(plant.vertices), number)))
    return _Stage(Renderer(join(parts), Light()), bool(plants[0].normals.any()))


def _shot(stage: _Stage, camera: Camera, pose: Array, rng: np.random.Generator) -> Exposure:
    if stage.lit:
        return expose(stage.renderer, pose, rng, camera)
    view = stage.renderer.unlit(camera, pose)
    color = cv2.convertScaleAbs(view.color[..., ::-1], alpha=255)
    return Exposure(color, stereo_depth(view.depth, rng), view.owners)


def _heads(
    stage: _Stage, pose: Array, width: int, height: int, rng: np.random.Generator
) -> dict[int, Head]:
    """Through the run-time reconstruction, with exact masks."""
    camera = Camera(width, height, COLOR_CAMERA.fx, COLOR_CAMERA.fy, width / 2, height / 2)
    shot = _shot(stage, camera, pose, rng)
    capture, heads = Capture(shot.color, shot.depth, camera), {}
    for number, window in enumerate(find_objects(shot.owners), 1):
        if window:
            box = window[1].start, window[0].start, window[1].stop, window[0].stop
            instance = Instance("lettuce", 1, box, shot.owners[window] == number)
            others = neighbours(instance, shot.owners, number)
            head = reconstruct(instance, others, capture, Board(pose), LettuceSettings())
            if isinstance(head, Head):
                heads[number] = head
    return heads
