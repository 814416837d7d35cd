"""`greenhouse doctor`: what is missing, and how to mend it."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from greenhouse_inspector.cli.output import emit, print_table
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.core.workspace import SHARED_DATABASE, Workspace
from greenhouse_inspector.nodes.processes import require_ros, ros_available
from greenhouse_inspector.nodes.settings import NodeSettings
from greenhouse_inspector.records import answers
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.checkup import Check

_LEAST_GIGABYTES = 2
_JETSON = Path("/etc/nv_tegra_release")


def doctor(settings: NodeSettings, namespace: str, seconds: float, as_json: bool) -> bool:
    """Whether nothing is at fault."""
    findings = [check.finding() for check in _on_this_machine(settings)]
    if ros_available():
        from greenhouse_inspector.nodes.doctor import Doctor
        from greenhouse_inspector.nodes.operator import operator

        with operator(namespace) as node:
            findings += [check.finding() for check in Doctor(node, settings, seconds).checks()]
    if as_json:
        for finding in findings:
            emit(finding)
    else:
        print_table(list(findings[0]), [list(finding.values()) for finding in findings])
    return all(finding["state"] != "fault" for finding in findings)


def _on_this_machine(settings: NodeSettings) -> Iterator[Check]:
    workspace = Workspace(settings.data)

    def site() -> str:
        return f"{len(read_site(settings.site).slots)} slots in {settings.site}"

    def models() -> str:
        with blaming("a crop", ImportError):
            crops = [settings.build(name) for name in settings.inspected()]
        providers = {crop.name: crop.facts().get("provider", "its own code") for crop in crops}
        if "CPU" in providers.values() and _JETSON.exists():
            raise InputError("this Jetson runs the models on its CPU")
        return "whole, and " + ", ".join(f"{name} runs on {on}" for name, on in providers.items())

    def disk() -> str:
        root = workspace.root.absolute()
        folder = next(place for place in (root, *root.parents) if place.exists())
        free = shutil.disk_usage(folder).free / 1e9
        if free < _LEAST_GIGABYTES or not os.access(folder, os.W_OK):
            raise InputError(f"{folder} is read-only, or has only {free:.1f} GB free")
        return f"{free:.0f} GB free for {root}"

    def captures() -> str:
        unread = answers.errors(Store(workspace.database, create=False))
        if left := [why for name, why in unread.items() if (workspace.captures / name).is_dir()]:
            raise InputError(f"{len(left)} could not be analysed; the last is {left[-1]}")
        return "none has failed its analysis"

    def ros() -> str:
        require_ros()
        return os.environ.get("ROS_DISTRO", "the development wheels")

    yield Check("site", site, "mend it, and run 'greenhouse site check'")
    yield Check("models", models, "reinstall them, or ONNX Runtime as docs/robot.md says")
    yield Check("disk", disk, "make room with 'greenhouse prune', or choose another --data")
    again = "mend the cause and run 'greenhouse replay' on them, or delete them"
    if workspace.database.is_file():
        yield Check("captures", captures, again)
    shared, fix = os.environ.get(SHARED_DATABASE, ""), f"check the network and {SHARED_DATABASE}"
    yield Check("shared database", lambda: Store(shared).name, fix, absent=not shared)
    yield Check("ROS 2", ros, "run 'make setup', or source a built workspace")
