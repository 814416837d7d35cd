from dataclasses import replace

import pytest

from greenhouse_inspector.core.capture import CaptureInfo
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.records.answers import Answer
from greenhouse_inspector.records.backlog import Backlog
from greenhouse_inspector.records.findings import latest_counts
from greenhouse_inspector.records.pictures import old_captures
from greenhouse_inspector.records.store import Store
from test.sightings import seen

FRUIT = replace(
    seen(0, {"A-r1-c1": 0.07})[0], crop="apple", label="apple", slot=None, track=1, patrol="p"
)


@pytest.fixture
def workspace(tmp_path):
    Store((made := Workspace(tmp_path)).database).close()
    return made


def take(workspace, name, patrol="p", robot="r1"):
    (folder := workspace.captures / name).mkdir(parents=True)
    (folder / "capture.json").write_text(CaptureInfo(robot=robot, patrol=patrol).model_dump_json())
    return folder


def test_what_the_store_lacks_is_overdue_and_is_handed_out_once(workspace):
    _, second, _ = take(workspace, "a"), take(workspace, "b"), take(workspace, "frame", robot=None)
    Store(workspace.database).add(
        [], answers=[Answer("lettuce", "a", "p"), Answer("apple", "b", "p")]
    )
    backlog = Backlog(workspace, "lettuce", follows=False)
    assert backlog.overdue() == [second]
    assert [backlog.take(second, None), backlog.take(second, None)] == [[second], []]
    third = take(workspace, "c")
    assert [backlog.overdue(), backlog.overdue()] == [[], [third]]


def test_a_patrol_is_followed_from_its_start_in_its_first_order_until_it_is_settled(workspace):
    store, folders = Store(workspace.database), [take(workspace, name) for name in "ba"]
    store.add([], answers=[Answer("apple", name, "p") for name in "ba"])
    backlog = Backlog(workspace, "apple", follows=True)
    assert backlog.take(backlog.overdue()[0], None) == folders

    store.add([], answers=[Answer("apple", None, "p")])
    backlog = Backlog(workspace, "apple", follows=True)
    assert backlog.overdue() == []
    resumed, following = take(workspace, "c"), take(workspace, "d")
    assert backlog.take(resumed, None) == [*folders, resumed]
    assert backlog.take(following, "p") == [following]


def test_a_patrol_that_was_analysed_without_the_recorder_is_left_alone(workspace):
    take(workspace, "a")
    Store(workspace.database).add([FRUIT])
    assert Backlog(workspace, "apple", follows=True).overdue() == []


def test_captures_with_nothing_in_them_can_be_pruned_but_unread_ones_cannot(workspace):
    store = Store(workspace.database)
    for name in ("bare", "unread", "waiting"):
        take(workspace, name)
    store.add([], answers=[Answer("apple", "bare"), Answer("apple", "unread", error="cut off")])
    assert (list(old_captures(store, workspace, -1)), old_captures(store, workspace, 1)) == (
        ["bare"],
        {},
    )


def test_a_fruit_that_is_handed_over_again_is_stored_once_and_another_of_its_number_is_kept(store):
    elsewhere = replace(FRUIT, capture="later", index=1, position=(5, 0, 1))
    store.add([FRUIT])
    store.add([replace(FRUIT, capture="next"), elsewhere])
    assert list(store.observations()) == [FRUIT, elsewhere]


def test_a_tree_that_comes_again_measured_replaces_its_bare_record(store):
    bare = replace(FRUIT, crop="canopy", slot="A-r1-c1", traits={}, flags=("cut_off",))
    whole = replace(bare, traits={"height": Value(2.5, "m")}, flags=())
    for one in (bare, whole, bare):
        store.add([one])
    assert list(store.observations()) == [whole]


def test_a_patrol_that_is_analysed_with_another_model_is_counted_once(store):
    store.add([FRUIT])
    store.add([replace(FRUIT, capture="another view", models={"apple": "new"})])
    assert [row["count"] for row in latest_counts(store)] == [1]
