"""Registers a site's benches to a SLAM map, in which only their legs show."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import FloorPose, apply, wrap
from greenhouse_inspector.core.site import Site
from greenhouse_inspector.robot.occupancy import OCCUPIED, Grid
from greenhouse_inspector.robot.route import home_of

_WIDEST_LEG = 0.3
_TOLERANCE = 0.15
_LEAST_MATCHED = 0.7  # of the corner legs
# How well the start of mapping must be known, to tell a site from its mirror image.
_START_METRES, _START_RADIANS = 2.0, math.radians(60)


class Alignment(NamedTuple):
    site: Site
    shift: FloorPose  # of the site's frame, in the map
    matched: int
    corners: int
    rms: float


def find_legs(grid: Grid) -> Array:
    """The middles of small, free-standing obstacles."""
    occupied = np.uint8(grid.cells == OCCUPIED)
    _, blobs, sizes, _ = cv2.connectedComponentsWithStats(cv2.dilate(occupied, np.ones((3, 3))))
    cells = np.argwhere(occupied)
    owner = blobs[tuple(cells.T)]
    counts = np.bincount(owner, minlength=len(sizes))
    sums = np.stack([np.bincount(owner, axis, len(sizes)) for axis in cells.T], axis=1)
    small = (counts > 0) & ((sizes[:, 2:4].max(axis=1) - 2) * grid.resolution <= _WIDEST_LEG)
    return grid.centre(sums[small] / counts[small, None])


def align(site: Site, grid: Grid, start: FloorPose | None = None) -> Alignment:
    """`start` is roughly where mapping began, in the site's frame: its home by default."""
    legs = find_legs(grid)
    corners = np.vstack([bench.corners(bench.leg_inset)[:, :2] for bench in site.benches])
    fits = _fits(corners, legs, site) if len(legs) >= 3 else []
    best = max((matched for matched, *_ in fits), default=0)
    if best < _LEAST_MATCHED * len(corners):
        raise InputError(
            f"at best {best} of the benches' {len(corners)} corner legs lie on the map's "
            f"{len(legs)} legs; check each bench's length, rows, centre and leg_inset"
        )
    start = start or home_of(site)
    # A SLAM map's origin is where mapping began.
    equal = [(fit, FloorPose.of(np.linalg.inv(fit[2].matrix()))) for fit in fits if fit[0] == best]
    likely = [
        fit
        for fit, began in equal
        if math.dist(began[:2], start[:2]) < _START_METRES
        and abs(wrap(began.yaw - start.yaw)) < _START_RADIANS
    ]
    if len(equal) > 1 and len(likely) != 1:
        starts = " or ".join("{:.1f} {:.1f} {:.0f}".format(*b.to_degrees()) for _, b in equal[:4])
        raise InputError(
            f"the benches fit the map in {len(equal)} ways; say where mapping began, in the "
            f"site's frame, with --start {starts}"
        )
    matched, rms, shift = likely[0] if likely else equal[0][0]
    return Alignment(_moved(site, shift), shift, matched, len(corners), rms)


def _fits(corners: Array, legs: Array, site: Site) -> list[tuple[int, float, FloorPose]]:
    """Lay each long side of the longest bench on every pair of legs that far apart."""
    tree, points, targets = KDTree(legs), corners @ (1, 1j), legs @ (1, 1j)
    first = 4 * int(np.argmax([bench.length for bench in site.benches]))
    turns, shifts = [], []
    for one, other in points[first : first + 4].reshape(2, 2):
        pairs = tree.query_pairs(abs(other - one) + _TOLERANCE, output_type="ndarray")
        a, b = targets[np.vstack([pairs, pairs[:, ::-1]])].T
        a, b = (end[np.abs(b - a) > abs(other - one) - _TOLERANCE] for end in (a, b))
        turns.append(turn := np.exp(1j * np.angle((b - a) / (other - one))))
        shifts.append((a + b) / 2 - turn * (one + other) / 2)

    def nearest(moved: Array) -> tuple[Array, Array]:
        distance, leg = tree.query(np.stack([moved.real, moved.imag], axis=-1))
        return distance < _TOLERANCE, leg

    near, leg = nearest(np.concatenate(turns)[:, None] * points + np.concatenate(shifts)[:, None])
    fits: dict[tuple[int, ...], tuple[int, float, FloorPose]] = {}
    for guess in np.argsort(-near.sum(axis=1))[:100]:
        used, chosen = near[guess], leg[guess]
        for _ in range(3):
            source, target = points[used], targets[chosen[used]]
            angle = float(np.angle(np.vdot(source - source.mean(), target - target.mean())))
            shift = target.mean() - np.exp(1j * angle) * source.mean()
            used, chosen = nearest(moved := np.exp(1j * angle) * points + shift)
        rms = float(np.sqrt(np.mean(np.abs(moved - targets[chosen])[used] ** 2)))
        pose = FloorPose(float(shift.real), float(shift.imag), angle)
        fits[tuple(np.where(used, chosen, -1))] = int(used.sum()), rms, pose
    return list(fits.values())


def _moved(site: Site, shift: FloorPose) -> Site:
    benches = [
        bench.model_copy(
            update={
                "centre": tuple(apply(shift.matrix(), bench.pose[:3, 3])[:2].round(3).tolist()),
                "yaw_deg": round(bench.yaw_deg + math.degrees(shift.yaw), 3),
            }
        )
        for bench in site.benches
    ]
    home = FloorPose.of(shift.matrix() @ home_of(site).matrix()).to_degrees()
    return site.model_copy(update={"benches": tuple(benches), "home": home})
