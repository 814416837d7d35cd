import csv
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timezone

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from pyarrow import parquet

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.records import migrations, schema
from greenhouse_inspector.records.export import export
from greenhouse_inspector.records.reading import changed_since
from greenhouse_inspector.records.store import Store
from test.sightings import seen

PLANT = Observation(
    source="captures/7",
    capture="c7",
    index=0,
    time=datetime(2027, 1, 2, 9, 14, 3, 123456, tzinfo=timezone.utc),
    patrol="p1",
    crop="lettuce",
    label="lettuce",
    slot="=1+1'); DROP TABLE observations;--",
    box=(1, 2, 3, 4),
    position=(4.21, 1.3, 1.08),
    traits={
        "height": Value(0.152, "m"),
        "fresh_weight": Value(0.094, "kg", 0.078, 0.112),
        "grade": Value("+A", "1"),
    },
    flags=("touching",),
    models={"lettuce-seg": "aaaaaa"},
    features={"size": 0.1},
)
BETTER = replace(PLANT, models={"lettuce-seg": "bbbbbb"}, traits={"height": Value(0.16, "m")})


def test_a_record_delivered_twice_is_stored_once_and_whole(store):
    store.add([PLANT, PLANT])
    store.add([PLANT])
    assert list(store.observations()) == [PLANT]
    assert PLANT.record()["time"] == "2027-01-02T09:14:03.123456Z"


def test_another_model_adds_a_revision_and_keeps_the_earlier(store):
    earlier = [PLANT, replace(PLANT, index=1, slot="other")]
    for delivery in (earlier, [BETTER], earlier):
        store.add(delivery)
    assert list(store.observations()) == [BETTER]
    assert [one["traits"]["height"]["value"] for one in changed_since(store, 0, 9)[0]] == [0.16]
    assert list(store.observations(revisions=True)) == [*earlier, BETTER]
    store.add(earlier, current=True)
    assert list(store.observations()) == earlier
    assert len(changed_since(store, 0, 9)[0]) == 2


def test_a_stop_has_one_outcome_and_done_is_final(store):
    for outcome in ("failed", "done", "cancelled"):
        store.add_stops(
            [{"patrol": "p", "stop": "a", "outcome": outcome, "reason": "", "captures": []}]
        )
    assert [stop["outcome"] for stop in store.stops("p")] == ["done"]


def test_the_migrations_make_the_schema_that_the_code_uses(store):
    with store.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
    assert ScriptDirectory(migrations.__path__[0]).get_current_head() == schema.VERSION


def test_a_newer_or_damaged_database_is_refused_untouched(tmp_path):
    Store(path := tmp_path / "results.sqlite").close()
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '0099'")
    with pytest.raises(InputError, match="schema version 0099"):
        Store(path)
    (path := tmp_path / "junk.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="not a database"):
        Store(path)
    assert path.read_bytes() == b"not a database" * 100


def test_paging_by_since_gives_each_change_once(store):
    for day in range(5):
        store.add(seen(day, {"A-r1-c1": 0.2, "A-r1-c2": 0.2}))
    found, since = [], 0
    while (page := changed_since(store, since, 3))[0]:
        found, since = found + page[0], page[1]
    assert len({(one["place"], one["round"]) for one in found}) == len(found) == 10
    store.add(seen(2, {"A-r1-c1": 0.21}, view="b"))
    assert [one["views"] for one in changed_since(store, since, 3)[0]] == [2]


def test_the_tables_have_peoples_units_empty_cells_and_no_formulas(store, tmp_path):
    def rows(**options):
        export(store, tmp_path / "a.csv", **options)
        return list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))

    store.add([PLANT])
    for [row] in (rows(), rows(sightings=True)):
        names = "height (mm)", "fresh_weight_low (g)", "diameter (mm)", "grade", "slot"
        assert [row[name] for name in names] == ["152.0", "78.0", "", "'+A", "'" + PLANT.slot]
    long = {row["trait"]: (row["value"], row["unit"], row["word"]) for row in rows(long=True)}
    assert long == {
        "height": ("152.0", "mm", ""),
        "fresh_weight": ("94.0", "g", ""),
        "grade": ("", "1", "'+A"),
    }
    export(store, tmp_path / "a.parquet")
    [row] = parquet.read_table(tmp_path / "a.parquet").to_pylist()
    assert (row["time"], row["slot"], row["height (mm)"]) == (PLANT.time, PLANT.slot, 152)
    with pytest.raises(InputError, match="no results of patrol"):
        export(store, tmp_path / "a.csv", "other")
