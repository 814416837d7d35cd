import math
from dataclasses import replace

import numpy as np
import pytest

from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.capture import CaptureInfo, Placement
from greenhouse_inspector.core.pose import from_xyz_rpy
from greenhouse_inspector.core.site import Bench
from test.scenes import MIDDLE, aimed, plain_bed, plain_capture, values

TRUTH = plain_bed().plants[MIDDLE]


def central(observations):
    return min(
        (one for one in observations if one.box),
        key=lambda one: abs(one.box[0] + one.box[2] - 1280),
    )


def with_info(**changes):
    return replace(plain_capture(), info=plain_capture().info.model_copy(update=changes))


@pytest.mark.parametrize("info", [{}, {"benches": ()}, {"benches": (), "pose": None}])
def test_sizes_match_the_truth_with_or_without_a_site_or_a_pose(lettuce, info):
    found = values(central(lettuce.observe(with_info(**info))))
    assert found["height"] == pytest.approx(TRUTH.height, abs=0.005)
    assert found["crown_width"] == pytest.approx(TRUTH.crown_width, abs=0.007)
    assert found["cover_area"] <= found["projected_area"] <= math.pi * found["diameter"] ** 2 / 4


def test_the_bench_height_is_fitted_not_taken_on_trust(lettuce):
    bench = plain_bed().site.benches[0].model_copy(update={"height": 0.96})
    assert values(aimed(lettuce.observe(with_info(benches=(bench,)))))["height"] == pytest.approx(
        TRUTH.height, abs=0.005
    )


def test_a_plant_on_no_bench_is_not_measured_from_the_nearest_one(lettuce):
    bench = plain_bed().site.benches[0].model_copy(update={"centre": (3, 2), "height": 0.9})
    plant = central(lettuce.observe(with_info(benches=(bench,), stop=None)))
    assert {"off_bench", "bench_mismatch"} & set(plant.flags)
    assert "height" not in plant.traits


def test_under_a_closed_canopy_the_sites_height_is_used(lettuce):
    capture = plain_capture()
    board_hidden = np.where(
        capture.color[..., 1] > 1.3 * capture.color[..., 0], capture.depth, np.float32(0)
    )
    assert values(aimed(lettuce.observe(replace(capture, depth=board_hidden))))[
        "height"
    ] == pytest.approx(TRUTH.height, abs=0.005)


def test_moving_and_turning_the_whole_site_changes_nothing(lettuce):
    shift, info = from_xyz_rpy((120, -45, 0), (0, 0, 2.0)), plain_capture().info
    old = info.benches[0]
    bench = Bench(
        **old.model_dump()
        | {"centre": (shift @ old.pose)[:2, 3].tolist(), "yaw_deg": math.degrees(2.0)}
    )
    moved = with_info(pose=Placement.of(shift @ info.pose.matrix()), benches=(bench,))
    assert values(aimed(lettuce.observe(moved))) == pytest.approx(
        values(aimed(lettuce.observe(plain_capture()))), rel=1e-3
    )


@pytest.mark.parametrize("factor", [4, 0.25])
@pytest.mark.parametrize("posed", [True, False])
def test_depth_off_by_four_gives_no_weight(lettuce, factor, posed):
    capture = plain_capture() if posed else replace(plain_capture(), info=CaptureInfo())
    found = lettuce.observe(replace(capture, depth=capture.depth * np.float32(factor)))
    assert len(found) >= 3
    assert not any("fresh_weight" in one.traits or "missing" in one.flags for one in found)
    assert all(set(one.flags) - {"no_thermal"} for one in found)


def test_noisy_or_absent_depth_gives_colour_and_a_flag(lettuce):
    capture = plain_capture()
    noise = np.random.default_rng(0).normal(0, 0.02, capture.depth.shape).astype(np.float32)
    for depth, flag in (
        (capture.depth + noise * (capture.depth > 0), "depth_noisy"),
        (0 * noise, "no_depth"),
        (None, "no_depth"),
    ):
        plant = central(lettuce.observe(replace(capture, depth=depth)))
        assert flag in plant.flags
        assert "exg" in plant.traits
        assert not {"height", "fresh_weight"} & set(plant.traits)


def test_eight_distortion_coefficients_are_corrected_in_a_corner(lettuce):
    lens = Camera(1280, 800, 645, 645, 640, 400, (-0.1, 0.03, 0.001, -0.001, 0.0, 0.08, 0.01, 0.0))
    pose = plain_bed().pose(70, 0.8) @ from_xyz_rpy((0.6, 0.3, 0))
    capture = plain_bed().capture(camera=lens, pose=pose)
    plant = aimed(lettuce.observe(capture))
    assert plant.box[2] < 330
    assert plant.box[3] < 300
    # From so far aside, the head hides some of its own width, so a plain lens is the measure.
    plain = aimed(
        lettuce.observe(plain_bed().capture(camera=replace(lens, distortion=()), pose=pose))
    )
    assert values(plant)["crown_width"] == pytest.approx(values(plain)["crown_width"], abs=0.006)
    assert plant.position == pytest.approx(TRUTH.middle, abs=0.02)
    uncorrected = lettuce.observe(replace(capture, camera=replace(lens, distortion=())))
    assert math.dist(uncorrected[plant.index].position, TRUTH.middle) > 0.04
