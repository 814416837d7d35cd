import math

import cv2
import numpy as np
import pytest

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import FloorPose, apply
from greenhouse_inspector.core.settings import read_yaml, write_yaml
from greenhouse_inspector.core.site import Bench, Site, read_site
from greenhouse_inspector.robot.aisles import legs
from greenhouse_inspector.robot.alignment import align
from greenhouse_inspector.robot.description import LIDAR_FRAME, Description
from greenhouse_inspector.robot.occupancy import (
    FREE,
    OCCUPIED,
    UNKNOWN,
    Grid,
    read_map,
    site_grid,
    write_map,
)
from greenhouse_inspector.robot.route import Route, Stop, home_of
from greenhouse_inspector.robot.route_check import RouteChecker
from greenhouse_inspector.robot.scans import BEAMS, BEARINGS, resample, without_robot
from greenhouse_inspector.robot.settings import RobotSettings
from test.running import greenhouse, records

SITE = read_site()


@pytest.mark.parametrize(("negate", "free"), [(0, 0.196), (0, 0.25), (1, 0.196)])
def test_unknown_stays_unknown_after_a_round_trip(tmp_path, negate, free):
    grey = np.uint8([[0, 205], [254, 254]])
    (tmp_path / "pictures").mkdir()
    cv2.imwrite(str(tmp_path / "pictures/a.png"), 255 - grey if negate else grey)
    (tmp_path / "a.yaml").write_text(
        f"{{image: pictures/a.png, resolution: 0.05, origin: [-1, 2, 0], negate: {negate}, "
        f"occupied_thresh: 0.65, free_thresh: {free}}}"
    )
    write_map(read_map(tmp_path / "a.yaml"), tmp_path / "b.yaml")
    grid = read_map(tmp_path / "b.yaml")
    assert grid.cells.tolist() == [[FREE, FREE], [OCCUPIED, UNKNOWN]]
    assert grid.cells[tuple(grid.cell(np.array([-0.99, 2.09])))] == OCCUPIED
    assert "free_thresh: 0.196" in (tmp_path / "b.yaml").read_text()


