import shutil
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from greenhouse_inspector.cli.crop_models import read_sets, scores
from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.capture import Capture, CaptureInfo, Placement
from greenhouse_inspector.core.model_card import read_card, write_card
from greenhouse_inspector.core.pose import from_xyz_rpy
from greenhouse_inspector.core.runs import Runs
from greenhouse_inspector.crops.canopy.crop import Canopy
from greenhouse_inspector.crops.canopy.settings import CanopySettings, size_class
from test.orchards import drive_past, orchard, records_of


@pytest.fixture(scope="module")
def canopy():
    return Canopy()


@pytest.fixture(scope="module")
def row():
    return drive_past(orchard(trees=6), seed=7)


def changed(capture, **info):
    return replace(capture, info=capture.info.model_copy(update=info))


def assert_sizes(found, trees):
    assert len(found) == len(trees)
    for one, tree in zip(found, trees, strict=True):
        assert one.traits["height"].value == pytest.approx(tree.height, abs=0.12)
        assert one.traits["width"].value == pytest.approx(tree.width, abs=0.12)


@pytest.mark.parametrize(
    ("height", "width", "expected"),
    [(2.2, 1.29, "small"), (2.25, 1.25, "medium"), (3, 2, "medium"), (3, 2.01, "large")],
)
def test_class_goes_by_height_plus_width(height, width, expected):
    assert size_class(height, width) == expected


def test_each_near_tree_is_recorded_once_with_its_size_and_spray(row):
    found = records_of(Canopy(CanopySettings(litres_per_m3=(0.05, 0.1, 0.2))), row[0])
    assert [one.slot for one in found] == [tree.slot for tree in row[1]]
    assert (
        len({(one.capture, one.index) for one in found}) == len({one.track for one in found}) == 6
    )
    assert_sizes(found, row[1])
    for one, tree in zip(found, row[1], strict=True):
        values = {name: trait.value for name, trait in one.traits.items()}
        rate = {"small": 0.05, "medium": 0.1, "large": 0.2}[values["size_class"]]
        assert values["volume"] == pytest.approx(tree.volume, rel=0.25)
        assert values["spray_volume"] == pytest.approx(rate * values["volume"] / 1000)
        assert 0.3 < values["density"] < 1


def test_odometry_alone_is_enough_wherever_its_origin_lies(canopy, row):
    moved = from_xyz_rpy((40, -7, 0), (0, 0, 2.1))
    captures = [
        changed(one, benches=(), pose=Placement.of(moved @ one.info.pose.matrix(), "odom"))
        for one in row[0]
    ]
    assert_sizes(found := records_of(canopy, captures), row[1])
    assert {(one.slot, one.frame) for one in found} == {(None, "odom")}


def test_driving_back_over_the_same_trees_adds_none(canopy, row):
    assert len(records_of(canopy, row[0][:8] + row[0][7::-1] + row[0])) == 6


def test_a_camera_on_its_side_gives_the_same_trees(canopy, row):
    roll = from_xyz_rpy((0, 0, 0), (0, 0, -np.pi / 2))
    turned = [
        Capture(
            *(np.ascontiguousarray(np.rot90(part, -1)) for part in (one.color, one.depth)),
            Camera(640, 360, 456, 456, 319.5, 179.5),
            info=changed(one, pose=Placement.of(one.info.pose.matrix() @ roll)).info,
        )
        for one in row[0]
    ]
    assert_sizes(records_of(canopy, turned), row[1])


def test_a_tree_that_was_not_seen_whole_has_no_class(canopy, row):
    [cut] = records_of(canopy, row[0][:1])
    assert (cut.flags, cut.traits) == (("cut_off",), {})
    captures, _ = drive_past(orchard(trees=1, tree_size=(5.5, 5.5)), 1, tilt=0.15)
    [tall] = records_of(canopy, captures)
    assert "top_cut_off" in tall.flags
    assert list(tall.traits) == ["width"]


def test_an_empty_place_is_missing_and_crowns_that_meet_are_flagged(canopy):
    captures, trees = drive_past(orchard(trees=4, empty_share=0.4), seed=2)
    found = records_of(canopy, captures)
    assert 0 < len(trees) < len(found) == 4
    assert [one.slot for one in found if one.flags != ("missing",)] == [t.slot for t in trees]
    captures, _ = drive_past(orchard(trees=2, spacing=1.6, tree_size=(5, 5)), seed=1)
    assert ["touching" in one.flags for one in records_of(canopy, captures)] == [True, True]


def test_one_capture_with_no_pose_is_levelled_by_the_ground(canopy):
    wide = Camera(640, 640, 330, 330, 319.5, 319.5)
    [capture], trees = drive_past(orchard(trees=1, pitch=8), 3, wide, [1.25], tilt=0.05)
    assert_sizes(canopy.observe(replace(capture, info=CaptureInfo())), trees)


def test_a_photo_gives_a_mask_and_a_class_only_if_the_model_learnt_sizes(canopy, row, tmp_path):
    photo = Capture(row[0][2].color)
    [one] = canopy.observe(photo)
    assert (one.label, list(one.traits), one.flags) == ("canopy", ["cover"], ("no_depth",))
    model = shutil.copytree(canopy.settings.model, tmp_path / "sized")
    write_card(model, read_card(model, "canopy").model_copy(update={"classes": ("large", "fruit")}))
    [one] = Canopy(CanopySettings(model=model)).observe(photo)
    assert (one.traits["size_class"].value, one.flags[1]) == ("large", "class_from_appearance")


def test_real_vines(data):
    [(recipe, labelled)] = read_sets(Canopy, [data / "vine-canopy"])
    assert scores(Canopy, {}, recipe, labelled, None)[0]["iou"] >= 0.92


def test_a_live_robot_that_stops_records_the_trees_that_it_has_seen_whole(canopy, row):
    runs, start, found = Runs(canopy), row[0][0].info.time, []
    for second, capture in enumerate(row[0][:5] + [row[0][4]] * 6):
        frame = changed(capture, recording="live", time=start + timedelta(seconds=second))
        found += runs.add(frame, canopy.observe(frame)).settled
    assert_sizes(found, row[1][:1])
    assert [one.slot for one in runs.finish()] == ["A-r1-c2"]
