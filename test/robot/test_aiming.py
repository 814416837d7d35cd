import math
from itertools import pairwise

import numpy as np
import pytest

from benchmarks.aiming import aiming_errors
from greenhouse_inspector.core.pose import FloorPose, apply
from greenhouse_inspector.core.site import Bench, Site, read_site
from greenhouse_inspector.robot.aiming import Aimer
from greenhouse_inspector.robot.description import Description
from greenhouse_inspector.robot.faults import Refused
from greenhouse_inspector.robot.motion import durations
from greenhouse_inspector.robot.route import patrol_order, stop_for
from greenhouse_inspector.robot.scara import Scara
from greenhouse_inspector.robot.settings import ArmSettings, ViewSettings

ARM, SITE = Scara(Description()), read_site()


class Rig:
    """An arm that goes where it is told, and a camera that sees one plant exactly."""

    def __init__(self, slot, view, site=SITE, height=0.12, parked=(0, 0, 0)):
        self.base = FloorPose(*np.add(stop_for(site.slot(slot), site, ARM, view).pose, parked))
        self.plant = site.slot(slot).position + np.array([0.02, -0.02, height / 2])
        self.path = [np.array(ArmSettings().folded)]
        self.aimer = Aimer(self, ARM, site, view, ArmSettings())

    def joints(self):
        return self.path[-1]

    def base_pose(self):
        return self.base

    def follow(self, waypoints, seconds):
        self.path += waypoints

    def settle(self, seconds):
        pass

    def look(self):
        return [apply(np.linalg.inv(self.base.matrix() @ ARM.forward(self.joints())), self.plant)]

    def lens_track(self):
        swept = np.vstack([np.linspace(a, b, 50) for a, b in pairwise(self.path)])
        return np.array([(self.base.matrix() @ ARM.forward(joints))[:3, 3] for joints in swept])


@pytest.mark.parametrize("slot", [f"{bench}-r{row}-c7" for bench in "AB" for row in (1, 2, 3, 4)])
@pytest.mark.parametrize("parked", [(0.05, 0, 0.035), (0, -0.05, -0.035), (-0.035, 0.035, 0)])
def test_every_row_is_reached_at_40_degrees_however_the_base_parks(slot, parked):
    rig = Rig(slot, ViewSettings(), parked=parked)
    assert rig.aimer.aim(slot) == (2, ())
    assert rig.look()[0] == pytest.approx([0, 0, 1], abs=1e-6)
    assert math.degrees(rig.joints()[4]) == pytest.approx(40)


def test_a_head_too_tall_for_the_lift_gets_the_nearest_view_flagged():
    rig = Rig("A-r2-c7", ViewSettings(), height=0.36)
    assert rig.aimer.aim("A-r2-c7").flags == ("view_adjusted",)
    assert rig.look()[0] == pytest.approx([0, 0, 1], abs=1e-6)


def test_a_square_side_view_is_refused_in_a_narrow_aisle_and_the_arm_stays_folded():
    rig = Rig("A-r1-c7", ViewSettings(elevation_deg=0))
    with pytest.raises(Refused, match="too close to a bench"):
        rig.aimer.aim("A-r1-c7")
    assert len(rig.path) == 1


@pytest.mark.parametrize(("slant", "aisle"), [(45, 0.9), (0, 1.6)])
def test_a_side_view_works_with_a_slant_or_a_wider_aisle_and_keeps_off_the_crop(slant, aisle):
    benches = [
        b.model_copy(update={"centre": (4, math.copysign(0.4 + aisle / 2, b.centre[1]))})
        for b in SITE.benches
    ]
    site = Site(aisle_width=aisle, benches=benches)
    rig = Rig("A-r1-c7", ViewSettings(elevation_deg=0, slant_deg=slant), site)
    assert rig.aimer.aim("A-r1-c7").flags == ()
    rig.aimer.fold()
    track = rig.lens_track()
    assert np.abs(track[track[:, 2] < 1.3, 1]).max() < aisle / 2 - 0.1
    assert rig.joints() == pytest.approx(ArmSettings().folded)


def test_the_folded_arm_is_inside_the_bases_outline():
    assert (
        np.abs(ARM.skeleton(np.array(ArmSettings().folded))) + 0.07
        < np.divide(Description().footprint, 2)
    ).all()


def test_no_joint_is_asked_to_pass_its_speed_limit():
    [seconds] = durations(ARM, [np.zeros(5), np.array([0.5, 1, 1, 1, 1])])
    assert 1.5 * 0.5 / seconds == pytest.approx(0.25)


def test_a_bench_between_two_aisles_is_served_from_the_nearer():
    site = Site(benches=[Bench(name="C", height=1, centre=(0, 0), length=1, rows=6, aisle="both")])
    sides = [
        stop_for(site.slot(f"C-r{row}-c1"), site, ARM, ViewSettings()).pose.y for row in range(1, 7)
    ]
    assert sides == pytest.approx([-1.05] * 3 + [1.05] * 3)
    assert sorted(patrol_order(site)) == sorted(site.slots)


def test_the_loop_closes_on_rendered_pictures_through_the_real_detector():
    ranges, pixels, moves = aiming_errors(slots=16, seed=77).T
    assert np.mean((ranges <= 0.01) & (pixels <= 10)) >= 15 / 16
    assert moves.max() <= 3
