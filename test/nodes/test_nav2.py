"""Real Nav2 and slam_toolbox in Gazebo, from the install space, on drifting odometry.

Only the test reads the true pose. `pytest -s` shows what it measured.
"""

import math
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import yaml
from ament_index_python import get_packages_with_prefixes
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from std_msgs.msg import Bool

from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.core.pose import FloorPose, wrap
from greenhouse_inspector.core.settings import write_yaml
from greenhouse_inspector.core.site import Site, read_site
from greenhouse_inspector.nodes.actions import Client
from greenhouse_inspector.nodes.messages import matrix_of, twist_of
from greenhouse_inspector.nodes.processes import end_with_parent
from greenhouse_inspector.nodes.qos import SENSOR
from greenhouse_inspector.robot.orders import Orders, plan
from greenhouse_inspector.robot.route import Route, Stop
from greenhouse_inspector.robot.settings import RobotSettings
from test.running import greenhouse, records

PACKAGES = get_packages_with_prefixes() if os.environ.get("AMENT_PREFIX_PATH") else {}
ABSENT = {"greenhouse_inspector", "launch_ros", "nav2_bringup", "slam_toolbox"} - set(PACKAGES)
pytestmark = pytest.mark.skipif(
    bool(ABSENT), reason=f"needs a sourced workspace with {', '.join(sorted(ABSENT))}"
)

# Three benches and two 0.9 m aisles. Home is askew, so the SLAM map is shifted and turned.
SITE = Site(
    home=(-0.2, 0.3, 15),
    benches=[
        {"name": name, "centre": (4, y), "length": 6, "height": 1, "rows": 4, "aisle": aisle}
        for name, y, aisle in (("A", 0.85, "right"), ("B", -0.85, "both"), ("C", -2.55, "left"))
    ],
)
SLOTS = [f"A-r{1 + c % 4}-c{c}" for c in range(2, 30, 3)]
SLOTS += [f"C-r{1 + c % 4}-c{c}" for c in range(29, 0, -3)]
BLOCKED = "C-r3-c14"


@contextmanager
def launched(folder, client, **arguments):
    from nav2_msgs.action import NavigateToPose

    file = Path(
        PACKAGES["greenhouse_inspector"], "share/greenhouse_inspector/launch/bringup.launch.py"
    )
    given = [f"{name}:={value}" for name, value in ({"data": folder} | arguments).items()]
    command = [sys.executable, Path(__file__).with_name("ros_launch.py"), file, *given]
    with (
        (log := folder / f"launch-{time.monotonic_ns()}.log").open("w") as output,
        subprocess.Popen(
            command,
            stdout=output,
            stderr=output,
            start_new_session=True,
            preexec_fn=end_with_parent(signal.SIGINT),
        ) as run,
    ):
        try:

            def running():
                assert run.poll() is None, log.read_text()[-3000:]
                assert "process has died" not in log.read_text()

            client.wait_for_nodes(["safety", "gazebo"], running)
            if "mapping" not in arguments:
                navigator = client.on_executor(
                    lambda: Client(client, NavigateToPose, "navigate_to_pose")
                )
                client.wait(
                    lambda: (
                        navigator.ready() and log.read_text().count("Managed nodes are active") == 3
                    ),
                    "Nav2 did not come up",
                    running,
                    120,
                )
            yield running
        finally:
            run.send_signal(signal.SIGINT)
            try:
                run.wait(30)
            finally:
                subprocess.run(["kill", "-KILL", "--", f"-{run.pid}"], capture_output=True)


def true_pose(track):
    return FloorPose.of(matrix_of(track[-1].pose.pose))


def drive_by_hand(client, track, places):
    """As someone with a joystick would, who can see where the robot is."""
    stick = client.on_executor(lambda: client.create_publisher(Twist, "cmd_vel", 1))
    for x, y in places:
        while math.dist((here := true_pose(track))[:2], (x, y)) > 0.06:
            way = np.array([x - here.x, y - here.y, 0]) @ here.matrix()[:3, :3]
            way *= min(1.5, 0.45 / np.linalg.norm(way))
            stick.publish(twist_of(*way[:2], np.clip(-here.yaw, -0.4, 0.4)))
            time.sleep(0.05)
    stick.publish(Twist())


def patrol(client, track, route, running):
    """Outcomes, and the true pose on leaving each stop's drive."""
    arrived = {}

    def note(status):
        if status.state == "folding" and status.stops_done > len(arrived):
            arrived[status.stops_done + status.stops_failed - 1] = true_pose(track)

    return client.patrol(Orders(route=route), note, running).outcomes, arrived


@pytest.fixture(scope="module")
def mapped(folder, client):
    write_yaml(SITE, folder / "site.yaml")
    options = {"sim": "gazebo", "mapping": "true", "teleop": "none", "site": folder / "site.yaml"}
    with launched(folder, client, **options):
        track = client.collect(Odometry, "gazebo/truth", SENSOR, most=1)
        client.wait(lambda: bool(track), "no true pose")
        tour = [(0, 0), (8, 0), (8, -1.7), (0, -1.7), (0, -3.7), (8, -3.7), (8, 2), (0, 2), (0, 0)]
        drive_by_hand(client, track, tour)
        time.sleep(6)
        assert greenhouse("site", "save-map", folder / "map.yaml").returncode == 0
        drift = matrix_of(client.latest(Odometry, "odom", SENSOR).pose.pose)
        believed = FloorPose.of(FloorPose.in_degrees(SITE.home).matrix() @ drift)
        print(f"odometry drifted {math.dist(believed[:2], true_pose(track)[:2]):.2f} m")
    return records(
        greenhouse("site", "align", folder / "site.yaml", folder / "map.yaml", "--json")
    )[0]


