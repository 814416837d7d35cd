"""Closed-loop aiming at random slots of the reference site, against the simulator's truth."""

import math
from collections.abc import Iterator

import numpy as np

from benchmarks.measuring import Row, row
from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pose import apply
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.crops.lettuce.crop import Measurer
from greenhouse_inspector.robot.aiming import Aimer
from greenhouse_inspector.robot.description import CAMERA_FRAME
from greenhouse_inspector.robot.route import stop_for
from greenhouse_inspector.robot.scara import Scara
from greenhouse_inspector.robot.settings import ArmSettings, ViewSettings
from greenhouse_inspector.sim.direct import DirectRobot
from greenhouse_inspector.sim.sensors import COLOR_CAMERA
from greenhouse_inspector.sim.world import World


def aiming_errors(slots: int, seed: int) -> Array:
    """For each slot: metres off 1 m, pixels off the principal point, and moves."""
    site, view = read_site(), ViewSettings()
    world = World(site, seed)
    arm = Scara(world.description)
    robot = DirectRobot(world, Measurer().aim_points, lambda _: None)
    aimer = Aimer(robot, arm, site, view, ArmSettings())
    rows = []
    for slot in np.random.default_rng(seed).choice(list(world.scene.plants), slots, replace=False):
        aimer.fold()
        robot.go_to(stop_for(site.slot(slot), site, arm, view).pose)
        moves, _ = aimer.aim(slot)
        middle = apply(np.linalg.inv(world.pose_of(CAMERA_FRAME)), world.scene.plants[slot].middle)
        rows.append(
            (
                abs(math.hypot(*middle) - 1),
                math.hypot(*middle[:2]) / middle[2] * COLOR_CAMERA.fx,
                moves,
            )
        )
    return np.array(rows)


def run() -> Iterator[Row]:
    ranges, pixels, moves = aiming_errors(slots=200, seed=9001).T
    for name, ours, unit in (
        (
            "within 10 mm and 10 px, of 200 slots",
            100 * np.mean((ranges <= 0.01) & (pixels <= 10)),
            "%",
        ),
        ("range error, RMS", 1000 * np.sqrt(np.mean(ranges**2)), "mm"),
        ("pointing error, RMS", np.sqrt(np.mean(pixels**2)), "px"),
        ("moves, mean", moves.mean(), "moves"),
        ("moves, most", moves.max(), "moves"),
    ):
        yield row(name, ours, unit)
