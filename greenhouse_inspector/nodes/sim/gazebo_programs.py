"""Gazebo's server, its window and its bridge, as children that end with their parent."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from ament_index_python import PackageNotFoundError, get_package_prefix

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.site import Site
from greenhouse_inspector.nodes.processes import end_with_parent
from greenhouse_inspector.nodes.settings import NodeSettings
from greenhouse_inspector.sim.gazebo_world import write_world

BRIDGE_FILE = resource("config/gazebo_bridge.yaml")
# Where `make gazebo` puts Gazebo's Python bindings.
_BINDINGS = Path(sys.prefix, "gazebo/client/lib")


def find_gazebo() -> str:
    found = shutil.which("gz", path=f"{Path(sys.prefix, 'bin')}:{os.environ.get('PATH', '')}")
    if not found:
        raise InputError("Gazebo is not installed: run 'make gazebo', or install ros_gz")
    return found


class GazeboPrograms:
    def __init__(self, site: Site, settings: NodeSettings, namespace: str) -> None:
        gz, sim = find_gazebo(), settings.sim
        self._folder = TemporaryDirectory(prefix="greenhouse-gazebo-")
        folder = Path(self._folder.name)
        world = write_world(site, sim.seed, settings.hardware, sim.gazebo_speed, folder)
        # Gazebo would otherwise announce itself to the whole network.
        local = {"GZ_IP": "127.0.0.1", "GZ_PARTITION": folder.name} | dict(os.environ)
        start = ["--initial-sim-time", str(int(time.time()))]
        commands = {
            "Gazebo": ([gz, "sim", "-s", "-r", "--headless-rendering", *start, str(world)], {}),
            "the bridge": _bridge(["--ros-args", "-r", f"__ns:={namespace}"]),
        }
        commands |= {"the window": ([gz, "sim", "-g"], {})} if sim.window else {}
        self._children = {
            name: subprocess.Popen(
                command, env=local | extra, preexec_fn=end_with_parent(signal.SIGKILL)
            )
            for name, (command, extra) in commands.items()
        }

    def check(self) -> None:
        for name, child in self._children.items():
            if child.poll() is not None and name != "the window":
                raise InputError(f"{name} ended with status {child.returncode}")

    def close(self) -> None:
        for child in self._children.values():
            child.kill() if child is not self._children["the bridge"] else child.terminate()
        for child in self._children.values():
            child.wait()
        self._folder.cleanup()


def _bridge(arguments: list[str]) -> tuple[list[str], dict[str, str]]:
    try:
        program = Path(get_package_prefix("ros_gz_bridge"), "lib/ros_gz_bridge/parameter_bridge")
    except (PackageNotFoundError, OSError):
        code = "from greenhouse_inspector.nodes.sim.bridge import main; main()"
        bindings = _BINDINGS / "python{}.{}/site-packages".format(*sys.version_info)
        paths = filter(None, [str(bindings), os.environ.get("PYTHONPATH")])
        # The bindings need their own, newer, C++ library.
        extra = {"PYTHONPATH": ":".join(paths), "LD_PRELOAD": str(_BINDINGS / "libstdc++.so.6")}
        return [sys.executable, "-c", code, *arguments], extra
    return [str(program), *arguments, "-p", f"config_file:={BRIDGE_FILE}"], {}