@pytest.mark.parametrize(("count", "turns"), [(448, 1), (450, 1), (900, 1), (449, 2)])
def test_scans_of_any_length_come_out_at_one_with_their_bearings(count, turns):
    ranges = np.full(count * turns, np.inf)
    ranges[[count // 4, (turns - 1) * count + count // 2 + 10, 3]] = 2.0, 3.0, 0.0
    scan = resample(ranges, 0, math.tau / count, (0, 200))
    assert len(scan) == BEAMS
    assert scan[np.isfinite(scan)].tolist() == [3, 2]
    expected = np.array([count // 2 + 10 - count, count // 4]) * math.tau / count
    assert BEARINGS[np.isfinite(scan)] == pytest.approx(expected, abs=math.pi / BEAMS + 1e-4)


def test_the_robots_own_mast_is_taken_out_of_the_scan():
    robot = Description()
    kept = without_robot(np.full(BEAMS, 0.48), robot.pose_of(LIDAR_FRAME), robot.footprint)
    assert np.isnan(kept[0])
    assert kept[[BEAMS // 4, BEAMS // 2]].tolist() == [0.48, 0.48]


def slam_map(start, rng):
    """Legs, one of them hidden, with walls and clutter, in a frame that begins at `start`."""
    grid = Grid(np.full((600, 600), FREE, np.uint8), np.array([-15.0, -15.0]), 0.05)
    true = site_grid(SITE)
    points = np.vstack(
        [true.centre(np.argwhere(true.cells == OCCUPIED)), rng.uniform(-1, 9, (25, 2))]
    )
    points = points[np.linalg.norm(points - SITE.benches[0].legs()[0, :2], axis=1) > 0.1]
    seen = apply(np.linalg.inv(start.matrix()), np.insert(points, 2, 0, axis=1))[:, :2]
    grid.cells[tuple(grid.cell(seen + rng.normal(0, 0.008, seen.shape)).T)] = OCCUPIED
    return grid


@pytest.mark.parametrize("start", [(0.4, -0.3, 17), (-0.5, 0.8, -40), (7.5, 2, 160)])
def test_benches_are_found_by_their_legs_on_a_shifted_turned_map(start):
    start = FloorPose.in_degrees(start)
    grid = slam_map(start, np.random.default_rng(1))
    if math.dist(start[:2], home_of(SITE)[:2]) > 2:  # the site looks the same from its other end
        with pytest.raises(InputError, match="fit the map in 2 ways"):
            align(SITE, grid)
    found = align(SITE, grid, FloorPose(start.x + 0.5, start.y - 0.5, start.yaw + 0.3))
    for true, moved in zip(SITE.benches, found.site.benches, strict=True):
        assert apply(start.matrix(), moved.corners()) == pytest.approx(true.corners(), abs=0.025)
    middle = tuple(grid.cell(np.array(found.site.benches[0].centre)))
    assert (grid.cells[middle], grid.with_keep_out(found.site).cells[middle]) == (FREE, OCCUPIED)


def test_a_site_that_is_not_on_the_map_is_refused():
    shorter = Site(benches=[bench.model_copy(update={"length": 5.2}) for bench in SITE.benches])
    with pytest.raises(InputError, match="corner legs"):
        align(shorter, slam_map(FloorPose(0, 0, 0), np.random.default_rng(0)))


def test_blocked_unreachable_and_far_stops_are_each_named():
    grid = site_grid(SITE)
    grid.cells[:, grid.cell(np.array([7.6, 0]))[1]] = OCCUPIED
    stops = {
        "fine": ((2, 0, 0), ["A-r2-c7"]),
        "under a bench": ((3.3, 0.85, 0), []),
        "off the map": ((30, 0, 0), []),
        "behind a wall": ((8.3, 0, 0), []),
        "far from its plant": ((2, 0, 0), ["A-r2-c20"]),
    }
    route = Route(
        stops=[Stop(name=name, at=at, slots=slots) for name, (at, slots) in stops.items()]
    )
    problems = RouteChecker(SITE, grid, RobotSettings()).problems(route)
    assert {name: why.partition(":")[0] for name, why in problems.items()} == {
        "under a bench": "blocked",
        "off the map": "blocked",
        "behind a wall": "unreachable",
        "far from its plant": "out of reach",
    }


def test_a_route_is_made_and_checked_on_a_real_polytunnel_map(data, tmp_path):
    bench = Bench(name="T", centre=(15.9, -16.7), yaw_deg=-81.5, length=8, height=1, rows=2)
    write_yaml(
        Site(aisle_width=0.94, home=(15, -6, -81.5), benches=[bench]),
        site := tmp_path / "site.yaml",
    )
    file = tmp_path / "route.yaml"
    assert greenhouse("route", "new", file, "--site", site).returncode == 0
    astray = [Stop(name="post", at=(17.0, -15.0, 0)), Stop(name="field", at=(-50, 50, 0))]
    write_yaml(Route(stops=[*read_yaml(Route, file).stops, *astray]), file)
    options = "--site", site, "--map", data / "polytunnel-map/map.yaml", "--json"
    found = records(greenhouse("route", "check", file, *options), status=1)
    assert [one["stop"] for one in found if one["problem"]] == ["post", "field"]
    assert cv2.imread(str(tmp_path / "route.png")).shape[2] == 3


def test_a_change_of_heading_is_made_outside_the_aisle():
    start, goal = FloorPose(6, 0, 0), FloorPose(5, 0, math.pi)
    assert legs(SITE, start, goal._replace(yaw=0.1)) == [goal._replace(yaw=0.1)]
    out, turned, last = legs(SITE, start, goal)
    assert (out.yaw, turned, last) == (0, out._replace(yaw=math.pi), goal)
    assert 7.7 < out.x < 8.1
