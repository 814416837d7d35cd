from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.records.events import Event
from greenhouse_inspector.records.reading import Standing, merged
from greenhouse_inspector.records.store import Store
from test.sightings import BENCH, at, ids, seen

A, B, C = "A-r1-c1", "A-r1-c3", "A-r1-c10"


@pytest.fixture
def store(store):
    store.set_benches([BENCH])
    return store


def standing(store):
    columns = Standing(store).columns
    return dict(zip(columns["slot"], columns["plant"], strict=True))


def test_a_plant_keeps_its_id_through_growth_and_one_false_gap(store):
    for day, size in enumerate([0.1, 0.12, None, 0.15, 0.14, 0.2]):
        store.add(seen(day, {A: size, B: None}))
    assert ids(store) == {A: [f"{A}.260302-0900"] * 6, B: [None] * 6}
    assert [one["slot"] for one in Standing(store).troubled()] == [B]


def test_a_seedling_where_a_head_stood_is_a_new_plant_in_any_order_of_arrival(tmp_path):
    days = list(enumerate([0.25, 0.26, 0.06, 0.07]))
    for number, order in enumerate(list(permutations(days))[::5]):
        store = Store(tmp_path / f"{number}.sqlite")
        for day, size in order:
            store.add(seen(day, {A: size}))
        assert ids(store)[A] == [f"{A}.260302-0900"] * 2 + [f"{A}.260304-0900"] * 2


def test_a_harvest_empties_the_map_raises_no_alert_and_can_be_undone(store):
    store.add(seen(0, {A: 0.2, B: 0.2}))
    first = standing(store)
    harvest = store.declare(Event(kind="harvest", bench="A", columns=(1, 2), time=at(0.5)))
    assert standing(store) == {B: first[B]}
    store.add(seen(1, {A: None, B: 0.2}))
    assert Standing(store).troubled() == []
    store.undo(harvest.id)
    assert standing(store) == first
    assert [one["alert"] for one in Standing(store).troubled()] == ["missing"]


def test_a_replanting_declared_late_parts_two_plants_of_one_size(store):
    for day in range(4):
        store.add(seen(day, {A: 0.1}))
    store.declare(Event(kind="replant", bench="A", time=at(1.5)))
    assert ids(store)[A] == [f"{A}.260302-0900"] * 2 + [f"{A}.260304-0900"] * 2
    assert standing(store) == {A: f"{A}.260304-0900"}


@pytest.mark.parametrize("declared_first", [True, False])
def test_plants_keep_their_ids_when_a_raft_moves_along(store, declared_first):
    move = Event(kind="move", bench="A", shift=2, rows=(1,), time=at(0.5))
    store.add(seen(0, {A: 0.1, C: 0.25, "A-r2-c1": 0.1}))
    before = standing(store)
    if declared_first:
        store.declare(move)
        assert standing(store) == {B: before[A], "A-r2-c1": before["A-r2-c1"]}
    store.add(seen(1, {A: 0.1, B: 0.11}))
    if not declared_first:
        store.declare(move)
    assert standing(store) == {A: f"{A}.260303-0900", B: before[A], "A-r2-c1": before["A-r2-c1"]}


def test_a_later_planting_date_in_the_site_starts_new_plants_and_can_be_corrected(store):
    store.add(seen(0, {A: 0.1}))
    store.add(seen(6, {A: 0.1}))
    for day, plants in ((3, 2), (-20, 1)):
        store.set_benches([BENCH.model_copy(update={"planted": at(day).date()})])
        assert len(set(ids(store)[A])) == plants


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"bench": "a1"}, "unknown bench"),
        ({"rows": (3,)}, "2 rows"),
        ({"time": at(9000)}, "future"),
    ],
)
def test_an_event_that_cannot_be_is_refused(store, given, cause):
    with pytest.raises(InputError, match=cause):
        store.declare(Event(**{"kind": "harvest", "bench": "A"} | given))


def test_views_are_merged_by_their_worth_and_a_sighting_outweighs_a_gap(store):
    near, far = ({"distance": distance, "elevation": 60.0} for distance in (1.0, 1.6))
    store.add(seen(0, {A: 0.20, B: None}, view="a", features=near))
    store.add(seen(0, {A: 0.22, B: 0.1}, view="b", features=near))
    [distant] = seen(0, {A: 0.5}, view="c", features=far)
    store.add([replace(distant, traits=distant.traits | {"leaf_temperature": Value(20.0, "degC")})])
    found = {one["slot"]: one for one in merged(store)}
    assert found[A]["traits"]["diameter"]["value"] == pytest.approx(0.21)
    assert (found[A]["views"], found[A]["traits"]["leaf_temperature"]["value"]) == (3, 20)
    assert found[B]["flags"] == []


def test_without_a_grid_plants_are_matched_by_position_despite_localisation_error(store):
    rng = np.random.default_rng(0)
    places = np.indices((6, 4)).reshape(2, -1).T * 0.2 + rng.uniform(-0.04, 0.04, (24, 2))
    [template] = seen(0, {A: 0.1})
    for day in range(10):
        turn = np.exp(1j * np.radians(rng.uniform(-2, 2)))
        lost = (
            (places @ (1, 1j) - 0.5) * turn
            + 0.5
            + 0.05 * rng.random() ** 0.5 * np.exp(7j * rng.random())
        )
        fields = {"capture": f"c{day}", "patrol": f"p{day}", "time": at(day), "slot": None}
        shown = np.flatnonzero(rng.random(24) > 0.1)
        store.add(
            [
                replace(template, index=int(i), position=(lost[i].real, lost[i].imag, 1), **fields)
                for i in shown
            ]
        )
    pairs = {(one["index"], one["plant"]) for one in merged(store)}
    assert len(pairs) == len({plant for _, plant in pairs}) == 24
