"""Small rendered scenes and known shapes that several tests share."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
from pypcd4 import PointCloud

from greenhouse_inspector.core.capture import Capture, CaptureInfo, LoneCloud
from greenhouse_inspector.core.pose import look_at
from greenhouse_inspector.core.site import Bench, Site, Sowing
from greenhouse_inspector.sim.render import Light, Renderer
from greenhouse_inspector.sim.scene import build_scene
from greenhouse_inspector.sim.sensors import COLOR_CAMERA, expose

MIDDLE = "A-r1-c2"
DAYLIGHT = Light()


class Bed:
    """One row of three plants."""

    def __init__(self, spacing=0.35, width=0.2, red=False, empty=(), seed=0, light=DAYLIGHT):
        bench = Bench(
            name="A", height=1, centre=(3, 1), length=3 * spacing, rows=1, spacing=spacing
        )
        sowing = Sowing(plant_width=(width, width), empty_share=0, red_share=float(red))
        self.site = Site(benches=[bench], simulation=sowing)
        scene = build_scene(self.site, seed)
        self.plants = scene.plants
        gone = np.isin(
            scene.mesh.owners[scene.mesh.faces[:, 0]], [self.plants[s].number for s in empty]
        )
        self.renderer = Renderer(replace(scene.mesh, faces=scene.mesh.faces[~gone]), light)

    def pose(self, elevation=40, distance=1.0):
        return look_at(self.plants[MIDDLE].middle, math.pi / 2, math.radians(elevation), distance)

    def capture(self, elevation=40, distance=1.0, camera=COLOR_CAMERA, pose=None):
        pose = self.pose(elevation, distance) if pose is None else pose
        shot = expose(self.renderer, pose, np.random.default_rng(0), camera)
        info = CaptureInfo(id="test", stop=MIDDLE).seen_from(pose, self.site)
        return Capture(shot.color, shot.depth, camera, info=info)


@cache
def plain_bed():
    return Bed()


@cache
def plain_capture():
    return plain_bed().capture()


def aimed(observations):
    [plant] = [one for one in observations if one.slot == MIDDLE]
    return plant


def values(observation):
    return {name: trait.value for name, trait in observation.traits.items()}


def dome_on_tray(radius=0.1, height=0.12, count=4000, leaf=(40, 130, 80), seed=0):
    """Half an ellipsoid on a white tray 0.9 m below the camera."""
    rng = np.random.default_rng(seed)
    xy = rng.uniform(-0.2, 0.2, (count, 2))
    inside = 1 - (xy**2).sum(axis=1) / radius**2
    points = np.column_stack([xy, 0.9 - height * np.sqrt(np.maximum(inside, 0))])
    colors = np.where(inside[:, None] > 0, leaf, (200, 200, 200)) * rng.uniform(
        0.85, 1.15, (count, 1)
    )
    return LoneCloud(points.astype(np.float32), colors.astype(np.uint8))


def write_pcd(cloud, path, **options):
    packed = PointCloud.encode_rgb(cloud.colors[:, ::-1])
    PointCloud.from_xyzrgb_points(np.column_stack([cloud.points, packed])).save(path, **options)
    return path
