"""A small simulated robot whose nodes are kept running, as `greenhouse up` keeps them."""

import threading
import time
from collections import Counter
from contextlib import contextmanager

from greenhouse_interfaces.msg import PatrolStatus

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.nodes.graph import ROBOTS, inspection
from greenhouse_inspector.nodes.operator import operator
from greenhouse_inspector.nodes.processes import Graph
from greenhouse_inspector.nodes.qos import LATEST
from greenhouse_inspector.records import answers
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.faults import Interrupted, NoAnswer
from greenhouse_inspector.robot.journal import Journal

SMALL_SITE = """
home: [1, 0, 0]
benches: [{name: A, centre: [2, 0.65], length: 0.8, height: 1, rows: 2}]
simulation: {empty_share: 0, plant_width: [0.14, 0.18]}
"""


class Robot:
    def __init__(self, graph, client, workspace):
        self.graph, self.client, self.workspace = graph, client, workspace
        self.statuses = client.collect(PatrolStatus, "patrol/status", LATEST, most=1)

    @property
    def status(self):
        return self.statuses[-1] if self.statuses else PatrolStatus()

    def captures(self):
        return {folder.name for folder in self.workspace.captures.glob("[!.]*")}

    def until(self, ready, what, timeout=60):
        return self.client.wait(
            lambda: time.sleep(0.03) or ready() or None,
            lambda: f"{what} (the patrol is {self.status.state}: {self.status.reason})",
            lambda: list(self.graph.revive()),
            timeout,
        )

    def start(self, orders):
        """Returns a list, which gets the ending once there is one."""
        ending = []

        def follow():
            try:
                ending.append(self.client.patrol(orders, lambda _: None, self.client.check_open))
            except (InputError, NoAnswer, Interrupted) as error:
                ending.append(error)

        threading.Thread(target=follow, daemon=True).start()
        return ending

    def finish(self, ending):
        return self.until(lambda: ending[0] if ending else None, "the patrol did not end", 120)

    def kill(self, *names):
        for name in names:
            self.graph.processes[name].kill()
        for name in names:
            self.graph.processes[name].wait()

    def problems(self):
        return " ".join(self.client.problems())

    def whole_store(self, crops=("lettuce",)):
        """Once it has every capture and stop, each of them once."""
        store, folder = Store(self.workspace.database), self.workspace.patrols

        def complete():
            time.sleep(0.2)
            return all(
                self.captures() <= answers.finished(store, crop, crop != "lettuce")
                for crop in crops
            ) and all(
                {row["stop"]: row["outcome"] for row in store.stops(journal.patrol)}
                == {name: one.outcome for name, one in journal.outcomes.items()}
                for journal in Journal.newest_first(folder)
            )

        self.until(complete, "a capture or a stop did not reach the store", 120)
        with store.reading() as connection:
            assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
        keys = Counter((one.capture, one.crop, one.index) for one in store.observations(None, True))
        assert set(keys.values()) <= {1}
        return store


@contextmanager
def robot_in(folder, crops=("lettuce",), namespace="", nodes=None, site=SMALL_SITE, **parameters):
    folder.mkdir(exist_ok=True)
    (folder / "site.yaml").write_text(site)
    nodes = nodes or (*ROBOTS["builtin"], *inspection(crops))
    given = {"site": folder / "site.yaml", "data": folder / "data", "sim.speed": 12.0}
    with (
        Graph(nodes, given | parameters, folder / "logs", namespace) as graph,
        operator(namespace) as client,
    ):
        client.wait_for_nodes([node.name for node in nodes], graph.check)
        yield Robot(graph, client, Workspace(folder / "data"))
