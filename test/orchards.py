"""Pictures with known answers for the crops beyond lettuce."""

import math

import cv2
import numpy as np

from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.capture import Capture, CaptureInfo, Placement, new_id
from greenhouse_inspector.core.pose import BODY_FROM_OPTICAL, from_xyz_rpy
from greenhouse_inspector.core.runs import Runs
from greenhouse_inspector.core.site import Site
from greenhouse_inspector.sim.render import Light, Renderer
from greenhouse_inspector.sim.scene import build_scene
from greenhouse_inspector.sim.sensors import expose
from greenhouse_inspector.sim.trees import plant_trees

ON_END = Camera(360, 640, 456, 456, 179.5, 319.5)
YELLOW = (30, 220, 240)


def orchard(trees=3, spacing=2.5, pitch=5, **sowing):
    rows = [
        {
            "name": name,
            "centre": (trees * spacing / 2, y),
            "length": trees * spacing,
            "aisle": "right",
        }
        | {"spacing": spacing, "tree_width": 2.4}
        for name, y in (("A", 0), ("behind", pitch))
    ]
    given = {"aisle_width": 2.6, "tree_rows": rows, "simulation": {"empty_share": 0} | sowing}
    return Site.model_validate(given)


def drive_past(site, seed, camera=ON_END, places=None, tilt=-0.13):
    """Captures along row A from 2.5 m, and its true trees."""
    renderer, rng = Renderer(build_scene(site, seed).mesh, Light()), np.random.default_rng(seed)
    captures = []
    for x in np.arange(0, site.benches[0].length + 0.5, 0.8) if places is None else places:
        pose = from_xyz_rpy((x, -2.5, 1.7), (0, tilt, math.pi / 2)) @ BODY_FROM_OPTICAL
        shot = expose(renderer, pose, rng, camera)
        info = CaptureInfo(id=new_id(), time="2027-09-01T10:00:00Z", patrol="p").seen_from(
            pose, site
        )
        captures.append(Capture(shot.color, shot.depth, camera, info=info))
    return captures, [tree for tree, _ in plant_trees(site, seed) if tree.slot.startswith("A")]


def records_of(crop, captures):
    runs = Runs(crop)
    found = [one for seen in captures for one in runs.add(seen, crop.observe(seen)).settled]
    return found + runs.finish()


def flower_bed(count, width=2000):
    noise = np.random.default_rng(0).integers(20, 110, (60, width // 4, 3), np.uint8)
    bed = cv2.resize(noise, (width, 240))
    for number, x in enumerate(np.linspace(200, width - 200, count).astype(int).tolist()):
        cv2.circle(bed, (x, 60 + 40 * (number % 4)), 12, YELLOW, -1)
    return bed


def write_pan(picture, path, width=320, speed=16):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 30, (width, len(picture)))
    for left in range(0, picture.shape[1] - width + 1, speed):
        writer.write(np.ascontiguousarray(picture[:, left : left + width]))
    writer.release()
    return path


def facing_a_wall(color, x=0.0, distance=0.5, focal=500.0, **info):
    """The picture as a camera at `x` sees it, looking along y."""
    height, width = color.shape[:2]
    pose = from_xyz_rpy((x, 0, 1), (0, 0, math.pi / 2)) @ BODY_FROM_OPTICAL
    return Capture(
        color,
        np.full((height, width), distance, np.float32),
        Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2),
        info=CaptureInfo(id=new_id(), pose=Placement.of(pose), **info),
    )
