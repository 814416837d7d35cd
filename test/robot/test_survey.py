import numpy as np
import pytest

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import FloorPose, apply
from greenhouse_inspector.core.site import Bench, Site, read_site
from greenhouse_inspector.robot.aiming import Reach
from greenhouse_inspector.robot.description import Description
from greenhouse_inspector.robot.occupancy import site_grid
from greenhouse_inspector.robot.orders import Orders, plan, starting_at
from greenhouse_inspector.robot.route_check import RouteChecker
from greenhouse_inspector.robot.scara import Scara
from greenhouse_inspector.robot.settings import RobotSettings
from greenhouse_inspector.sim.sensors import COLOR_CAMERA

ROBOT = RobotSettings()


def one_bench(**given):
    return Site(
        benches=[Bench(**{"name": "C", "centre": (2, 1), "length": 3, "height": 1} | given)]
    )


@pytest.mark.parametrize(
    ("site", "hardware"),
    [
        (read_site(), {}),
        (read_site(), {"camera": "d435i"}),
        (read_site(), {"arm": False}),
        (one_bench(rows=6, aisle="both", yaw_deg=33), {}),
        (one_bench(rows=3, height=0.5, spacing=0.3), {}),
    ],
)
def test_every_slot_shows_whole_in_a_view_that_the_robot_can_take(site, hardware):
    robot = RobotSettings(hardware=hardware)
    route, unseen = plan(Orders(), site, robot)
    assert not unseen
    assert not RouteChecker(site, site_grid(site), robot).problems(route)
    middles = np.array([slot.position for slot in site.slots.values()]) + np.array([0, 0, 0.07])
    shown = np.zeros(len(middles), bool)
    for view in (view for stop in route.stops for view in stop.views):
        seen = apply(np.linalg.inv(view.matrix()), middles)
        pixels, distance = COLOR_CAMERA.project(seen), np.linalg.norm(seen, axis=1)
        inside = ((pixels > 70) & (pixels < (1210, 730))).all(axis=1)
        shown |= inside & (seen[:, 2] > 0) & (distance > 0.65) & (distance < 1.35)
    assert shown.all()


def test_both_sides_of_an_aisle_share_their_stops_and_bad_parking_is_made_up_for():
    site = read_site()
    route = plan(Orders(), site, ROBOT).route
    assert len(route.stops) <= 8
    assert {len(stop.views) for stop in route.stops} == {2}
    reach = Reach(Scara(Description()), site, ROBOT.view, ROBOT.arm)
    for off in ((0.05, 0, 0.035), (0, -0.05, -0.035), (-0.05, 0, 0)):
        base = FloorPose(*np.add(route.stops[2].pose, off)).matrix()
        for view in route.stops[2].views:
            assert reach.to_view(view, np.array(ROBOT.arm.folded), base)[1] == ()


def test_slots_that_no_pose_can_see_are_listed():
    unseen = plan(Orders(), one_bench(rows=8), ROBOT).unseen
    assert {name.split("-")[1] for name in unseen} == {"r6", "r7", "r8"}
    with pytest.raises(InputError, match="sees no slot"):
        plan(Orders(), one_bench(rows=2, height=1.7), ROBOT)


def test_a_few_slots_need_few_stops_and_a_route_can_start_part_way():
    route = plan(Orders(slots=("A-r1-c1", "B-r4-c2", "A-r2-c29")), read_site(), ROBOT).route
    assert [len(stop.views) for stop in route.stops] == [2, 1]
    assert starting_at(route, route.stops[1].name).stops == route.stops[1:]
    with pytest.raises(InputError, match="unknown stop"):
        starting_at(route, "nowhere")
