"""Every plant in a capture, placed in space as far as its depth allows."""

from dataclasses import dataclass, field

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.observation import Instance, numbered
from greenhouse_inspector.core.pose import apply
from greenhouse_inspector.core.site import Bench
from greenhouse_inspector.crops.lettuce.head import Head
from greenhouse_inspector.crops.lettuce.reconstruct import (
    depth_noise,
    median_depth,
    neighbours,
    reconstruct,
)
from greenhouse_inspector.crops.lettuce.refine import refine
from greenhouse_inspector.crops.lettuce.settings import LettuceSettings
from greenhouse_inspector.vision.board import Board, Ground, board_of_bench, board_under_plants


@dataclass
class Plant:
    instance: Instance
    flags: list[str] = field(default_factory=list)
    middle: Array | None = None  # in the camera's optical frame
    board: Board | None = None
    head: Head | None = None

    @property
    def aim_point(self) -> Array | None:
        """The middle, where it rests on a whole, clean cloud."""
        return self.middle if self.head and "cut_off" not in self.flags else None


def refined(found: list[Instance], color: Array, settings: LettuceSettings) -> list[Instance]:
    claimed = numbered(found, color.shape)
    return [refine(instance, color, claimed, settings.mask_growth) for instance in found]


def place_plants(
    capture: Capture, instances: list[Instance], numbers: Array, settings: LettuceSettings
) -> list[Plant]:
    """`numbers` is the instances painted into one picture."""
    plants = [Plant(instance) for instance in instances]
    boards = Boards(capture, numbers)
    noise = 0.0 if capture.depth is None else depth_noise(instances, capture.depth)
    for number, plant in enumerate(plants, 1):
        others = neighbours(plant.instance, numbers, number)
        if (others & plant.instance.mask).any():
            plant.flags.append("touching")
        x0, y0, x1, y1 = plant.instance.box
        if min(x0, y0, numbers.shape[1] - x1, numbers.shape[0] - y1) <= 1:
            plant.flags.append("cut_off")
        if flag := _place(plant, capture, boards, others, noise, settings):
            plant.flags.append(flag)
    return plants


class Boards:
    """The board under each part of a capture, fitted when first asked for."""

    def __init__(self, capture: Capture, numbers: Array) -> None:
        self._capture, self._numbers = capture, numbers
        self._pose = capture.info.pose.matrix() if capture.info.pose else None
        self._ground: Ground | None = None
        self._fitted: dict[Bench | None, Board | str] = {}

    def under(self, point: Array, depth: Array, camera: Camera) -> Board | str:
        pose, bench = self._pose, None
        if pose is not None and self._capture.info.benches:
            benches = self._capture.info.benches
            bench = (
                benches[0]
                if len(benches) == 1
                else min(benches, key=lambda b: float(b.gap(apply(pose, point))))
            )
        if bench not in self._fitted:
            ground = self._ground = self._ground or Ground.between(self._numbers, depth, camera)
            if bench and pose is not None:
                self._fitted[bench] = board_of_bench(ground, pose, bench)
            else:
                self._fitted[bench] = board_under_plants(ground, pose)
        return self._fitted[bench]


def _place(
    plant: Plant,
    capture: Capture,
    boards: Boards,
    others: Array,
    noise: float,
    settings: LettuceSettings,
) -> str | None:
    """Fill in what can be known, and return the flag that says what stopped the rest."""
    depth, camera, instance = capture.depth, capture.camera, plant.instance
    if depth is None or camera is None or not (typical := median_depth(instance, depth)):
        return "no_depth"
    x0, y0, x1, y1 = instance.box
    centre = np.array([[x0 + x1 - 1], [y0 + y1 - 1]]) / 2
    middle = camera.backproject(centre[0], centre[1], typical)[0].astype(float)
    board = boards.under(middle, depth, camera)
    if board != "bench_mismatch":
        plant.middle = middle
    if isinstance(board, str):
        return board
    if board.bench and not board.bench.holds(apply(board.from_camera, middle)):
        return "off_bench"
    plant.board = board
    if np.linalg.norm(middle) > settings.max_distance:
        return "too_far"
    if max(board.roughness, noise) > settings.max_depth_noise:
        return "depth_noisy"
    head = reconstruct(instance, others, capture, board, settings)
    if isinstance(head, str):
        return head
    plant.head, plant.middle = head, apply(np.linalg.inv(board.from_camera), head.middle)
    return None
