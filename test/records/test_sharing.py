from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.records.events import Event
from greenhouse_inspector.records.reading import merged
from greenhouse_inspector.records.sharing import catch_up
from greenhouse_inspector.records.store import Store
from test.sightings import BENCH, at, ids, seen


def test_two_robots_fill_one_database_at_once_and_share_its_plants(postgres, tmp_path):
    url = postgres.new_url()

    def patrol(robot, days):
        own, shared = Store(tmp_path / robot), Store(url)
        for day in days:
            own.add(seen(day, {"A-r1-c1": 0.2}, robot=robot))
            catch_up(own, shared)

    with ThreadPoolExecutor() as pool:
        list(pool.map(patrol, ("r1", "r2"), (range(0, 20, 2), range(1, 20, 2))))
    assert ids(Store(url)) == {"A-r1-c1": ["A-r1-c1.260302-0900"] * 20}


def test_a_robot_catches_up_after_an_outage_and_stores_nothing_twice(postgres, tmp_path):
    own, shared = Store(tmp_path / "own"), Store(postgres.new_url())
    own.set_benches([BENCH])
    own.add(first := seen(0, {"A-r1-c1": 0.2}))
    catch_up(own, shared)
    postgres.stop()
    try:
        for day in range(1, 70):
            own.add(seen(day, {"A-r1-c1": 0.2}))
        own.add([replace(first[0], models={"better": "1"})])
        own.declare(Event(kind="replant", bench="A", time=at(30.5)))
        own.add_stops(
            [{"patrol": "p", "stop": "a", "outcome": "done", "reason": "", "captures": []}]
        )
        with pytest.raises(InputError) as refusal:
            catch_up(own, shared)
        assert "secret" not in str(refusal.value)
    finally:
        postgres.start()
    catch_up(own, shared)
    with shared.writing() as (connection, _):  # as if it had been cut off before its mark was kept
        connection.exec_driver_sql("DELETE FROM copied")
    catch_up(own, shared)
    assert list(merged(shared)) == list(merged(own))
    assert list(shared.observations()) == list(own.observations())
    assert len(list(shared.observations(revisions=True))) == 71
    assert (len(shared.stops("p")), shared.benches()) == (1, {"A": BENCH})


@pytest.mark.parametrize(
    "url", ["mysql://user:secret@host/db", "secret", "postgresql://u:sec@secret@h/d"]
)
def test_a_wrong_url_is_refused_without_repeating_it(url):
    with pytest.raises(InputError, match="must be like") as refusal:
        Store(url)
    assert "secret" not in str(refusal.value)
