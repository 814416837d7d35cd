"""Disks, databases, captures and models that fail under running nodes."""

import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

import pytest

from greenhouse_inspector.core.capture import new_id
from greenhouse_inspector.core.capture_files import write_capture
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.nodes.graph import ANALYSIS
from greenhouse_inspector.records import answers
from greenhouse_inspector.robot.orders import Orders
from test.nodes.robots import robot_in
from test.running import greenhouse, records
from test.scenes import plain_capture

pytestmark = pytest.mark.slow

ONE_STOP = Orders(mode="single", slots=["A-r1-c1"])


@contextmanager
def small_disk(folder):
    folder.mkdir(parents=True, exist_ok=True)
    mount = ["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def unannounced_capture(folder):
    """As a capture node leaves it that is killed before it can say so."""
    capture, name = plain_capture(), new_id()
    info = capture.info.model_copy(update={"id": name, "robot": "r1"})
    write_capture(replace(capture, info=info), folder / "data/captures" / name)
    return folder / "data/captures" / name


def test_a_full_disk_ends_the_patrol_which_resumes_with_nothing_lost(tmp_path):
    with (
        small_disk(tmp_path / "data") as disk,
        robot_in(tmp_path, **{"patrol.patience": 1.0}) as robot,
    ):
        ending = robot.start(Orders(mode="single", slots=["A-r1-c1", "A-r1-c2", "A-r1-c3"]))
        robot.until(robot.captures, "nothing was captured")
        with suppress(OSError):
            (disk / "filler").write_bytes(bytes(41 * 2**20))
        reason, first, _ = robot.finish(ending)
        assert "No space left on device" in reason
        assert first[-1].outcome == "failed"
        robot.until(lambda: "disk is full" in robot.problems(), "the recorder did not complain")
        assert "No space" in greenhouse("patrol", "status").stdout

        (disk / "filler").unlink()
        outcomes = robot.finish(robot.start(Orders(resume=first[0].patrol))).outcomes
        assert [one.outcome for one in outcomes] == ["done"] * 3
        assert robot.whole_store().captures() == robot.captures()
        assert not list(robot.workspace.captures.glob(".*"))


def test_a_read_only_folder_is_named_by_the_patrol_and_by_the_commands(tmp_path):
    with small_disk(tmp_path / "data/captures") as disk, robot_in(tmp_path) as robot:
        subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
        ending = robot.start(ONE_STOP)
        robot.until(lambda: "Read-only file system" in robot.status.reason, "it did not say why")
        for command in (
            ["up", "--data"],
            ["demo", "--out"],
            ["site", "new"],
            ["console", "--port", 0, "--data"],
        ):
            result = greenhouse(*command, disk / "new")
            assert (result.returncode, "Read-only file system" in result.stderr) == (1, True)
            assert "Traceback" not in result.stderr
        subprocess.run(["mount", "-o", "remount,rw", disk], check=True)
        if robot.finish(ending).reason:  # its patience ran out meanwhile
            robot.finish(robot.start(Orders(resume=robot.status.patrol)))
        assert len(robot.whole_store().captures()) == 1


def test_a_locked_database_is_reported_and_filled_later_even_if_every_node_dies(tmp_path):
    with robot_in(tmp_path) as robot:
        robot.until(lambda: robot.client.count_publishers("/health") == 9, "no recorder")
        robot.whole_store()
        with closing(sqlite3.connect(robot.workspace.database, timeout=30)) as other:
            other.execute("BEGIN IMMEDIATE")
            assert robot.finish(robot.start(ONE_STOP)).outcomes[0].outcome == "done"
            robot.until(lambda: "database is locked" in robot.problems(), "no complaint")
            [status] = records(greenhouse("patrol", "status", "--json"))
            assert "database is locked" in status["problems"][0]
            robot.kill(*robot.graph.processes)
        store = robot.whole_store()
        assert store.captures() == robot.captures()
        assert [row["outcome"] for row in store.stops(status["patrol"])] == ["done"]


def test_captures_that_nobody_announced_are_analysed_and_a_cut_off_one_is_named(tmp_path):
    before, cut = unannounced_capture(tmp_path), unannounced_capture(tmp_path)
    (cut / "color.png").write_bytes((cut / "color.png").read_bytes()[:50_000])
    with robot_in(tmp_path, nodes=ANALYSIS) as robot:
        robot.whole_store()
        since = unannounced_capture(tmp_path)
        store = robot.whole_store()
    assert store.captures() == {before.name, since.name}
    [(name, why)] = answers.errors(store).items()
    assert (name, why) == (cut.name, f"{cut}/color.png: the picture is damaged or cut off")
    checks = greenhouse("doctor", "--data", tmp_path / "data", "--listen", 0, "--json")
    assert why in next(one["found"] for one in records(checks, 1) if one["check"] == "captures")


def test_a_damaged_model_is_named_and_its_captures_wait_for_a_whole_one(tmp_path):
    model = shutil.copytree(resource("models/lettuce-weight"), tmp_path / "model")
    whole = (model / "weights.npz").read_bytes()
    with robot_in(tmp_path, **{"lettuce.weight_model": model}) as robot:
        (model / "weights.npz").write_bytes(whole[:1000])
        robot.kill("fresh_weight")
        assert robot.finish(robot.start(ONE_STOP)).outcomes[0].outcome == "done"
        robot.until(lambda: "weights.npz: damaged" in robot.problems(), "no complaint")
        (model / "weights.npz").write_bytes(whole)
        assert any("fresh_weight" in one.traits for one in robot.whole_store().observations())
        robot.until(lambda: not robot.problems(), "the complaint stayed")
