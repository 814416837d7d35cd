import csv
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timezone

import pytest

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.crops.lettuce.traits import TRAITS
from greenhouse_inspector.records.export import write_csv
from greenhouse_inspector.records.store import Store

PLANT = Observation(
    source="captures/7",
    capture="c7",
    index=0,
    time=datetime(2027, 1, 2, 9, 14, 3, tzinfo=timezone.utc),
    patrol="p1",
    crop="lettuce",
    label="lettuce",
    slot="=1+1'); DROP TABLE observations;--",
    box=(1, 2, 3, 4),
    position=(4.21, 1.3, 1.08),
    traits={"height": Value(0.152, "m"), "fresh_weight": Value(0.094, "kg", 0.078, 0.112)},
    flags=("touching",),
    models={"lettuce-seg": "aaaaaa"},
    features={"size": 0.1},
)
BETTER = replace(PLANT, models={"lettuce-seg": "bbbbbb"}, traits={})


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "odd name?%.sqlite")


def test_a_record_delivered_twice_is_stored_once_and_whole(store):
    store.add([PLANT])
    store.add([PLANT])
    assert list(Store(store.path).observations()) == [PLANT]
    assert PLANT.record()["time"] == "2027-01-02T09:14:03Z"


def test_another_model_adds_a_revision_and_keeps_the_earlier(store):
    earlier = [PLANT, replace(PLANT, index=1)]
    for delivery in (earlier, [BETTER], earlier):
        store.add(delivery)
    assert list(store.observations()) == [BETTER]
    assert list(store.observations(revisions=True)) == [*earlier, BETTER]
    store.add(earlier, current=True)
    assert list(store.observations()) == earlier


def test_a_stop_has_one_outcome_and_done_is_final(store):
    for outcome in ("failed", "done", "cancelled"):
        store.add_stop({"patrol": "p1", "stop": "a", "outcome": outcome, "reason": "why"})
    assert [stop["outcome"] for stop in store.stops("p1")] == ["done"]


def test_a_newer_or_damaged_database_is_refused_untouched(store):
    with closing(sqlite3.connect(store.path)) as database, database:
        database.execute("UPDATE schema SET version = 99")
    with pytest.raises(InputError, match="schema version 99"):
        Store(store.path)
    store.path.write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="not a database"):
        Store(store.path)
    assert store.path.read_bytes() == b"not a database" * 100


def test_the_csv_has_peoples_units_empty_cells_and_no_formulas(tmp_path):
    write_csv([PLANT], TRAITS, tmp_path / "a.csv")
    [row] = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert [row[name] for name in ("height (mm)", "fresh_weight_low (g)", "diameter (mm)")] == [
        "152",
        "78",
        "",
    ]
    assert row["slot"] == "'" + PLANT.slot
