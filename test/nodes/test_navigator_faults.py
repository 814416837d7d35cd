"""The real patrol against a navigator that misbehaves. The base never leaves the first column."""

import pytest
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionServer
from rclpy.task import Future

from greenhouse_inspector.nodes.graph import INSPECTION, SIMULATOR
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.orders import Orders


@pytest.fixture(scope="module")
def patrol(start, client, folder):
    (site := folder / "site.yaml").write_text(site.read_text() + "\nhome: [0.345, 0, 0]")
    quick = {"timeouts.answer": 5, "patrol.patience": 0}
    graph = start((SIMULATOR, *INSPECTION), **quick, **{"sim.navigator": False})

    def run(slots, resume=""):
        orders = Orders(mode="single", slots=slots, resume=resume)
        return client.patrol(orders, lambda _: None, graph.check)[:2]

    return run


@pytest.fixture
def navigator(client):
    servers = []

    def serve(*script):
        acts = iter(script)

        async def execute(handle):
            act, result = next(acts), NavigateToPose.Result()
            handle.publish_feedback(
                NavigateToPose.Feedback(number_of_recoveries=2 * (act == "recover"))
            )
            pause = Future()
            if act != "hang":
                timer = client.create_timer(0.3, lambda: (timer.cancel(), pause.set_result(None)))
            await pause
            if act == "abort":
                result.error_code = 208
                handle.abort()
            else:
                handle.succeed()
            return result

        servers.append(
            client.on_executor(
                lambda: ActionServer(client, NavigateToPose, "navigate_to_pose", execute)
            )
        )

    yield serve
    for server in servers:
        client.on_executor(server.destroy)


def test_with_no_navigator_the_patrol_ends_and_names_it(patrol):
    reason, outcomes = patrol(["A-r1-c1", "A-r2-c1"])
    assert "no action server /navigate_to_pose" in reason
    assert [one.outcome for one in outcomes] == ["failed"] * 2


def test_recovery_abort_and_false_success_each_give_one_outcome(patrol, navigator, client, folder):
    navigator("recover", "abort", "succeed", "succeed")
    reason, outcomes = patrol(["A-r1-c1", "A-r2-c1", "A-r1-c4", "A-r3-c1"])
    assert (reason, [one.outcome for one in outcomes]) == ("", ["done", "failed", "failed", "done"])
    for outcome, words in zip(
        outcomes, ["recoveries: 2", "gave up: no path", "success 0.60 m", "captured"], strict=True
    ):
        assert words in outcome.reason
    store, name = Store(folder / "results.sqlite"), outcomes[0].patrol
    client.wait(
        lambda: len(store.stops(name)) == 4 and len(store.captures(name)) == 2,
        "not stored",
        timeout=30,
    )
    assert store.captures(name) == {*outcomes[0].captures, *outcomes[3].captures}


def test_a_navigator_that_dies_mid_goal_ends_a_patrol_that_can_resume(patrol, navigator):
    navigator("succeed", "hang", "succeed")
    reason, first = patrol(["A-r1-c1", "A-r2-c1"])
    assert "/navigate_to_pose stopped answering" in reason
    assert [one.outcome for one in first] == ["done", "failed"]
    _, resumed = patrol([], resume=first[0].patrol)
    assert resumed[0] == first[0]
    assert resumed[1].outcome == "done"
