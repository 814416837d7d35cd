"""Finds where the camera really sits on the head, from views of a chessboard."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import BODY_FROM_OPTICAL, apply, from_xyz_rpy, look_at
from greenhouse_inspector.core.site import Site, Slot
from greenhouse_inspector.robot.route import Stop, View, camera_heading, stop_for
from greenhouse_inspector.robot.scara import Scara
from greenhouse_inspector.robot.settings import Mount, ViewSettings

_FEWEST_VIEWS = 6
_WORST_PIXELS = 2.0


class Chessboard(NamedTuple):
    columns: int  # inner corners
    rows: int
    square: float

    def corners(self) -> Array:
        """About its middle."""
        rows, columns = np.indices((self.rows, self.columns)).reshape(2, -1)
        flat = np.stack([columns, rows, 0 * rows], axis=1) * self.square
        return np.asarray(flat - flat.mean(axis=0))


class HandEye(NamedTuple):
    mount: Mount
    views: int
    pixels_before: float
    pixels_after: float


def stop_around(slot: Slot, site: Site, arm: Scara) -> Stop:
    """Views of a board that lies on the slot, turned about both of the head's axes."""
    views = [
        View.of(look_at(slot.position, camera_heading(slot, slant), math.radians(tilt), distance))
        for (tilt, distance), slant in product(((45, 0.7), (60, 0.6), (75, 0.7)), (-20, -7, 7, 20))
    ]
    at = stop_for(slot, site, arm, ViewSettings()).at
    return Stop(name="hand-eye", at=at, views=tuple(views))


def solve(captures: Sequence[Capture], board: Chessboard, mount: Mount) -> HandEye:
    """`mount` is the one with which the captures' poses were computed."""
    views = [view for capture in captures if (view := _sighting(capture, board))]
    if len(views) < _FEWEST_VIEWS:
        raise InputError(
            f"a board of {board.columns} by {board.rows} inner corners shows in {len(views)} of "
            f"{len(captures)} captures; {_FEWEST_VIEWS} are needed"
        )
    corners, first = board.corners(), views[0][0] @ views[0][3]
    axes = np.array([pose[:3, :3].ravel() for pose, *_ in views])
    if np.linalg.svd(axes - axes.mean(axis=0), compute_uv=False)[1] < 0.2:
        raise InputError("the captures must differ in both pan and tilt")
    # A chessboard looks the same upside down, so its corners may come in either order.
    found = [
        pixels if (pose @ seen)[:3, 0] @ first[:3, 0] > 0 else pixels[::-1]
        for pose, _, pixels, seen in views
    ]

    def errors(board_change: Array, mount_change: Array) -> Array:
        placed = apply(first @ _rigid(board_change), corners)
        return np.concatenate(
            [
                camera.project(apply(np.linalg.inv(pose @ _rigid(mount_change)), placed)) - pixels
                for (pose, camera, *_), pixels in zip(views, found, strict=True)
            ]
        ).ravel()

    before = least_squares(lambda change: errors(change, np.zeros(6)), np.zeros(6))
    after = least_squares(lambda both: errors(both[:6], both[6:]), np.r_[before.x, np.zeros(6)])
    rms_before, rms_after = (math.sqrt(2 * np.mean(fit.fun**2)) for fit in (before, after))
    if rms_after > _WORST_PIXELS:
        raise InputError(
            f"no mount explains the views better than {rms_after:.1f} px; check the square's "
            "size, and that neither board nor base moved"
        )
    change = BODY_FROM_OPTICAL @ _rigid(after.x[6:]) @ BODY_FROM_OPTICAL.T
    pose = from_xyz_rpy(mount[:3], mount[3:]) @ change
    angles = Rotation.from_matrix(pose[:3, :3]).as_euler("xyz")
    return HandEye(
        tuple(np.r_[pose[:3, 3], angles].round(5).tolist()), len(views), rms_before, rms_after
    )


def _sighting(capture: Capture, board: Chessboard) -> tuple[Array, Camera, Array, Array] | None:
    """The camera's pose and lens, the corners' pixels, and the board's pose as seen."""
    if not (capture.camera and capture.info.pose):
        return None
    shown, pixels = cv2.findChessboardCornersSB(capture.color, board[:2], cv2.CALIB_CB_ACCURACY)
    if not shown:
        return None
    camera = capture.camera
    _, turn, shift = cv2.solvePnP(
        board.corners(), pixels, camera.matrix, np.array(camera.distortion)
    )
    seen = _rigid(np.r_[shift.ravel(), turn.ravel()])
    return capture.info.pose.matrix(), camera, pixels.reshape(-1, 2), seen


def _rigid(change: Array) -> Array:
    pose = from_xyz_rpy(change[:3])
    pose[:3, :3] = cv2.Rodrigues(change[3:])[0]
    return pose
