"""Two simulated robots on one ROS domain."""

import pytest
from greenhouse_interfaces.msg import PhenotypeArray
from sensor_msgs.msg import JointState

from greenhouse_inspector.nodes.qos import KEPT
from greenhouse_inspector.robot.orders import Orders
from test.nodes.robots import robot_in

pytestmark = pytest.mark.slow

_SHARED = {"/clock", "/diagnostics", "/parameter_events", "/rosout"}


def test_two_robots_do_not_hear_each_other(tmp_path):
    with (
        robot_in(tmp_path / "one", namespace="one") as one,
        robot_in(tmp_path / "two", namespace="two") as two,
    ):
        two.client.emergency_stop()
        heard = two.client.collect(PhenotypeArray, "phenotypes", KEPT)
        joints = two.client.collect(JointState, "joint_states", 100)
        ending = one.start(Orders(mode="single", slots=["A-r1-c2"]))
        assert one.finish(ending).outcomes[0].outcome == "done"
        assert len(one.whole_store().captures()) == 1

        assert (two.status.state, two.captures(), list(heard)) == ("idle", set(), [])
        assert not two.whole_store().captures()
        assert len({tuple(state.position) for state in list(joints)}) == 1
        assert (one.problems(), two.problems()) == ("", "the emergency stop is latched")
        topics = {name for name, _ in one.client.get_topic_names_and_types()}
        assert {name for name in topics if not name.startswith(("/one/", "/two/"))} <= _SHARED
        assert one.client.count_subscribers("/clock") == 0
