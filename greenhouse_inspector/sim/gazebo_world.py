"""A site as a Gazebo world, with the built-in simulator's plants."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pictures import write_picture
from greenhouse_inspector.core.pose import FloorPose, from_xyz_rpy
from greenhouse_inspector.core.site import Site
from greenhouse_inspector.robot.description import expand
from greenhouse_inspector.robot.route import home_of
from greenhouse_inspector.robot.settings import HardwareSettings
from greenhouse_inspector.sim.mesh import Mesh
from greenhouse_inspector.sim.plants import LEAF_GRID
from greenhouse_inspector.sim.scene import AIR_CELSIUS, SOIL, Box, holes, sow, structure
from greenhouse_inspector.sim.trees import TRUNK_HEIGHT, TRUNK_WIDTH, plant_trees

# Gazebo rounds an object's temperature to 2.57 K, so the world holds it stretched.
_THERMAL_ZERO, _THERMAL_STRETCH = 285.0, 25.7
_HIDDEN_FROM_LIDAR = 2
_ROBOT = "inspector"


def true_kelvin(stretched: Array) -> Array:
    return np.asarray(stretched / _THERMAL_STRETCH + _THERMAL_ZERO)


def write_world(
    site: Site, seed: int, hardware: HardwareSettings, speed: float, folder: Path
) -> Path:
    trees = plant_trees(site, seed)
    trunks = [_trunk(site.slot(tree.slot).position) for tree, _ in trees]
    world = _tree(
        root := Element("sdf", version="1.10"),
        "world",
        {
            "@name": "greenhouse",
            "physics": {"@type": "dart", "max_step_size": 0.004, "real_time_factor": speed},
            "atmosphere": {"@type": "adiabatic", "temperature": _stretched(AIR_CELSIUS)},
            "scene": {"ambient": "0.9 0.9 0.9", "background": "0.75 0.8 0.85", "grid": "false"},
            "light": {
                "@name": "sun",
                "@type": "directional",
                "direction": "-0.3 0.25 -0.92",
                "diffuse": "0.9 0.9 0.9 1",
                "specular": "0 0 0 1",
            },
            "plugin": [
                *map(_system, ("Physics", "UserCommands", "SceneBroadcaster", "Contact")),
                _system("Sensors", render_engine="ogre2"),
            ],
            "model": [
                _floor_and_benches(structure(site) + trunks, kind) for kind in ("floor", "rest")
            ],
        },
    )
    crop = [mesh for _, mesh in sow(site, seed)]
    visuals = [_plant(mesh, folder / f"plant{number}") for number, mesh in enumerate(crop)]
    visuals += [_tree_visual(mesh, folder / f"tree{tree.number}") for tree, mesh in trees]
    for number, bench in enumerate(bench for bench in site.benches if not bench.tree_width):
        _write_obj(mesh := holes(bench), None, path := folder / f"holes{number}.obj")
        shape = {"mesh": {"uri": path.as_uri()}}
        visuals.append(_visual(path.stem, shape, _paint(mesh.colors[0]), AIR_CELSIUS))
    _tree(
        world, "model", {"@name": "crop", "static": 1, "link": {"@name": "all", "visual": visuals}}
    )
    (model := folder / f"{_ROBOT}.urdf").write_text(expand(hardware, gazebo=True), "utf-8")
    x, y, yaw = home_of(site)
    _tree(world, "include", {"uri": model.as_uri(), "name": _ROBOT, "pose": (x, y, 0, 0, 0, yaw)})
    ElementTree(root).write(path := folder / "greenhouse.sdf", "utf-8")
    return path


def _floor_and_benches(boxes: Sequence[Box], kind: str) -> dict[str, Any]:
    """All but the floor reports on `contact` when the robot touches it."""
    chosen = [box for box in boxes if (box.kind == "floor") == (kind == "floor")]
    collisions, visuals = [], []
    for number, box in enumerate(chosen):
        shape = {"box": {"size": box.size}}
        where = {"pose": (*box.pose[:3, 3], 0, 0, FloorPose.of(box.pose).yaw)}
        collisions.append({"@name": f"{box.kind}{number}", "geometry": shape} | where)
        visuals.append(_visual(f"look{number}", shape, _paint(box.color), box.celsius) | where)
    link: dict[str, Any] = {"@name": "all", "collision": collisions, "visual": visuals}
    model = {"@name": kind, "static": 1, "link": link}
    if kind == "floor":
        return model
    names = [collision["@name"] for collision in collisions]
    link["sensor"] = {"@name": "touch", "@type": "contact", "contact": {"collision": names}}
    touch = _system("TouchPlugin", target=_ROBOT, time=0.001, namespace="contact", enabled=1)
    return model | {"plugin": touch | {"@filename": "gz-sim-touchplugin-system"}}


def _plant(mesh: Mesh, stem: Path) -> dict[str, Any]:
    """Gazebo draws no vertex colours, so each vertex gets a texel of its own."""
    rows, columns = LEAF_GRID
    leaves = mesh.colors.reshape(-1, rows, columns, 3)
    across = math.ceil(math.sqrt(len(leaves)))
    tiles = np.resize(leaves, (across, across, rows, columns, 3)).swapaxes(1, 2)
    atlas = tiles.reshape(across * rows, across * columns, 3)
    leaf, row, column = np.indices(leaves.shape[:3]).reshape(3, -1)
    texels = np.stack([leaf % across * columns + column, leaf // across * rows + row], axis=1)
    return _textured(mesh, atlas, texels, stem)


def _tree_visual(mesh: Mesh, stem: Path) -> dict[str, Any]:
    """Each face gets vertices of its own, and one texel of a palette."""
    corners = mesh.faces.ravel()
    shades = np.rint(np.clip(mesh.colors[mesh.faces].mean(axis=1), 0, 1) * 31).astype(np.int32)
    codes, chosen = np.unique(shades @ (1024, 32, 1), return_inverse=True)
    side = math.ceil(math.sqrt(len(codes)))
    palette = np.resize(np.stack(np.unravel_index(codes, (32,) * 3), axis=1) / 31, (side, side, 3))
    apart = replace(
        mesh,
        vertices=mesh.vertices[corners],
        normals=mesh.normals[corners],
        faces=np.arange(len(corners)).reshape(-1, 3),
    )
    return _textured(
        apart, palette, np.stack([chosen % side, chosen // side], 1).repeat(3, 0), stem
    )


def _trunk(foot: Array) -> Box:
    """For the lidar to see and the robot to touch. It is hidden inside the drawn one."""
    side = 0.6 * TRUNK_WIDTH
    return Box(
        "trunk", from_xyz_rpy((*foot[:2], TRUNK_HEIGHT / 2)), (side, side, TRUNK_HEIGHT), SOIL
    )


def _textured(mesh: Mesh, atlas: Array, texels: Array, stem: Path) -> dict[str, Any]:
    picture = cv2.convertScaleAbs(atlas[..., ::-1], alpha=255)
    write_picture(texture := stem.with_suffix(".png"), picture)
    places = (texels + 0.5) / atlas.shape[1::-1] * (1, -1) + (0, 1)
    _write_obj(mesh, places, shape := stem.with_suffix(".obj"))
    surface = {"albedo_map": texture.as_uri(), "metalness": 0, "roughness": 1}
    material = _paint((1, 1, 1)) | {"pbr": {"metal": surface}}
    visual = _visual(stem.name, {"mesh": {"uri": shape.as_uri()}}, material, mesh.celsius[0])
    return visual | {"visibility_flags": _HIDDEN_FROM_LIDAR}


def _write_obj(mesh: Mesh, texels: Array | None, path: Path) -> None:
    """Both sides of each face, since the depth and thermal cameras cull the back ones."""
    count = len(mesh.vertices)
    normals = np.vstack([mesh.normals, -mesh.normals])
    faces = np.vstack([mesh.faces, mesh.faces[:, ::-1]]) + 1
    sides = faces + np.repeat([0, count], len(mesh.faces))[:, None]
    parts = {
        "v %.5f %.5f %.5f\n": mesh.vertices,
        "vt %.5f %.5f\n": np.zeros((count, 2)) if texels is None else texels,
        "vn %.3f %.3f %.3f\n": normals,
        "f %d/%d/%d %d/%d/%d %d/%d/%d\n": np.stack([faces, faces, sides], axis=-1),
    }
    lines = (form * len(rows) % tuple(rows.ravel().tolist()) for form, rows in parts.items())
    path.write_text("".join(lines), "ascii")


def _paint(color: Sequence[float] | Array) -> dict[str, Any]:
    linear = (*np.power(color, 2.2), 1)
    return {"ambient": linear, "diffuse": linear, "specular": "0 0 0 1"}


def _visual(name: str, shape: object, material: object, celsius: float) -> dict[str, Any]:
    heat = _system("Thermal", temperature=_stretched(celsius))
    return {"@name": name, "geometry": shape, "material": material, "plugin": heat}


def _stretched(celsius: float) -> float:
    return (celsius + 273.15 - _THERMAL_ZERO) * _THERMAL_STRETCH


def _system(name: str, **settings: object) -> dict[str, object]:
    dashed = "".join(f"-{letter.lower()}" if letter.isupper() else letter for letter in name)
    return {"@name": f"gz::sim::systems::{name}", "@filename": f"gz-sim{dashed}-system", **settings}


def _tree(parent: Element, tag: str, content: object) -> Element:
    """A dict gives attributes (@) and children, a list repeats the tag, and the rest is text."""
    element = SubElement(parent, tag)
    if not isinstance(content, dict):
        element.text = " ".join(map(str, content)) if isinstance(content, tuple) else str(content)
        return element
    for name, value in content.items():
        if name.startswith("@"):
            element.set(name[1:], value)
        else:
            for child in value if isinstance(value, list) else [value]:
                _tree(element, name, child)
    return element
