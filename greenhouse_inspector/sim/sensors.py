"""The camera head: the paper's intrinsics, and the flaws of real sensors."""

from dataclasses import dataclass

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.depth import to_metres, to_millimetres
from greenhouse_inspector.sim.render import Renderer

COLOR_CAMERA = Camera(1280, 800, 645.193, 645.193, 643.682, 347.782)
D435I_CAMERA = Camera(1280, 720, 912.0, 912.0, 639.5, 359.5)
THERMAL_CAMERA = Camera(640, 512, 520.0, 520.0, 319.5, 255.5)
HUMIDITY = 0.68
LIGHT_LUX = 14_000.0
DEPTH_NOISE_AT_ONE_METRE = 0.003
LIDAR_RANGE = 0.15, 25.0
_LIDAR_BEAMS = 450
_EDGE_STEP = 0.025
_RANGE = 0.17, 20.0


@dataclass(frozen=True)
class Exposure:
    color: Array
    depth: Array
    owners: Array  # the truth, for scoring only


def color_camera(model: str) -> Camera:
    return D435I_CAMERA if model == "d435i" else COLOR_CAMERA


def expose(
    renderer: Renderer, pose: Array, rng: np.random.Generator, camera: Camera = COLOR_CAMERA
) -> Exposure:
    view = renderer.view(camera, pose)
    color = cv2.GaussianBlur(view.color, (3, 3), 0.6)
    color += 0.006 * rng.standard_normal(view.depth.shape, np.float32)[..., None]
    picture = cv2.cvtColor(cv2.convertScaleAbs(np.maximum(color, 0), alpha=255), cv2.COLOR_RGB2BGR)
    return Exposure(picture, stereo_depth(view.depth, rng), view.owners)


def stereo_depth(depth: Array, rng: np.random.Generator) -> Array:
    """Noise that grows with the square of range, and holes and flying pixels at edges."""
    block = np.ones((3, 3), np.uint8)
    nearest, farthest = cv2.erode(depth, block), cv2.dilate(depth, block)
    edge = np.flatnonzero(farthest - nearest > _EDGE_STEP * depth)
    fate = rng.random(len(edge))
    flying, lost = edge[fate < 0.2], edge[fate > 0.75]
    noisy = depth.copy()
    noisy.flat[flying] = rng.uniform(nearest.flat[flying], farthest.flat[flying])
    # Block matching makes neighbouring pixels err together.
    noise = cv2.GaussianBlur(rng.standard_normal(depth.shape, np.float32), (0, 0), 1.0)
    noisy += noise * (DEPTH_NOISE_AT_ONE_METRE / noise.std()) * depth**2
    noisy.flat[lost] = 0
    noisy[
        (depth < _RANGE[0])
        | (depth > _RANGE[1])
        | (noisy < _RANGE[0])
        | (noise > 2.8 * noise.std())
    ] = 0
    return to_metres(to_millimetres(noisy))


def thermal_counts(
    renderer: Renderer, pose: Array, rng: np.random.Generator, camera: Camera = THERMAL_CAMERA
) -> Array:
    """Hundredths of a kelvin."""
    celsius = cv2.GaussianBlur(renderer.celsius(camera, pose), (0, 0), 0.9)
    celsius += 0.05 * rng.standard_normal(celsius.shape, np.float32)
    return np.asarray(np.rint((celsius + 273.15) * 100), np.uint16)


def lidar_ranges(renderer: Renderer, pose: Array, rng: np.random.Generator) -> Array:
    """One turn, anticlockwise from straight ahead. No return is infinity (REP 117)."""
    bearings = np.linspace(0, 2 * np.pi, _LIDAR_BEAMS, endpoint=False)
    beams = np.stack([np.cos(bearings), np.sin(bearings), 0 * bearings], axis=1) @ pose[:3, :3].T
    ranges = renderer.distances(pose[:3, 3], beams) + rng.normal(0, 0.01, _LIDAR_BEAMS)
    return np.where(ranges < LIDAR_RANGE[1], ranges, np.inf)