def test_the_benches_are_found_in_a_slam_map(mapped):
    print(mapped)
    true = FloorPose.of(np.linalg.inv(FloorPose.in_degrees(SITE.home).matrix())).to_degrees()
    assert mapped["matched"] == mapped["corners"]
    assert mapped["shift"][:2] == pytest.approx(true[:2], abs=0.08)
    assert mapped["shift"][2] == pytest.approx(true[2], abs=1)


def test_twenty_stops_in_narrow_aisles_with_one_blocked(mapped, folder, client):
    orders, aligned = Orders(mode="single", slots=SLOTS), read_site(folder / "site-aligned.yaml")
    route, true_route = (plan(orders, site, RobotSettings()).route for site in (aligned, SITE))
    # Pictures are slow with no GPU, so most stops are only driven to.
    route = Route(
        stops=[
            s.model_copy(update={"slots": s.slots * (i % 7 == 1)})
            for i, s in enumerate(route.stops)
        ]
    )
    person = {"obstacles": (true_route.stops[SLOTS.index(BLOCKED)].at[:2],)}
    crowded = SITE.model_copy(update={"simulation": SITE.simulation.model_copy(update=person)})
    write_yaml(crowded, folder / "crowded.yaml")
    built = {"/**": {"ros__parameters": {"sim": {"site": str(folder / "crowded.yaml")}}}}
    (folder / "params.yaml").write_text(yaml.safe_dump(built))
    files = {"site": "site-aligned.yaml", "map": "map.yaml", "params_file": "params.yaml"}
    options = {"sim": "gazebo"} | {name: folder / file for name, file in files.items()}
    with launched(folder, client, **options) as running:
        track = client.collect(Odometry, "gazebo/truth", SENSOR)
        outcomes, arrived = patrol(client, track, route, running)
        touched = client.latest(Bool, "sim/contact").data
    misses = [math.dist(at[:2], true_route.stops[index].at[:2]) for index, at in arrived.items()]
    poses = np.array([FloorPose.of(matrix_of(one.pose.pose)) for one in list(track)])
    turn = np.degrees(np.abs([wrap(yaw) for yaw in poses[:, 2]]))
    between = np.sort([bench.gap(poses * (1, 1, 0)) for bench in SITE.benches], axis=0)[1] < 0.6
    times = np.array([seconds(one.header.stamp) for one in list(track)])[: len(poses)]
    took = np.ptp(times)
    speeds = np.linalg.norm(poses[10:, :2] - poses[:-10, :2], axis=1) / (times[10:] - times[:-10])
    print(
        f"misses {np.round(misses, 3)}, turn {turn[between].max():.1f}°, {took:.0f} s", max(speeds)
    )
    print([(one.stop, one.reason) for one in outcomes if one.outcome != "done"])
    assert [one.stop for one in outcomes if one.outcome != "done"] == [BLOCKED]
    assert max(misses) <= 0.05
    assert turn[between].max() < 10
    assert max(speeds) < 0.51
    assert not touched


@pytest.mark.parametrize("controller", ["mppi", "dwb"])
def test_the_base_slides_sideways_and_turns_round_outside_the_aisle(folder, client, controller):
    places = [(0, 0.3, 0), (2, 0, 0), (4, 0, 180)]
    route = Route(stops=[Stop(name=str(at), at=at) for at in places])
    with launched(folder, client, sim="gazebo", controller=controller) as running:
        track = client.collect(Odometry, "gazebo/truth", SENSOR)
        outcomes, arrived = patrol(client, track, route, running)
        assert not client.latest(Bool, "sim/contact").data
    print(controller, [one.reason for one in outcomes], arrived)
    assert [one.outcome for one in outcomes] == ["done"] * 3
    assert max(math.dist(arrived[i][:2], at[:2]) for i, at in enumerate(places)) <= 0.05
    poses = np.array([FloorPose.of(matrix_of(one.pose.pose)) for one in list(track)])
    sliding = poses[: np.argmax(poses[:, 1] > 0.25)]
    assert np.abs(sliding[:, 2]).max() < math.radians(10)
    assert np.abs(np.sin(poses[poses[:, 0] > 0.7, 2])).max() < 0.2


def test_the_parameter_file_names_only_parameters_that_nav2_declares(folder, client):
    from rcl_interfaces.srv import ListParameters

    from greenhouse_inspector.robot.nav2 import nav2_parameters

    def names(given, prefix=""):
        for name, value in given.items():
            yield from (
                names(value, f"{prefix}{name}.") if isinstance(value, dict) else [prefix + name]
            )

    release = os.environ.get("ROS_DISTRO", "jazzy")
    parameters = nav2_parameters(release, "mppi", read_site(), RobotSettings().hardware)
    with launched(folder, client, sim="builtin"):
        for node, given in yaml.safe_load(yaml.safe_dump(parameters)).items():
            path, given = (f"{node}/{node}", given[node]) if node in given else (node, given)
            declared = client.request(
                ListParameters, f"{path}/list_parameters", ListParameters.Request()
            )
            assert not set(names(given["ros__parameters"])) - set(declared.result.names), node
