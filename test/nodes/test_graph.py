"""The whole graph on the simulator, each node in its own process."""

import ast
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from greenhouse_interfaces.msg import PhenotypeArray
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import GetParameters
from sensor_msgs.msg import Image, JointState, LaserScan, PointCloud2
from std_srvs.srv import SetBool, Trigger
from vision_msgs.msg import Detection2DArray

from greenhouse_inspector.core.capture_files import read_capture, write_capture
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.nodes.findings import observations_of
from greenhouse_inspector.nodes.graph import INSPECTION, ROBOTS
from greenhouse_inspector.nodes.qos import KEPT
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.orders import Orders
from test.running import ROOT, greenhouse, records
from test.scenes import dome_on_tray, plain_capture, write_pcd


def single(slots):
    return Orders(mode="single", slots=slots)


@pytest.fixture(scope="module")
def graph(start):
    return start((*ROBOTS["builtin"], *INSPECTION), **{"sim.speed": 2})


@pytest.fixture
def begin(graph, client):
    """Starts a patrol in the background, and returns once it reaches a state."""
    with ThreadPoolExecutor(1) as pool:

        def begin_patrol(slots, state):
            states = []
            patrol = pool.submit(
                client.patrol,
                single(slots),
                lambda status: states.append(status.state),
                graph.check,
            )
            client.wait(lambda: state in states, f"no {state}", timeout=60)
            return patrol

        yield begin_patrol


def test_a_stop_reaches_disk_topic_and_database(graph, client, folder):
    overlays, clouds = (
        client.collect(Image, "debug/overlay", 1),
        client.collect(PointCloud2, "debug/cloud", 1),
    )
    [outcome] = records(greenhouse("patrol", "start", "A-r2-c2", "--mode", "single", "--json"))
    capture = read_capture(folder / "captures" / outcome["captures"][0])
    assert (capture.info.stop, capture.info.humidity, capture.info.light) == (
        "A-r2-c2",
        0.68,
        14_000,
    )
    late = client.collect(PhenotypeArray, "phenotypes", KEPT)
    heard = observations_of(
        client.wait(lambda: late[-1] if late else None, "no phenotypes", timeout=30)
    )
    plant = next(one for one in heard if one.slot == "A-r2-c2")
    assert {"height", "fresh_weight", "leaf_temperature"} <= set(plant.traits)
    assert np.linalg.norm(np.subtract(plant.position, capture.info.pose.position)) == pytest.approx(
        1, abs=0.01
    )
    store = Store(folder / "results.sqlite")
    assert client.wait(lambda: list(store.observations()) or None, "nothing stored") == heard
    client.wait(lambda: bool(overlays and clouds), "no debug output", timeout=30)
    assert (overlays[0].width, clouds[0].header.frame_id) == (1280, "map")
    assert records(greenhouse("patrol", "status", "--json"))[0]["state"] == "finished"


@pytest.mark.parametrize(
    ("state", "kind", "topic"),
    [("driving", Odometry, "odom"), ("aiming", JointState, "joint_states")],
)
def test_cancel_stops_the_robot_within_half_a_second_and_the_next_patrol_runs(
    graph, client, begin, state, kind, topic
):
    def place(message):
        return message.pose.pose.position.x if kind is Odometry else tuple(message.position)

    patrol = begin(["A-r4-c14" if state == "driving" else "A-r4-c2", "A-r1-c1"], state)
    heard = client.collect(kind, topic, 100)
    client.wait(lambda: len(heard) > 3 and place(heard[-1]) != place(heard[-2]), "no motion")
    asked = seconds(heard[-1].header.stamp)
    client.command("patrol/cancel")
    outcomes = patrol.result(30).outcomes
    time.sleep(0.5)
    messages = list(heard)
    stopped = min(seconds(m.header.stamp) for m in messages if place(m) == place(messages[-1]))
    assert (stopped - asked) / 2 <= 0.5  # the clock runs at twice real time
    assert [one.outcome for one in outcomes] == ["cancelled"] * 2
    assert client.patrol(single(["A-r1-c2"]), lambda _: None, graph.check)[1][0].outcome == "done"


def test_a_paused_patrol_stands_still_refuses_another_and_resumes(client, begin):
    patrol = begin(["A-r3-c6"], "driving")
    assert greenhouse("patrol", "pause").returncode == 0
    client.wait(lambda: client.status().state == "paused", "no pause")
    odometry = client.collect(Odometry, "odom", 100)
    assert "already running" in greenhouse("patrol", "start").stderr
    assert len({message.pose.pose.position.x for message in list(odometry)}) == 1
    client.command("patrol/resume")
    assert patrol.result(60)[1][0].outcome == "done"
    with pytest.raises(InputError, match="no patrol is running"):
        client.command("patrol/pause")


