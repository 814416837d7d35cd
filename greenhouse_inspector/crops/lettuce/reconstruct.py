"""From masks and depth to one clean cloud for each plant."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.observation import Instance
from greenhouse_inspector.core.pose import apply
from greenhouse_inspector.crops.lettuce.head import Head
from greenhouse_inspector.crops.lettuce.settings import LettuceSettings
from greenhouse_inspector.crops.lettuce.tray import FEWEST_POINTS
from greenhouse_inspector.vision.board import Board
from greenhouse_inspector.vision.clouds import largest_cluster

_MOST_POINTS = 9000
_BORDER = 3  # pixels by which the line between two plants may be wrong
_BOARD_SKIN = 0.006
_BLOCK = np.ones((3, 3), np.uint8)
_NO_READING = np.float32(100)


def median_depth(instance: Instance, depth: Array) -> float | None:
    """None when under a third of the plant has a reading."""
    step = 1 + int((instance.mask.size / 1000) ** 0.5)
    under = depth[instance.window][::step, ::step][instance.mask[::step, ::step]]
    readings = np.sort(under[under > 0])
    return float(readings[len(readings) // 2]) if 3 * len(readings) > len(under) else None


def neighbours(instance: Instance, numbers: Array, number: int) -> Array:
    """Which pixels of the instance's box are at or near another plant."""
    x0, y0, x1, y1 = instance.box
    left, top = max(x0 - _BORDER, 0), max(y0 - _BORDER, 0)
    patch = numbers[top : y1 + _BORDER, left : x1 + _BORDER]
    near = cv2.dilate(((patch != number) & (patch > 0)).view(np.uint8), _BLOCK, iterations=_BORDER)
    return np.asarray(near[y0 - top : y1 - top, x0 - left : x1 - left].view(bool))


def crowding(mask: Array, others: Array) -> float:
    """The share of the outline that meets other plants."""
    rim = others[mask & ~_inside(mask)]
    return float(np.count_nonzero(rim) / len(rim)) if len(rim) else 0.0


def _inside(mask: Array) -> Array:
    eroded = cv2.erode(
        mask.view(np.uint8), _BLOCK, borderType=cv2.BORDER_CONSTANT, borderValue=(0,)
    )
    return np.asarray(eroded.view(bool))


def reconstruct(
    instance: Instance, others: Array, capture: Capture, board: Board, settings: LettuceSettings
) -> Head | str:
    """The plant's cloud, or the flag that says why there is none."""
    depth, camera = capture.depth, capture.camera
    if depth is None or camera is None or not (typical := median_depth(instance, depth)):
        return "no_depth"
    step = math.ceil((np.count_nonzero(instance.mask) / _MOST_POINTS / 2) ** 0.5)
    mask = instance.mask[::step, ::step]
    raw = depth[instance.window][::step, ::step]
    gate = max(0.1, max(instance.mask.shape) * typical / camera.fx)
    readings = mask & (raw > 0) & (np.abs(raw - np.float32(typical)) < gate)
    # The rim's depth is often the ground's, a neighbour's or a blend, so it is filled from inside.
    inner = _inside(mask) & ~others[::step, ::step]
    trusted = readings & inner if 3 * np.count_nonzero(inner) > np.count_nonzero(mask) else readings
    filled = np.where(trusted, raw, _NO_READING)
    for _ in range(_BORDER + 2):
        filled = np.where(filled < _NO_READING, filled, cv2.erode(filled, _BLOCK))
    smooth = cv2.medianBlur(filled, 3)
    rows, columns = np.nonzero(mask & (smooth < _NO_READING))
    if len(rows) < FEWEST_POINTS:
        return "too_few_points"
    seen = camera.backproject(
        columns * step + instance.box[0], rows * step + instance.box[1], smooth[rows, columns]
    )
    colors = (
        capture.color[instance.window][::step, ::step]
        .reshape(-1, 3)
        .take(rows * mask.shape[1] + columns, axis=0)
    )
    spacing = step * typical / camera.fx
    crowded = crowding(mask, others[::step, ::step])
    head = Head(
        apply(board.from_camera, seen),
        board.from_camera[:3, 3],
        spacing,
        colors,
        crowded,
        fringe=spacing,
    )
    head = head.keeping(np.abs(head.points[:, 2]) > _BOARD_SKIN)
    radius = max(settings.cluster_radius, 5 * spacing)
    head = head.keeping(largest_cluster(head.points, radius, settings.cluster_min_points))
    return head if len(head.points) >= max(FEWEST_POINTS, 0.2 * len(rows)) else "too_flat"


def depth_noise(instances: Sequence[Instance], depth: Array) -> float:
    """How far neighbouring readings on the first few plants scatter, as a standard deviation."""
    bends = [np.zeros(1, np.float32)]
    for instance in instances[:6]:
        patch = depth[instance.window][::3, ::2]
        usable = instance.mask[::3, ::2] & (patch > 0)
        bends.append(np.abs(np.diff(patch, 2))[usable[:, :-2] & usable[:, 1:-1] & usable[:, 2:]])
    # Leaf edges are real steps, so the smoothest third speaks for the sensor.
    pooled = np.concatenate(bends)
    return 0.95 * float(np.partition(pooled, len(pooled) // 3)[len(pooled) // 3])
