"""Starts nodes as child processes, and sees that none outlives its parent."""

import ctypes
import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from types import TracebackType

from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.workspace import SHARED_DATABASE
from greenhouse_inspector.nodes.graph import (
    GAZEBO,
    SIM_CLOCK,
    SIMULATOR,
    NodeSpec,
    node_environment,
)

_PR_SET_PDEATHSIG = 1
_GRACE_SECONDS = 5
_BETWEEN_STARTS = 2.0


def end_with_parent(how: signal.Signals = signal.SIGTERM) -> Callable[[], object]:
    """For Popen's `preexec_fn`."""
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(_PR_SET_PDEATHSIG, how)


def ros_available() -> bool:
    return all(find_spec(name) for name in ("rclpy", "greenhouse_interfaces"))


def require_ros() -> None:
    if not ros_available():
        raise InputError(
            "this needs ROS 2 and greenhouse_interfaces: run 'make "
            "setup', or source a built workspace"
        )
    # The development wheels stay on this machine. A sourced install keeps its owner's choice.
    if find_spec("ros_wheels_bootstrapper"):
        os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")


@contextmanager
def private_domain() -> Iterator[int]:
    """A ROS domain on this machine alone, shared with no robot and no other demo."""
    before = dict(os.environ)
    with socket.socket(socket.AF_UNIX) as claim:
        for domain in random.sample(range(50, 101), 51):
            try:
                if str(domain) != before.get("ROS_DOMAIN_ID"):
                    claim.bind(f"\0greenhouse-domain-{domain}")
                    break
            except OSError:
                continue
        os.environ.update(ROS_DOMAIN_ID=str(domain), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
        if before.get("ROS_DISTRO") == "humble":
            os.environ["ROS_LOCALHOST_ONLY"] = "1"
        for outward in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", SHARED_DATABASE):
            os.environ.pop(outward, None)
        try:
            yield domain
        finally:
            os.environ.clear()
            os.environ.update(before)


class Graph:
    def __init__(
        self,
        nodes: Sequence[NodeSpec],
        parameters: Mapping[str, object],
        logs: Path,
        namespace: str = "",
    ) -> None:
        self._nodes, self._logs = nodes, logs
        self._arguments = [
            "--ros-args",
            "-r",
            f"__ns:=/{namespace.strip('/')}",
            "--disable-external-lib-logs",
        ]
        for name, value in parameters.items():
            self._arguments += [
                "-p",
                f"{name}:={json.dumps(value, default=str, ensure_ascii=False)}",
            ]
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._started: dict[str, float] = {}

    def __enter__(self) -> "Graph":
        with blaming(self._logs):
            self._logs.mkdir(parents=True, exist_ok=True)
        for node in self._nodes:
            self.start(node)
        return self

    def start(self, node: NodeSpec) -> None:
        simulated = node.sim_time and {SIMULATOR, GAZEBO} & set(self._nodes)
        timing = ["-p", "use_sim_time:=true", "-r", f"/clock:={SIM_CLOCK}"] if simulated else []
        own = ["-r", f"__node:={node.crop}", "-p", f"crop:={node.crop}"] if node.crop else []
        code = f"from greenhouse_inspector.nodes.{node.module} import main; main()"
        self._started[node.name] = time.monotonic()
        with blaming(path := self._log(node.name)), path.open("ab") as log:
            self.processes[node.name] = subprocess.Popen(
                [sys.executable, "-c", code, *self._arguments, *timing, *own],
                env=node_environment(node) | dict(os.environ),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # so the parent hears Ctrl-C, and stops the robot first
                preexec_fn=end_with_parent(),
            )

    def check(self) -> None:
        for name, process in self.processes.items():
            if process.poll() is not None:
                raise InputError(self._ending(name))

    def revive(self) -> Iterator[str]:
        """Start again the nodes that have ended, and say so."""
        for node in self._nodes:
            rested = time.monotonic() > self._started[node.name] + _BETWEEN_STARTS
            if rested and self.processes[node.name].poll() is not None:
                news = self._ending(node.name)
                try:
                    self.start(node)
                except InputError as error:
                    yield f"{news}, and cannot be started again: {error}"
                else:
                    yield f"{news}, and was started again"

    def _log(self, name: str) -> Path:
        return self._logs / f"{name}.log"

    def _ending(self, name: str) -> str:
        if (status := self.processes[name].returncode) < 0:
            return f"the {name} node was ended by signal {-status}"
        last = ""
        with suppress(OSError):
            last = self._log(name).read_text(errors="replace").strip().rpartition("\n")[2]
        return f"the {name} node ended: {last} (see {self._log(name)})"

    def stop(self, names: Iterable[str]) -> None:
        group = [self.processes[name] for name in names]
        for process in group:
            process.terminate()
        deadline = time.monotonic() + _GRACE_SECONDS
        while time.monotonic() < deadline and any(process.poll() is None for process in group):
            time.sleep(0.02)

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        try:
            # The patrol goes first, while the others can still hear it cancel.
            self.stop({"patrol"} & set(self.processes))
            # And the recorder last, since crops hand over what they were still following.
            self.stop(set(self.processes) - {"recorder"})
            self.stop(self.processes)
        finally:
            for process in self.processes.values():
                process.kill()
                process.wait()
