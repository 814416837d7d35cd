"""Nodes that are killed in mid-patrol."""

import random
import time
from itertools import cycle, islice

import pytest
from nav_msgs.msg import OccupancyGrid

from greenhouse_inspector.nodes.qos import LATEST
from greenhouse_inspector.records import answers
from greenhouse_inspector.robot.journal import Journal
from greenhouse_inspector.robot.orders import Orders
from test.nodes.robots import robot_in
from test.running import greenhouse, records

pytestmark = pytest.mark.slow

CROPS = ("lettuce", "strawberry")


def test_the_patrol_outlives_kills_at_random_moments(tmp_path, pytestconfig):
    rng = random.Random(9)
    with robot_in(tmp_path, CROPS) as robot:
        everyone = tuple(robot.graph.processes)
        victims = [*((name,) for name in everyone), everyone]
        kills = 110 if pytestconfig.getoption("endurance") else len(victims)
        robot.start(Orders(mode="single", laps=0))
        robot.until(robot.captures, "nothing was captured")
        for names in islice(cycle(victims), kills):
            time.sleep(rng.uniform(0, 4))  # which is longer than a stop takes
            robot.kill(*names)
            before, began = len(robot.captures()), time.monotonic()
            robot.until(
                lambda before=before: (
                    len(robot.captures()) > before
                    and all(one.poll() is None for one in robot.graph.processes.values())
                ),
                f"nothing was captured after a kill of {names}",
            )
            print(*names, f"{time.monotonic() - began:.1f} s", flush=True)
        robot.client.command("patrol/cancel")
        robot.until(lambda: robot.status.state == "cancelled", "no cancel")
        store = robot.whole_store(CROPS)

    assert not answers.errors(store)
    assert {one.capture for one in store.observations()} == robot.captures()
    assert not list(robot.workspace.captures.glob(".*"))
    _, *laps = Journal.newest_first(robot.workspace.patrols)
    assert all(lap.counts() == {"done": 8} for lap in laps if lap.outcomes)


def test_the_command_follows_a_restarted_patrol_and_a_pause_outlasts_a_restart(tmp_path):
    with robot_in(tmp_path) as robot:
        ending = robot.start(Orders(mode="single", slots=["A-r1-c1", "A-r1-c2", "A-r1-c3"]))
        robot.until(lambda: robot.status.stops_done == 1, "no stop was done")
        robot.client.command("patrol/pause")
        robot.kill("patrol")
        robot.statuses.clear()
        robot.until(lambda: robot.status.state == "paused", "it did not come back paused")
        assert "already running" in greenhouse("patrol", "start").stderr
        assert robot.status.reason == "the operator paused the patrol"
        robot.client.command("patrol/resume")
        reason, outcomes, _ = robot.finish(ending)
        assert (reason, [one.outcome for one in outcomes]) == ("", ["done"] * 3)
        assert len(robot.captures()) == 3


def test_a_robot_whose_localiser_restarted_with_it_does_not_set_off_by_itself(tmp_path):
    with robot_in(tmp_path, **{"patrol.least_map_match": 0.0}) as robot:
        served = OccupancyGrid(data=[0])
        served.info.width = served.info.height = 1
        client = robot.client
        client.on_executor(
            lambda: client.create_publisher(OccupancyGrid, "map", LATEST).publish(served)
        )
        ending = robot.start(Orders(mode="single", slots=["A-r1-c1", "A-r1-c4"]))
        robot.until(lambda: robot.status.stops_done == 1, "no stop was done")
        robot.kill("patrol", "simulator")
        robot.until(lambda: "knows where it is" in robot.status.reason, "it did not wait")
        assert client.base_pose()[:2] == pytest.approx((1, 0))
        client.command("patrol/resume")
        assert [one.outcome for one in robot.finish(ending).outcomes] == ["done"] * 2


def test_after_a_long_outage_the_robot_waits_to_be_told(tmp_path):
    with robot_in(tmp_path, **{"patrol.resume_within": 0.0}) as robot:
        robot.start(Orders(mode="single", slots=["A-r1-c1", "A-r1-c4"]))
        robot.until(lambda: robot.status.stops_done == 1, "no stop was done")
        robot.kill(*robot.graph.processes)
        robot.until(lambda: "the robot restarted" in robot.status.reason, "it did not wait")
        assert (robot.status.state, len(robot.captures())) == ("paused", 1)
        rest = records(greenhouse("patrol", "start", "--resume", robot.status.patrol, "--json"))
        assert [one["outcome"] for one in rest] == ["done"] * 2
        assert len(robot.whole_store().captures()) == 2
