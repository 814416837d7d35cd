"""Emergency stop, battery, taught routes, `doctor` and the shared database, on real nodes."""

import math
import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import OccupancyGrid, Odometry
from sensor_msgs.msg import BatteryState, JointState
from visualization_msgs.msg import MarkerArray

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.core.settings import read_yaml
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.core.workspace import SHARED_DATABASE
from greenhouse_inspector.nodes.emergency import CLEAR, LATCHED
from greenhouse_inspector.nodes.graph import INSPECTION, MARKERS, ODOMETRY, ROBOTS, SAFETY
from greenhouse_inspector.nodes.messages import header_of, matrix_of, pose_of, twist_of
from greenhouse_inspector.nodes.operator import operator
from greenhouse_inspector.nodes.processes import Graph
from greenhouse_inspector.nodes.qos import KEPT, LATEST
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.occupancy import OCCUPIED, read_map, site_grid
from greenhouse_inspector.robot.orders import Orders
from greenhouse_inspector.robot.route import Route, Stop
from test.running import greenhouse, records


@pytest.fixture(scope="module")
def graph(start):
    return start((*ROBOTS["builtin"], *INSPECTION, MARKERS))


def publisher(client, kind, topic, qos=10):
    made = client.on_executor(lambda: client.create_publisher(kind, topic, qos))
    client.wait(lambda: made.get_subscription_count() > 0, f"nobody listens to {topic}", timeout=60)
    return made


def passing(*xs):
    return Route(stops=[Stop(name=f"at {x}", at=(x, 0, 0)) for x in xs])


def pushed(client):
    """How far half a second on the joystick moves the base."""
    stick, before = publisher(client, Twist, "cmd_vel"), client.base_pose()
    for _ in range(10):
        stick.publish(twist_of(0.3, 0, 0))
        time.sleep(0.05)
    time.sleep(1)
    return math.dist(before, client.base_pose())


def test_doctor_names_what_is_missing_and_passes_a_whole_robot(request, folder):
    faults = [
        one for one in records(greenhouse("doctor", "--listen", 0.5, "--json"), 1) if one["fix"]
    ]
    assert {"camera", "lidar", "localisation", "Nav2", "arm", "safety"} <= {
        one["check"] for one in faults
    }
    request.getfixturevalue("graph")
    states = {
        one["check"]: one["state"] for one in records(greenhouse("doctor", "--listen", 8, "--json"))
    }
    assert [name for name, state in states.items() if state != "ok"] == [
        "shared database",
        "detail/image_raw",
    ]


def test_an_emergency_stop_halts_the_arm_outlasts_a_restart_and_needs_a_resume(graph, client):
    states = []
    with ThreadPoolExecutor(1) as pool:
        patrol = pool.submit(client.patrol, Orders(slots=["A-r1-c1"]), states.append, lambda: None)
        client.wait(lambda: bool(states) and states[-1].state == "aiming", "no aiming", timeout=60)
        client.emergency_stop()
        client.wait(lambda: states[-1].reason == LATCHED, "no pause")
        joints = client.collect(JointState, "joint_states", 100)
        graph.processes["safety"].kill()
        graph.processes["safety"].wait()
        graph.start(SAFETY)
        with pytest.raises(InputError, match=LATCHED):
            client.command("patrol/resume")
        time.sleep(3)
        assert pushed(client) == 0
        assert greenhouse("patrol", "clear").returncode == 0
        client.wait(lambda: "resume when" in states[-1].reason, "not cleared")
        assert len({tuple(message.position) for message in list(joints)}) == 1
        client.command("patrol/resume")
        assert patrol.result(60).outcomes[0].outcome == "done"
    assert pushed(client) > 0.05
    markers = client.collect(MarkerArray, "markers", KEPT)
    assert (
        len(client.wait(lambda: markers[0] if markers else None, "no markers", timeout=30).markers)
        > 20
    )


def test_no_patrol_starts_while_the_emergency_stop_is_latched(graph, client):
    assert greenhouse("patrol", "halt").returncode == 0
    assert LATCHED in greenhouse("patrol", "start").stderr
    time.sleep(1)
    client.command(CLEAR)


def test_a_route_is_taught_by_driving_and_by_clicking_and_then_followed(graph, client, folder):
    file, site = folder / "route.yaml", ("--site", folder / "site.yaml")
    client.patrol(Orders(route=passing(1.2)), lambda _: None, graph.check)
    assert greenhouse("route", "mark", file, "driven", *site).returncode == 0
    with ThreadPoolExecutor(1) as pool:
        marking = pool.submit(
            greenhouse, "route", "mark", file, "clicked", "--click", "--through", *site
        )
        click = PoseStamped(header=header_of(0, "map"), pose=pose_of(FloorPose(2, 0, 0).matrix()))
        rviz = publisher(client, PoseStamped, "route/mark")
        while not marking.done():
            rviz.publish(click)
            time.sleep(0.2)
    driven, clicked = read_yaml(Route, file).stops
    assert (driven.slots[0][:5], clicked.at) == ("A-r1-", (2, 0, 0))
    assert "two stops are named" in greenhouse("route", "mark", file, "driven", *site).stderr
    outcomes = records(greenhouse("patrol", "start", "--route", file, "--home", "--json"))
    assert [len(one["captures"]) for one in outcomes] == [1, 0]
    assert math.dist(client.base_pose()[:2], (-0.5, 0)) <= 0.05


