"""The same nodes with physics and rendered cameras. `make gazebo` installs what these need."""

import time

import pytest
from geometry_msgs.msg import Twist
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.nodes.graph import ROBOTS
from greenhouse_inspector.nodes.messages import twist_of
from greenhouse_inspector.nodes.qos import LATEST, SENSOR
from greenhouse_inspector.nodes.sim.gazebo_programs import find_gazebo
from test.running import greenhouse, records

try:
    find_gazebo()
except InputError as absent:
    pytest.skip(str(absent), allow_module_level=True)


def test_a_short_survey_measures_heights_within_10_mm_and_touches_nothing(tmp_path):
    (site := tmp_path / "site.yaml").write_text(
        "benches: [{name: A, centre: [2, 0.85], length: 1.6, height: 1, rows: 4}]"
    )
    *plants, summary = records(
        greenhouse("demo", "--sim", "gazebo", "--site", site, "--json", "--out", tmp_path)
    )
    assert (summary["stops_done"], summary["contact"]) == (2, False)
    assert summary["plants_measured"] >= 0.9 * summary["plants_expected"]
    assert summary["height_rmse"] < 0.010
    assert all(
        19 < p["traits"]["leaf_temperature"]["value"] < 22
        for p in plants
        if "leaf_temperature" in p["traits"]
    )


def test_the_lidar_sees_the_wall_and_driving_into_a_bench_is_noticed(start, client):
    start(ROBOTS["gazebo"], **{"sim.navigator": False, "sim.gazebo_speed": 3.0})
    scan = client.latest(LaserScan, "scan", SENSOR)
    assert scan.ranges[len(scan.ranges) // 2] == pytest.approx(5.5 + 0.25, abs=0.1)
    contact = client.collect(Bool, "sim/contact", LATEST)
    stick = client.on_executor(lambda: client.create_publisher(Twist, "cmd_vel", 1))

    def drive():
        stick.publish(twist_of(0.4, 0.2, 0))
        time.sleep(0.05)
        return any(message.data for message in list(contact))

    client.wait(drive, "no contact was reported", timeout=40)
