"""Fruit and trees are recorded once, however their patrol is broken up."""

from collections import Counter
from dataclasses import replace

import pytest

from greenhouse_inspector.core.capture_files import read_capture, write_capture
from greenhouse_inspector.crops.apple.crop import Apple
from greenhouse_inspector.nodes.graph import inspection
from greenhouse_inspector.records import answers
from greenhouse_inspector.records.reading import of_patrol
from test.nodes.robots import robot_in
from test.orchards import drive_past, orchard, records_of

pytestmark = pytest.mark.slow

CROPS = ("canopy", "apple")


def test_a_patrol_that_breaks_off_at_a_tree_and_loses_its_nodes_counts_as_a_whole_one(tmp_path):
    captures, trees = drive_past(orchard(trees=2), seed=3)
    folders = [tmp_path / "data/captures" / one.info.id for one in captures]

    def take(part):
        for capture, folder in zip(captures[part], folders[part], strict=True):
            info = capture.info.model_copy(update={"robot": "r1"})
            write_capture(replace(capture, info=info), folder)

    take(slice(2))
    nodes = [node for node in inspection(CROPS) if node.crop or node.name == "recorder"]
    with robot_in(tmp_path, nodes=nodes) as robot:
        store = robot.whole_store(CROPS)
        assert Counter(one.crop for one in store.observations())["apple"] > 3
        take(slice(2, 5))
        robot.until(lambda: len(answers.answered_in(store, "apple", "p")) > 2, "it did not go on")
        robot.kill(*robot.graph.processes)
        take(slice(5, None))
        robot.whole_store(CROPS)

    unbroken = records_of(Apple(), list(map(read_capture, folders)))
    stored = [one.track for one in store.observations() if one.crop == "apple" and one.track]
    assert len(stored) == len(set(stored))
    assert set(stored) >= {one.track for one in unbroken if one.track}
    widths = {row["slot"]: row["traits"]["width"]["value"] for row in of_patrol(store, "p")}
    assert all(abs(widths[tree.slot] - tree.width) < 0.15 for tree in trees)
