"""Ray casts a mesh into colour, exact depth, temperature and plant numbers."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.sim.mesh import Mesh

_SKY = (0.75, 0.8, 0.85)
_TEXELS_PER_METRE = 450


@dataclass(frozen=True)
class Light:
    sun: tuple[float, float, float] = (0.3, -0.25, 0.92)  # unit vector towards it
    direct: float = 0.4
    diffuse: float = 0.72
    tint: tuple[float, float, float] = (1.0, 1.0, 1.0)


@dataclass(frozen=True)
class View:
    color: Array  # RGB, 1 is white
    depth: Array  # metres, 0 where nothing was hit
    owners: Array


class Renderer:
    def __init__(self, mesh: Mesh, light: Light) -> None:
        self._light = light
        self._scene = EmbreeScene()
        TriangleMesh(self._scene, mesh.vertices.astype(np.float32), mesh.faces.astype(np.int32))
        sunlit = np.abs(mesh.normals @ light.sun) * light.direct
        skylit = (0.75 + 0.25 * np.abs(mesh.normals[:, 2])) * light.diffuse
        shading = np.column_stack([mesh.colors * light.tint, sunlit, skylit, mesh.grain])
        # A last vertex and face stand for the sky, which a ray that misses indexes as -1.
        self._shading = np.vstack([shading, [*_SKY, 0, 1, 0]]).astype(np.float32)
        self._corners = np.vstack([mesh.faces, [-1, -1, -1]]).T.astype(np.int32).copy()
        self._owners = np.append(mesh.owners[mesh.faces[:, 0]], 0).astype(np.int32)
        self._celsius = np.append(mesh.celsius[mesh.faces[:, 0]], 15).astype(np.float32)

    def view(self, camera: Camera, pose: Array, shadow_step: int = 3) -> View:
        """Shadows are soft under glass, so they are traced only every `shadow_step` pixels."""
        shape = camera.height, camera.width
        rays, hits = self._cast(camera, pose)
        face = hits["primID"]
        depth = np.where(face >= 0, hits["tfar"], np.float32(0))
        u, v = (np.where(face >= 0, hits[name], np.float32(0))[:, None] for name in "uv")
        a, b, c = (self._shading.take(corner.take(face), axis=0) for corner in self._corners)
        surface = (a + u * (b - a) + v * (c - a)).reshape(*shape, -1)
        # Stopping short of the surface keeps it from shadowing itself.
        points = (rays * (depth[:, None] - 0.002) + pose[:3, 3].astype(np.float32)).reshape(
            *shape, 3
        )
        sunshine, open_sky = self._exposure(points, shadow_step)
        light = surface[..., 3] * sunshine + surface[..., 4] * (0.45 + 0.55 * open_sky)
        light *= 1 + surface[..., 5] * _grain(points)
        return View(
            surface[..., :3] * light[..., None],
            depth.reshape(shape),
            self._owners[face].reshape(shape),
        )

    def unlit(self, camera: Camera, pose: Array) -> View:
        """Each face in one flat colour, which is several times quicker than a lit view."""
        _, hits = self._cast(camera, pose)
        face = hits["primID"].reshape(camera.height, camera.width)
        depth = np.where(face >= 0, hits["tfar"].reshape(face.shape), np.float32(0))
        return View(
            self._shading.take(self._corners[0][face], axis=0)[..., :3], depth, self._owners[face]
        )

    def celsius(self, camera: Camera, pose: Array) -> Array:
        _, hits = self._cast(camera, pose)
        return np.asarray(self._celsius[hits["primID"]].reshape(camera.height, camera.width))

    def distances(self, origin: Array, directions: Array) -> Array:
        origins = np.tile(origin.astype(np.float32), (len(directions), 1))
        return np.asarray(
            self._scene.run(origins, directions.astype(np.float32), output=1)["tfar"], float
        )

    def _cast(self, camera: Camera, pose: Array) -> tuple[Array, dict[str, Array]]:
        # Rays have unit z, so the distance along one is the pixel's depth.
        rays = _rays(camera) @ pose[:3, :3].T.astype(np.float32)
        origins = np.tile(pose[:3, 3].astype(np.float32), (len(rays), 1))
        return rays, self._scene.run(origins, rays, output=1)

    def _exposure(self, points: Array, step: int) -> tuple[Array, Array]:
        """How much of the sun, and of the sky, each point sees."""
        sparse = points[step // 2 :: step, step // 2 :: step]
        origins = np.ascontiguousarray(sparse.reshape(-1, 3))

        def clear(directions: Array) -> Array:
            blocked = self._scene.run(origins, directions.astype(np.float32), query="OCCLUDED") >= 0
            return np.asarray(~blocked, np.float32).reshape(sparse.shape[:2])

        # Each point of a 3x3 block tries another part of the sky, and the block shares the answer.
        rows, columns = np.indices(sparse.shape[:2]).reshape(2, -1) % 3 - 1
        sky = cv2.blur(clear(np.stack([rows, columns, np.ones(len(rows))], axis=1)), (3, 3))
        sun = cv2.GaussianBlur(clear(np.tile(self._light.sun, (len(origins), 1))), (0, 0), 0.8)
        return cv2.resize(sun, points.shape[1::-1]), cv2.resize(sky, points.shape[1::-1])


@cache
def _rays(camera: Camera) -> Array:
    rows, columns = np.indices((camera.height, camera.width)).reshape(2, -1)
    return camera.backproject(columns, rows, 1.0)


@cache
def _grain_tile() -> Array:
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(512), np.fft.fftfreq(512)))
    spectrum = np.fft.fft2(np.random.default_rng(0).normal(size=(512, 512)))
    tile = np.fft.ifft2(spectrum / (frequency + 0.01) * np.exp(-((frequency / 0.3) ** 2))).real
    return np.asarray(tile / tile.std(), np.float32)


def _grain(points: Array) -> Array:
    x, y = (((points[..., i] + 0.7 * points[..., 2]) * _TEXELS_PER_METRE) for i in (0, 1))
    x, y = (texel - 512 * np.floor(texel / 512) for texel in (x, y))
    return np.asarray(cv2.remap(_grain_tile(), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP))
