"""The one list of nodes, which the launch files and the CLI both start. It needs no ROS."""

from typing import NamedTuple

from greenhouse_inspector.core.resources import resource


class NodeSpec(NamedTuple):
    name: str  # its executable is <name>_node
    module: str
    sim_time: bool  # whether it needs the clock; the others are spared its messages


ANALYSIS = (
    NodeSpec("phenotyping", "phenotyping", sim_time=False),
    NodeSpec("fresh_weight", "fresh_weight", sim_time=False),
    NodeSpec("recorder", "recorder", sim_time=False),
)
INSPECTION = (
    NodeSpec("patrol", "patrol", sim_time=True),
    NodeSpec("arm", "arm", sim_time=True),
    NodeSpec("detector", "detector", sim_time=False),
    NodeSpec("capture", "capture", sim_time=True),
    *ANALYSIS,
)
SIMULATOR = NodeSpec("simulator", "sim.simulator", sim_time=False)


def node_environment(node: NodeSpec) -> dict[str, str]:
    # The nodes are many small processes, so linear algebra gains nothing from threads.
    environment = {"OPENBLAS_NUM_THREADS": "1"}
    if node is SIMULATOR:
        environment["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(resource("config/fastdds.xml"))
    return environment
