import threading

import pytest

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.robot.aiming import Aimed
from greenhouse_inspector.robot.control import Control
from greenhouse_inspector.robot.faults import NoAnswer, Refused
from greenhouse_inspector.robot.freshness import Moment
from greenhouse_inspector.robot.journal import Journal
from greenhouse_inspector.robot.orders import Orders
from greenhouse_inspector.robot.patrol import Patrol
from greenhouse_inspector.robot.route import Route, Stop
from greenhouse_inspector.robot.settings import PatrolSettings

STOPS = [Stop(name=name, at=(x, 0, 0), slots=[name]) for x, name in enumerate("abc")]


class Robot:
    """`trouble` maps a step, such as ("aim", "b"), to a fault or to something to do there."""

    def __init__(self, journal, trouble=(), **orders):
        self.trouble, self.control = dict(trouble), Control()
        self.pose, self.arm_out, self.captured, self.states = FloorPose(0, 0, 0), True, [], []
        self.patrol = Patrol(
            self,
            self,
            self,
            read_site(),
            journal,
            Orders(**orders),
            control=self.control,
            on_status=lambda s: self.states.append(s.state),
        )

    def step(self, *key):
        trouble = self.trouble.pop(key, lambda _: None)
        if isinstance(trouble, Exception):
            raise trouble
        trouble(self)
        self.control.check()

    def go_to(self, goal):
        assert not self.arm_out
        self.step("drive", STOPS[int(goal.x)].name)
        self.pose = goal
        return 0

    def where(self):
        return self.pose

    def aim(self, slot):
        self.arm_out = True
        self.step("aim", slot)
        return Aimed(2, ())

    def fold(self):
        self.step("fold", len(self.captured))
        self.arm_out = False

    def capture(self, patrol, stop, flags):
        self.captured.append(stop)
        return stop


@pytest.fixture
def journal(tmp_path):
    return Journal.begin(tmp_path, Route(stops=STOPS))


def outcomes(journal):
    return [journal.outcomes[stop].outcome for stop in "abc"]


def test_a_refused_aim_fails_one_stop_and_the_arm_still_folds_before_driving(journal):
    robot = Robot(journal, {("aim", "b"): Refused("out of reach")})
    assert robot.patrol.run().state == "finished"
    assert outcomes(journal) == ["done", "failed", "done"]
    assert journal.outcomes["b"].reason == "out of reach"
    assert not robot.arm_out


def test_orders_can_end_the_patrol_at_a_failure_and_bring_it_home(journal):
    robot = Robot(journal, {("drive", "b"): Refused("blocked")}, stop_on_failure=True, home=True)
    assert "stop b failed" in robot.patrol.run().reason
    assert (outcomes(journal), robot.states[-2]) == (["done", "failed", "failed"], "homing")


def test_an_arm_that_will_not_fold_ends_the_patrol_where_it_stands(journal):
    robot = Robot(journal, {("fold", 1): Refused("stuck")})
    assert "will not drive with the arm out" in robot.patrol.run().reason
    assert outcomes(journal) == ["done", "failed", "failed"]
    assert robot.pose == STOPS[0].pose


def test_a_paused_stop_is_done_again_and_captured_once(journal):
    def pause(robot):
        robot.control.pause()
        threading.Timer(0.1, robot.control.resume).start()

    robot = Robot(journal, {("aim", "b"): pause})
    robot.patrol.run()
    assert "paused" in robot.states
    assert robot.captured == list("abc")


def test_a_stop_is_tried_again_after_a_silence_and_only_for_the_views_that_it_lacks(tmp_path):
    journal = Journal.begin(tmp_path, Route(stops=[Stop(name="a", at=(0, 0, 0), slots=["x", "y"])]))
    robot = Robot(journal, {("aim", "y"): NoAnswer("no arm")})
    assert robot.patrol.run().state == "finished"
    assert "waiting" in robot.states
    assert robot.captured == list(journal.outcomes["a"].captures) == ["x", "y"]


def test_a_halted_patrol_resumes_from_its_journal_even_after_a_torn_line(journal, tmp_path):
    robot = Robot(journal, {("drive", "b"): NoAnswer("no navigator")})
    robot.patrol.settings = PatrolSettings(patience=0)
    robot.patrol.run()
    with (tmp_path / f"{journal.patrol}.jsonl").open("a") as file:
        file.write('\n{"patrol": "01')
    resumed = Journal(tmp_path, journal.patrol)
    assert resumed.remaining() == STOPS[1:]
    Robot(resumed).patrol.run()
    assert outcomes(Journal(tmp_path, journal.patrol)) == ["done"] * 3
    with pytest.raises(InputError, match="no patrol"):
        Journal(tmp_path, "../other")


def test_no_frame_from_before_the_moment_or_from_before_a_clock_reset_is_admitted():
    clock = [100.0]
    moment = Moment(lambda: clock[0], delay=0.5)
    clock[0] = 100.6
    assert [moment.precedes(stamp) for stamp in (99.9, 100.4, 100.55)] == [False, False, True]
    clock[0] = 3.0
    assert not any(moment.precedes(stamp) for stamp in (100.55, 3.0))
    clock[0] = 3.6
    assert moment.precedes(3.55)
