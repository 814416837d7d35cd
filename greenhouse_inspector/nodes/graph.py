"""The one list of nodes, which the launch files and the CLI both start. It needs no ROS."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from greenhouse_inspector.core.resources import resource

SIM_CLOCK = "sim/clock"  # `/clock` for one robot, since two simulators would fight over that
_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"


class NodeSpec(NamedTuple):
    name: str
    module: str  # its executable is <module>_node
    sim_time: bool  # whether it needs the clock; the others are spared its messages
    crop: str = ""  # that it runs, if it is the crop node


ANALYSIS = (
    NodeSpec("phenotyping", "phenotyping", sim_time=False),
    NodeSpec("fresh_weight", "fresh_weight", sim_time=False),
    NodeSpec("recorder", "recorder", sim_time=False),
)
SAFETY = NodeSpec("safety", "safety", sim_time=False)
INSPECTION = (
    NodeSpec("patrol", "patrol", sim_time=True),
    NodeSpec("arm", "arm", sim_time=True),
    NodeSpec("detector", "detector", sim_time=False),
    NodeSpec("capture", "capture", sim_time=True),
    *ANALYSIS,
)
_LETTUCE_ONLY = ("detector", "phenotyping", "fresh_weight")
# Between the makers' drivers, or Gazebo, and the rest.
ODOMETRY = NodeSpec("odometry", "odometry", sim_time=False)
SCAN = NodeSpec("scan", "scan", sim_time=False)
MARKERS = NodeSpec("markers", "markers", sim_time=False)
SIMULATOR = NodeSpec("simulator", "sim.simulator", sim_time=False)
GAZEBO = NodeSpec("gazebo", "sim.gazebo", sim_time=False)
ROBOTS = {
    "builtin": (SIMULATOR, SAFETY),
    "gazebo": (GAZEBO, ODOMETRY, SCAN, SAFETY),
}


def inspection(crops: Iterable[str]) -> tuple[NodeSpec, ...]:
    """Lettuce has nodes of its own, and each other crop a crop node under its name."""
    names = list(dict.fromkeys(crops))
    shared = [node for node in INSPECTION if "lettuce" in names or node.name not in _LETTUCE_ONLY]
    return (*shared, *(NodeSpec(name, "crop", False, name) for name in names if name != "lettuce"))


def large_messages() -> dict[str, str]:
    """For a process that publishes pictures."""
    local = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST"
    local |= os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    return _profile("fastdds-local.xml" if local else "fastdds.xml")


def node_environment(node: NodeSpec) -> dict[str, str]:
    profile = large_messages() if node in (SIMULATOR, GAZEBO) else _profile("fastdds-nodes.xml")
    # The nodes are many small processes, so linear algebra gains nothing from threads.
    return {"OPENBLAS_NUM_THREADS": "1"} | profile


def _profile(name: str) -> dict[str, str]:
    return {_PROFILE: os.environ.get(_PROFILE, str(resource(f"config/{name}")))}
