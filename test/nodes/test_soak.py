"""Memory over a long run of captures."""

import shutil

import pytest

from benchmarks.processes import megabytes
from greenhouse_inspector.core.settings import parse_yaml
from greenhouse_inspector.core.site import Site
from greenhouse_inspector.robot.orders import Orders, plan
from greenhouse_inspector.robot.route import Route
from greenhouse_inspector.robot.settings import RobotSettings
from test.nodes.robots import robot_in

pytestmark = pytest.mark.slow

SITE = "benches: [{name: A, centre: [2, 0.85], length: 0.8, height: 1, rows: 4}]"


def test_memory_stays_flat_and_under_two_gigabytes(tmp_path, pytestconfig):
    total, fifths = 2000 if pytestconfig.getoption("endurance") else 50, []
    [first, *_] = plan(Orders(), Site(**parse_yaml(SITE)), RobotSettings()).route.stops
    stop = first.model_copy(update={"views": first.views[:1] * (total // 5)})
    with robot_in(tmp_path, site=SITE, **{"arm.settle_seconds": 0.0}) as robot:
        for _ in range(5):
            robot.client.patrol(
                Orders(route=Route(stops=[stop])), lambda _: None, robot.graph.check
            )
            store = robot.whole_store()
            pids = {name: one.pid for name, one in robot.graph.processes.items()}
            assert sum(map(megabytes, pids.values())) < 2000
            fifths.append({name: megabytes(pid, "RssAnon") for name, pid in pids.items()})
            print({name: round(size) for name, size in fifths[-1].items()}, flush=True)
            shutil.rmtree(robot.workspace.captures)
    assert len(store.captures()) == total
    # By then, `traits` and `phenotypes` hold all that they keep for late subscribers. The
    # simulator's heap grows in steps of a whole rendering.
    growth = {name: fifths[-1][name] - fifths[2][name] for name in fifths[0]}
    assert growth.pop("simulator") < 200
    assert max(growth.values()) < 30
