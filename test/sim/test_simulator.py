import math

import numpy as np
import pytest

from greenhouse_inspector.core.pose import FloorPose, apply, wrap
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.site import Bench, Site, Sowing, read_site
from greenhouse_inspector.robot.alignment import find_legs
from greenhouse_inspector.robot.faults import Refused
from greenhouse_inspector.robot.occupancy import OCCUPIED, site_grid, write_map
from greenhouse_inspector.sim.scene import build_scene
from greenhouse_inspector.sim.sensors import COLOR_CAMERA, lidar_ranges, stereo_depth
from greenhouse_inspector.sim.world import World
from test.scenes import plain_bed


def test_the_reference_crop_is_mixed_and_repeatable():
    plants = build_scene(read_site(), 3).plants
    widths = [plant.diameter for plant in plants.values()]
    assert 0.15 <= min(widths) < 0.17
    assert 0.24 < max(widths) <= 0.26
    assert 215 < len(plants) < 240
    assert {plant.red for plant in plants.values()} == {True, False}
    assert [p.height for p in plants.values()] == [
        p.height for p in build_scene(read_site(), 3).plants.values()
    ]


def test_rendered_depth_lands_on_the_board_and_the_true_tips():
    bed = plain_bed()
    view, truth = bed.renderer.view(COLOR_CAMERA, bed.pose()), bed.plants["A-r1-c2"]
    rows, columns = np.nonzero(view.owners == truth.number)
    points = apply(bed.pose(), COLOR_CAMERA.backproject(columns, rows, view.depth[rows, columns]))
    assert points[:, 2].max() - 1 == pytest.approx(truth.height, abs=0.003)
    assert np.ptp(points[:, 0]) == pytest.approx(truth.crown_width, abs=0.005)


def test_stereo_noise_is_3_mm_at_a_metre_with_holes_and_flying_pixels_at_edges():
    depth = np.repeat(np.float32([[1, 1.5]]), 200, axis=1).repeat(400, axis=0)
    noisy = stereo_depth(depth, np.random.default_rng(0))
    near, far, edge = noisy[:, :190], noisy[:, 210:], noisy[:, 199:201]
    assert (near[near > 0].std(), far[far > 0].std()) == pytest.approx((0.003, 0.00675), rel=0.1)
    assert np.mean(edge == 0) > 0.15
    assert np.mean((edge > 1.05) & (edge < 1.45)) > 0.1


def test_the_lidar_sees_a_leg_where_it_stands():
    ranges = lidar_ranges(
        plain_bed().renderer,
        FloorPose(2.525, 0, math.pi / 2).matrix() + np.eye(4, k=1) * [0, 0, 0, 0.3],
        np.random.default_rng(0),
    )
    assert ranges[0] == pytest.approx(0.855, abs=0.03)
    assert ranges[225] == pytest.approx(1.2, abs=0.1)  # the wall


def test_the_base_drives_round_benches_within_its_speed_and_parks_a_little_off():
    turned = Bench(name="C", height=1, centre=(9, 3), yaw_deg=90, length=2, rows=2)
    site = Site(benches=[*read_site().benches, turned], simulation=Sowing(empty_share=1))
    world = World(site, 0)
    for goal in (FloorPose(4, 1.75, 0), FloorPose(9.65, 3, math.pi / 2), FloorPose(3, 0, 0)):
        world.drive_to(goal)
        track = []
        while world.base.legs:
            world.advance(0.05)
            track.append([*world.base_pose[:2], 0])
        assert min(bench.gap(np.array(track)).min() for bench in site.benches) > 0.275
        assert np.linalg.norm(np.diff(track, axis=0), axis=1).max() <= 0.5 * 0.05 + 1e-6
        assert 0 < math.dist(world.base_pose[:2], goal[:2]) <= 0.05
        assert 0 < abs(wrap(world.base_pose.yaw - goal.yaw)) <= math.radians(2)
    with pytest.raises(Refused, match="occupied"):
        world.drive_to(FloorPose(4, 0.85, 0))


def test_the_shipped_map_is_the_reference_sites(tmp_path):
    grid = site_grid(read_site())
    tops = grid.with_keep_out(read_site()).cells[1:-1, 1:-1] == OCCUPIED
    assert tops.sum() * grid.resolution**2 == pytest.approx(2 * 6 * 0.8)
    assert len(find_legs(grid)) == 24
    write_map(grid, tmp_path / "reference.yaml")
    for name in ("reference.yaml", "reference.pgm"):
        assert (tmp_path / name).read_bytes() == resource(f"maps/{name}").read_bytes()
