"""Which slot each plant stands in, and which slots are bare."""

from collections.abc import Sequence

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.pose import FloorPose, apply, from_xyz_rpy
from greenhouse_inspector.core.site import Slot

_CATCHMENT = 0.45  # of the spacing
_FEWEST_FOR_GRID = 5
_LEAST_AGREEMENT = 0.6
_TURNS = np.radians(np.linspace(-4, 4, 33))
_BARE = 0.015  # metres off the board
_PROBES = (
    np.array([(x, y, 0.0) for x in (-1, -0.5, 0, 0.5, 1) for y in (-1, -0.5, 0, 0.5, 1)]) * 0.025
)


def map_correction(positions: Sequence[Array], capture: Capture) -> Array:
    """The small move that puts the plants on their bench's grid, undoing localisation error.

    Each plant's place is a phase of the grid. The turn that makes the phases agree is sought,
    and their mean is then the shift, which is right while it is under half the spacing.
    """
    points = np.array(positions)
    if not (capture.info.benches and capture.info.pose and len(points) >= _FEWEST_FOR_GRID):
        return np.eye(4)
    bench = max(capture.info.benches, key=lambda one: np.count_nonzero(one.gap(points) < 0.1))
    lens = bench.local(np.array(capture.info.pose.position))[:2] @ (1, 1j)
    first = bench.local(bench.slots()[0].position)[:2] @ (1, 1j)
    seen = bench.local(points[bench.gap(points) < 0.1])[:, :2] @ (1, 1j)
    if len(seen) < _FEWEST_FOR_GRID:
        return np.eye(4)
    turned = (seen - lens) * np.exp(1j * _TURNS)[:, None] + lens - first
    phases = np.exp(2j * np.pi * np.stack([turned.real, turned.imag]) / bench.spacing).mean(axis=2)
    best = int(np.abs(phases).sum(axis=0).argmax())
    if np.abs(phases[:, best]).min() < _LEAST_AGREEMENT:
        return np.eye(4)
    x, y = -np.angle(phases[:, best]) / (2 * np.pi) * bench.spacing
    pivot = bench.pose @ from_xyz_rpy(np.array([lens.real, lens.imag, 0]))
    return np.asarray(pivot @ FloorPose(x, y, _TURNS[best]).matrix() @ np.linalg.inv(pivot))


def match_slots(positions: Sequence[Array | None], capture: Capture) -> list[Slot | None]:
    """By place in the map alone, so a gap shifts nobody. A slot goes to the nearest claimant."""
    slots = [slot for bench in capture.info.benches for slot in bench.slots()]
    matched: list[Slot | None] = [None] * len(positions)
    places = np.array([slot.position[:2] for slot in slots])
    claims = []
    for index, position in enumerate(positions):
        if position is not None and slots:
            distances = np.hypot(*(places - position[:2]).T)
            claims.append((float(distances.min()), index, slots[int(distances.argmin())]))
    taken = set()
    for distance, index, slot in sorted(claims):
        if distance < _CATCHMENT * slot.bench.spacing and slot.name not in taken:
            taken.add(slot.name)
            matched[index] = slot
    return matched


def unclaimed_slots(
    capture: Capture, pose: Array, numbers: Array, taken: set[str], reach: float
) -> list[tuple[Slot, str]]:
    """Slots seen to be bare are `missing`. The aimed one, if it cannot be seen, is `not_found`."""
    unclaimed = []
    for bench in capture.info.benches if capture.info.pose else ():
        slots = bench.slots()
        near = (
            np.linalg.norm(np.array([slot.position for slot in slots]) - pose[:3, 3], axis=1)
            < reach
        )
        for slot in (
            slot
            for slot, close in zip(slots, near, strict=True)
            if close and slot.name not in taken
        ):
            if _is_bare(slot, capture, pose, numbers):
                unclaimed.append((slot, "missing"))
            elif slot.name == capture.info.stop:
                unclaimed.append((slot, "not_found"))
    return unclaimed


def _is_bare(slot: Slot, capture: Capture, pose: Array, numbers: Array) -> bool:
    """A neighbour may hide the hole, so it is enough to see through where a plant would stand."""
    if capture.depth is None or capture.camera is None:
        return False
    for lift in (0.0, 0.04):
        probes = apply(np.linalg.inv(pose), slot.position + _PROBES + (0, 0, lift))
        if (probes[:, 2] < 0.1).any():
            return False
        pixels = np.rint(capture.camera.project(probes)).astype(int)
        if (pixels < 0).any() or (pixels >= numbers.shape[::-1]).any():
            return False
        columns, rows = pixels.T
        depth = capture.depth[rows, columns]
        above = (
            apply(pose, capture.camera.backproject(columns, rows, depth))[:, 2] - slot.position[2]
        )
        board = (np.abs(above) < _BARE) & (numbers[rows, columns] == 0)
        through = (depth > probes[:, 2] + 0.02) & (above > -_BARE) & (lift > 0)
        if np.count_nonzero((board | through) & (depth > 0)) >= 0.85 * max(
            int(np.count_nonzero(depth)), 15
        ):
            return True
    return False
