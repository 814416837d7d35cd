"""Triangle meshes with colour and temperature at each vertex."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pose import apply


@dataclass(frozen=True)
class Mesh:
    vertices: Array
    normals: Array
    colors: Array  # reflectance, RGB from 0 to 1
    celsius: Array
    grain: Array  # strength of the fine texture
    owners: Array  # the plant's number from 1, or 0 for anything else
    faces: Array

    def moved(self, pose: Array) -> "Mesh":
        turned = self.normals @ pose[:3, :3].T
        return replace(self, vertices=apply(pose, self.vertices), normals=turned)


def join(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]])
    shifted = [replace(m, faces=m.faces + start) for m, start in zip(meshes, starts, strict=True)]
    return Mesh(*(np.concatenate([getattr(m, f.name) for m in shifted]) for f in fields(Mesh)))


def sheets(grids: Array, colors: Array, celsius: float, grain: float, owner: int = 0) -> Mesh:
    """Surfaces from (sheets, rows, columns, 3) points. `colors` broadcasts to that shape."""
    normals = np.cross(np.gradient(grids, axis=1), np.gradient(grids, axis=2))
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-18
    index = np.arange(grids[..., 0].size).reshape(grids.shape[:3])
    a, b, c, d = index[:, :-1, :-1], index[:, 1:, :-1], index[:, 1:, 1:], index[:, :-1, 1:]
    return Mesh(
        vertices=grids.reshape(-1, 3),
        normals=normals.reshape(-1, 3),
        colors=np.broadcast_to(colors, grids.shape).reshape(-1, 3),
        celsius=np.full(index.size, celsius),
        grain=np.full(index.size, grain),
        owners=np.full(index.size, owner),
        faces=np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3),
    )


def boxes(
    centres: Array, size: Sequence[float], color: Array, celsius: float, grain: float
) -> Mesh:
    corners = np.indices((2, 2, 2)).transpose(1, 2, 3, 0) - 0.5
    sides = np.stack([np.take(corners, end, axis) for axis in range(3) for end in (0, 1)])
    grids = np.reshape(centres, (-1, 1, 1, 1, 3)) + sides * size
    return sheets(grids.reshape(-1, 2, 2, 3), color, celsius, grain)


def discs(centres: Array, radius: float, color: Array, celsius: float) -> Mesh:
    angles = np.linspace(0, 2 * np.pi, 13)
    rim = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1) * radius
    return sheets(
        np.reshape(centres, (-1, 1, 1, 3)) + np.stack([rim * 0.01, rim]), color, celsius, 0.3
    )