def test_laps_repeat_and_a_low_battery_sends_the_robot_home(graph, client):
    states = []
    client.patrol(
        Orders(route=passing(0.5, 1), from_stop="at 1", laps=2), states.append, graph.check
    )
    assert [one.stops_done for one in states if one.state == "finished"] == [1, 2]
    battery = publisher(client, BatteryState, "battery_state")

    def drain(status):
        if status.stops_done:
            battery.publish(BatteryState(percentage=15.0))

    reason, outcomes, _ = client.patrol(Orders(route=passing(1.5, 2.5, 3)), drain, graph.check)
    battery.publish(BatteryState(percentage=0.9))
    assert (reason, outcomes[0].outcome, outcomes[2].outcome) == (
        "the battery is low",
        "done",
        "failed",
    )
    assert math.dist(client.base_pose()[:2], (-0.5, 0)) <= 0.05


def test_a_robot_whose_scan_does_not_fit_the_map_will_not_set_off(graph, client, folder):
    grid, server = (
        site_grid(read_site(folder / "site.yaml")),
        publisher(client, OccupancyGrid, "map", LATEST),
    )
    reasons = []
    for off in ((1.5, 0.6), (0, 0)):
        message = OccupancyGrid(data=np.where(grid.cells == OCCUPIED, 100, 0).ravel().tolist())
        message.info.height, message.info.width = grid.cells.shape
        message.info.resolution = grid.resolution
        message.info.origin = pose_of(FloorPose(*(grid.origin + off), 0).matrix())
        server.publish(message)
        time.sleep(1)
        reasons.append(client.patrol(Orders(route=passing(0)), lambda _: None, graph.check).reason)
    assert "seems lost" in reasons[0]
    assert not reasons[1]
    assert greenhouse("site", "save-map", folder / "saved.yaml").returncode == 0
    assert (read_map(folder / "saved.yaml").cells == grid.cells).all()


def test_odometry_turns_a_sideways_twist_by_the_heading(tmp_path):
    with Graph([ODOMETRY], {}, tmp_path, "scout"), operator("scout") as client:
        poses, driver = (
            client.collect(Odometry, "odom", 50),
            publisher(client, Odometry, "base/odom"),
        )
        client.wait(lambda: client.count_publishers("/scout/odom") > 0, "no odom")
        time.sleep(0.5)
        for step, twist in enumerate([(0, 0, 0), (0, 0, math.pi), (0, 2, 0)]):
            message = Odometry(header=header_of(100 + step / 2, "odom"))
            message.twist.twist = twist_of(*twist)
            driver.publish(message)
        client.wait(lambda: len(poses) == 3, "no poses")
    assert FloorPose.of(matrix_of(poses[-1].pose.pose)) == pytest.approx(
        (-1, 0, math.pi / 2), abs=1e-6
    )


def test_a_robot_in_its_namespace_shares_its_results_once_the_database_is_back(
    postgres, tmp_path, monkeypatch
):
    from greenhouse_interfaces.msg import PhenotypeArray

    from greenhouse_inspector.nodes.findings import phenotype_of
    from test.sightings import seen

    monkeypatch.setitem(os.environ, SHARED_DATABASE, url := postgres.new_url())
    postgres.stop()
    with (
        Graph(INSPECTION[-1:], {"data": tmp_path}, tmp_path, "r2") as graph,
        operator("r2") as client,
    ):
        try:
            topic = client.on_executor(
                lambda: client.create_publisher(PhenotypeArray, "phenotypes", KEPT)
            )
            found = list(map(phenotype_of, seen(0, {"A-r1-c1": 0.2})))
            topic.publish(PhenotypeArray(capture="c", crop="lettuce", phenotypes=found))
            log = tmp_path / "recorder.log"
            client.wait(lambda: "kept here" in log.read_text(), "no complaint", graph.check, 60)
        finally:
            postgres.start()
        shared = Store(url)
        client.wait(lambda: shared.captures() == {"c"}, "nothing was shared", graph.check, 60)
    assert "secret" not in log.read_text()


def test_the_orchard_demo_fills_the_store_with_trees_and_apples(tmp_path):
    row = "{name: A, centre: [2.5, 0], length: 5, spacing: 2.5, tree_width: 2.4, aisle: right}"
    (site := tmp_path / "site.yaml").write_text(
        f"aisle_width: 2.6\ntree_rows: [{row}]\nsimulation: {{empty_share: 0}}"
    )
    *found, summary = records(greenhouse("demo", "--site", site, "--json", cwd=tmp_path))
    assert (summary["ros"], summary["stops_done"], summary["plants_measured"]) == (
        True,
        summary["stops"],
        2,
    )
    assert max(summary["height_rmse"], summary["width_rmse"]) < 0.1
    assert summary["fruit_measured"] > 5
    assert [one["slot"] for one in found if one["crop"] == "canopy"] == ["A-r1-c1", "A-r1-c2"]
    [spray] = records(
        greenhouse("prescribe", "spray.csv", "--data", "runs/orchard", "--json", cwd=tmp_path)
    )
    assert 0 < spray["litres"] <= spray["constant_litres"]