def test_a_clock_that_pauses_and_resets_neither_hangs_nor_lets_an_old_frame_through(
    client, begin, folder
):
    patrol = begin(["A-r2-c5"], "aiming")
    client.request(SetBool, "sim/pause", SetBool.Request(data=True))
    time.sleep(1)
    client.request(Trigger, "sim/reset_clock", Trigger.Request())
    joints = client.collect(JointState, "joint_states", 100)
    client.request(SetBool, "sim/pause", SetBool.Request(data=False))
    [outcome] = patrol.result(60)[1]
    taken = read_capture(folder / "captures" / outcome.captures[0]).info.time.timestamp()
    settling = [
        tuple(m.position) for m in list(joints) if taken - 0.45 <= seconds(m.header.stamp) <= taken
    ]
    assert len(settling) > 3
    assert np.ptp(settling, axis=0).max() <= 0.002


def test_an_unknown_slot_is_refused_before_anything_moves(graph):
    result = greenhouse("patrol", "start", "A-r9-c1")
    assert (result.returncode, result.stderr) == (
        1,
        "the site has no slot 'A-r9-c1'; its benches end at A-r4-c15\n",
    )


def test_parameters_are_typed_and_the_lidar_publishes(graph, client):
    asked = client.request(
        GetParameters,
        "arm/get_parameters",
        GetParameters.Request(names=["view.elevation_deg", "arm.max_moves"]),
    )
    assert (asked.values[0].double_value, asked.values[1].integer_value) == (40, 3)
    scans = client.collect(LaserScan, "scan", 1)
    scan = client.wait(lambda: scans[0] if scans else None, "no scan", timeout=30)
    assert 0.3 < min(scan.ranges) < 1.5


@pytest.fixture(params=["rendered", "real"])
def inputs(request, tmp_path):
    if request.param == "real":
        data = request.getfixturevalue("data")
        return [data / "lettuce-rgbd", data / "lettuce-clouds/clouds"]
    write_capture(plain_capture(), tmp_path / "capture")
    return [tmp_path / "capture", write_pcd(dome_on_tray(), tmp_path / "plant.pcd")]


def test_replay_gives_the_documented_subscriber_the_numbers_of_analyze(
    graph, client, inputs, tmp_path
):
    expected = records(greenhouse("analyze", *inputs, "--json"))
    (tmp_path / "junk.pcd").write_text("junk")
    replayed = greenhouse("replay", tmp_path / "junk.pcd", *inputs, "--json")
    assert records(replayed, status=1) == expected
    assert replayed.stderr.startswith(str(tmp_path / "junk.pcd"))

    wanted = {
        f"{r['source']} {r['index']} ": {name: t["value"] for name, t in r["traits"].items()}
        for r in expected
    }
    printed = tmp_path / "printed.txt"

    def heard():
        time.sleep(0.2)
        lines = (
            line.partition("{") for line in printed.read_text().splitlines() if line.endswith("}")
        )
        return {key: ast.literal_eval("{" + traits) for key, _, traits in lines if key in wanted}

    with (
        printed.open("w") as output,
        subprocess.Popen([sys.executable, ROOT / "examples/listen.py"], stdout=output) as listener,
    ):
        try:
            client.wait(
                lambda: len(heard()) == len(wanted),
                "the subscriber did not hear everything",
                timeout=60,
            )
        finally:
            listener.kill()  # rclpy can hang on its way out
    assert heard() == wanted


def test_a_detector_slower_than_the_camera_works_on_the_newest_frame(graph, client):
    lags = []
    frames = client.collect(JointState, "joint_states", 1, most=1)
    listener = client.on_executor(
        lambda: client.create_subscription(
            Detection2DArray,
            "detections",
            lambda found: lags.append(
                seconds(frames[-1].header.stamp) - seconds(found.header.stamp)
            ),
            10,
        )
    )
    client.wait(lambda: bool(lags), "no detections", timeout=30)
    detector = graph.processes["detector"]
    for _ in range(20):  # in short stops, since Fast DDS takes a long one for a dead process
        detector.send_signal(signal.SIGSTOP)
        time.sleep(0.3)
        detector.send_signal(signal.SIGCONT)
        time.sleep(0.002)
    lags.clear()
    client.wait(lambda: len(lags) >= 6, "no detections", timeout=30)
    client.on_executor(lambda: client.destroy_subscription(listener))
    assert sum(lag > 3 for lag in lags) <= 3  # of some thirty frames that came meanwhile
