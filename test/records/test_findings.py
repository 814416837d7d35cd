import csv
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import pytest
from fastapi.testclient import TestClient

from greenhouse_inspector.console.app import make_app
from greenhouse_inspector.console.greenhouse import Greenhouse
from greenhouse_inspector.console.guard import Guard
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.settings import read_yaml, write_yaml
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.records import findings
from greenhouse_inspector.records.reading import Standing
from greenhouse_inspector.records.sharing import catch_up
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.route import Route
from test.orchards import orchard
from test.running import greenhouse, records

NOW = datetime(2027, 1, 1, tzinfo=timezone.utc)
BENCHES = {bench.name: bench for bench in read_site().benches}


def thing(index, label="ripe", at=(2.0, 0.55), days=0, crop="strawberry", **fields):
    usual = {"track": index + 1, "traits": {"row": Value("A", "word")}, "position": (*at, 1.0)}
    return Observation(
        source="c",
        capture=f"c{days}",
        index=index,
        time=NOW + timedelta(days),
        patrol=f"p{days}",
        crop=crop,
        label=label,
        frame="map",
        **usual | fields,
    )


def pest(index, at, days=0, kind="harmful"):
    return thing(index, "gray_mold", at, days, "pests", flags=(kind,), score=0.5 + index / 100)


@pytest.fixture
def own(tmp_path):
    return Store(Workspace(tmp_path).database)


def test_a_captures_records_may_come_late_and_twice(own, tmp_path):
    shared = Store(tmp_path / "shared.sqlite")
    for batch in ([thing(0)], [thing(2)], [thing(2), thing(1)], [thing(0)]):
        own.add(batch)
        catch_up(own, shared)
    assert [one.index for one in own.observations()] == [0, 1, 2]
    assert list(shared.observations()) == list(own.observations())


def test_fruit_is_counted_on_its_rows_last_patrol_and_is_no_plant(own, tmp_path):
    own.add([thing(n) for n in range(5)] + [thing(5, traits={"row": Value("B", "word")})])
    own.add(
        [thing(0, days=1), thing(1, "unripe", days=1), thing(2, days=1, flags=("not_followed",))]
    )
    rows = records(greenhouse("counts", tmp_path / "counts.csv", "--data", tmp_path, "--json"))
    assert [(r["row"], r["kind"], r["count"]) for r in rows] == [
        ("A", "ripe", 1),
        ("A", "unripe", 1),
        ("B", "ripe", 1),
    ]
    assert not Standing(own).columns["lineage"]
    assert greenhouse("export", tmp_path / "all.csv", "--data", tmp_path).returncode == 0
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
        assert [row["row"] for row in csv.DictReader(file)].count("A") == 8


def test_hot_spots_gather_harmful_findings_and_lapse(own):
    own.add([pest(0, (6.0, 0.55), days=-8)])
    own.add([pest(n, (2.1, 0.55), days=-1) for n in range(5)])
    own.add(
        [
            pest(0, (2.1, 0.55)),
            pest(1, (2.3, 0.55)),
            pest(2, (4.1, -0.55)),
            pest(3, (5, 0.5), kind="beneficial"),
        ]
    )
    spots = findings.hot_spots(own, BENCHES)
    assert [(spot["findings"], spot["slots"]) for spot in spots] == [
        (2, ["A-r1-c6", "A-r1-c7"]),
        (1, ["B-r1-c16"]),
    ]


def test_hot_spots_show_in_the_console_and_make_a_route(own, tmp_path):
    own.set_benches(BENCHES.values())
    own.add([replace(pest(0, (2.1, 0.55)), label="<b>mold</b>"), pest(1, (6.1, -0.55))])
    browser = TestClient(
        make_app(Greenhouse(own, Workspace(tmp_path)), Guard("127.0.0.1", None, ())),
        "http://127.0.0.1",
    )
    for page in ("/findings", "/outlook", "/report.html"):
        assert "&lt;b&gt;mold" in browser.get(page).text
    assert (
        len(browser.get("/api/map").json()["spots"])
        == len(browser.get("/api/hot-spots").json())
        == 2
    )
    assert [one["alert"] for one in browser.get("/api/alerts").json()] == ["pest", "pest"]
    assert (
        greenhouse("route", "revisit", tmp_path / "again.yaml", "--data", tmp_path).returncode == 0
    )
    stops = read_yaml(Route, tmp_path / "again.yaml").stops
    assert [stop.at[0] for stop in stops] == pytest.approx([2.1, 6.1], abs=0.7)
    assert greenhouse("route", "check", tmp_path / "again.yaml").returncode == 0


def test_the_prescription_and_its_saving(own, tmp_path):
    own.set_benches((site := orchard(trees=4)).benches)
    write_yaml(site, tmp_path / "site.yaml")
    assert read_site(tmp_path / "site.yaml") == site

    def tree(column, size=None, volume=0):
        traits = {
            "volume": Value(volume, "m3"),
            "spray_volume": Value(volume / 1e4, "m3"),
            "size_class": Value(size, "word"),
        }
        found = {"traits": traits} if size else {"traits": {}, "flags": ("missing",)}
        return thing(column, "canopy", crop="canopy", slot=f"A-r1-c{column}", **found)

    own.add([tree(1, "small", 1.0), tree(2, "large", 6.0), tree(3)])

    def advice(*more):
        [row] = records(
            greenhouse("prescribe", tmp_path / "spray.csv", "--data", tmp_path, "--json", *more)
        )
        with (tmp_path / "spray.csv").open(encoding="utf-8-sig") as file:
            return [float(one["litres"]) for one in csv.DictReader(file)], row["saving"]

    assert advice() == ([0.1, 0.6, 0, 0.6], round(1 - 1.3 / 2.4, 3))
    assert advice("--rates", 0.2, 0.1, 0.05, "--constant", 0.4) == ([0.2, 0.3, 0, 1], 0.625)
