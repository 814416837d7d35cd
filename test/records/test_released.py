"""Stores that released versions wrote, as SQL dumps beside what those versions read from them."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from greenhouse_inspector.records.answers import Answer, finished
from greenhouse_inspector.records.reading import merged
from greenhouse_inspector.records.store import Store


@pytest.mark.parametrize(
    "dump", sorted(Path(__file__).with_name("released").glob("*.sql")), ids=lambda path: path.stem
)
def test_a_released_store_opens_whole_and_takes_more(dump, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "results.sqlite")) as database:
        database.executescript(dump.read_text())
    store = Store(path)
    read = {
        "observations": [one.record() for one in store.observations()],
        "measurements": list(merged(store)),
        "stops": store.stops("r1p0"),
        "events": [event.model_dump(mode="json") for event in store.events()],
        "benches": list(store.benches()),
    }
    assert read == json.loads(dump.with_suffix(".json").read_text())
    store.add([], answers=[Answer("lettuce", "new")])
    assert finished(store, "lettuce", follows=False) == {"r1-0", "r1-1", "new"}
