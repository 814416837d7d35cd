"""Orchards of any colour under any light, seen from anywhere in an alley, for training."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.pose import look_at
from greenhouse_inspector.core.site import Site
from greenhouse_inspector.sim.mesh import boxes, join
from greenhouse_inspector.sim.render import Light, Renderer, View
from greenhouse_inspector.sim.scene import GRASS, SOIL
from greenhouse_inspector.sim.trees import plant_trees

FIRST_SEED = 100_000  # so that no demo or benchmark ever grows one of these orchards


def orchard_views(seed: int, count: int, size: tuple[int, int], close: bool) -> Iterator[View]:
    """`close` views are aimed at a fruit, and the others show whole trees."""
    rng = np.random.default_rng([seed, 5])
    spacing, pitch = rng.uniform(1.4, 3), rng.uniform(3.5, 6)
    rows = [
        {
            "name": f"{n}",
            "centre": (0, n * pitch),
            "length": 3.01 * spacing,
            "spacing": spacing,
            "tree_width": 2.4,
        }
        for n in range(2)
    ]
    sowing = {"fruit_a_tree": int(rng.integers(15, 70)), "rot_share": 0.2, "empty_share": 0}
    trees = plant_trees(
        Site.model_validate({"tree_rows": rows, "simulation": sowing}), FIRST_SEED + seed
    )
    grass, soil = (np.multiply(color, rng.lognormal(0, 0.15, 3)) for color in (GRASS, SOIL))
    ground = boxes(np.array([0, 0, -0.05]), (400, 400, 0.1), grass, 20, rng.uniform(0, 0.25))
    strips = boxes(np.array([[0, 0, 0], [0, pitch, 0]]), (3 * spacing, 1.2, 0.004), soil, 20, 0.15)
    fence = boxes(
        np.array([0, pitch * rng.uniform(0.5, 2), 0.3]), (40, 0.1, 0.6), np.full(3, 0.42), 20, 0.02
    )
    sun = rng.normal(0, 0.6, 3) * (1, 1, 0) + (0, 0, 1)
    light = Light(tuple(sun / np.linalg.norm(sun)), rng.uniform(0, 0.9), rng.uniform(0.6, 1.3))
    mesh = join([ground, strips, fence, *(mesh for _, mesh in trees)])
    renderer = Renderer(replace(mesh, colors=mesh.colors * rng.lognormal(0, 0.05, 3)), light)
    facing = [f.centre for tree, _ in trees[:3] for f in tree.fruit if f.centre[1] < 0]
    for number in range(count):
        heading = math.pi / 2 + rng.normal(0, 0.15)
        if close:
            focal, target = rng.uniform(650, 1300), facing[rng.integers(len(facing))]
            tilt = math.atan2(rng.uniform(1, 1.6) - target[2], 2)
            pose = look_at(target + rng.normal(0, 0.1, 3), heading, tilt, rng.uniform(0.8, 2.4))
        else:
            focal = max(size) * rng.uniform(0.6, 0.9)
            lens = np.array(
                [spacing * rng.uniform(-2, 2), -rng.uniform(1.8, 3.5), rng.uniform(0.8, 1.7)]
            )
            pose = look_at(lens, heading, rng.uniform(-0.3, 0.1), 0)
        camera = Camera(*size, focal, focal, size[0] / 2, size[1] / 2)
        # Gazebo draws leaves as flat, even patches.
        yield renderer.unlit(camera, pose) if close and number == 0 else renderer.view(camera, pose)
