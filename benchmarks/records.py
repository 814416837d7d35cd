"""The store and the console after 50 patrols of 400 plants, and of 20,000 (6 GB of disk).

A page's peer is the questions that it puts to the store, as library calls, plus an empty page.
"""

import gc
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta, timezone
from pathlib import Path

import numpy as np
from fastapi.testclient import TestClient
from ulid import ULID

from benchmarks.lettuce import scene
from benchmarks.measuring import Row, row, seconds
from greenhouse_inspector.console.app import make_app
from greenhouse_inspector.console.greenhouse import Greenhouse
from greenhouse_inspector.console.guard import Guard
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.site import Bench
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.crops.lettuce.crop import Lettuce
from greenhouse_inspector.nodes.processes import require_ros
from greenhouse_inspector.records import reading
from greenhouse_inspector.records.export import export
from greenhouse_inspector.records.forecast import cohorts
from greenhouse_inspector.records.growth import LETTUCE
from greenhouse_inspector.records.schema import plants
from greenhouse_inspector.records.store import Store

_PATROLS = 50
_IN_A_CAPTURE = 20
_PLANTED = date.today() - timedelta(31)
BENCHES = [
    Bench(
        name=f"B{n}",
        centre=(22 * (n % 2), 1.7 * (n // 2)),
        length=20,
        height=1,
        rows=4,
        planted=_PLANTED,
    )
    for n in range(50)
]


def captures(
    template: Observation, number: int, benches: Sequence[Bench] = BENCHES
) -> Iterator[list[Observation]]:
    """One patrol of two a day. Each record has all of a real one's traits and features."""
    began = datetime.now(timezone.utc) - timedelta((_PATROLS - number) / 2)
    patrol, weight = str(ULID.from_datetime(began)), float(LETTUCE.weight(6 + number / 2))
    slots = [slot for bench in benches for slot in sorted(bench.slots(), key=lambda s: s.column)]
    sizes = np.random.default_rng(0).lognormal(0, 0.15, len(slots))
    weights = (
        weight * sizes * np.random.default_rng(number).lognormal(0, 0.08, len(slots))
    ).tolist()
    for start in range(0, len(slots), _IN_A_CAPTURE):
        shot = {
            "capture": str(ULID()),
            "patrol": patrol,
            "time": began + timedelta(seconds=start / 4),
        }
        yield [
            replace(
                template,
                **shot,  # type: ignore[arg-type]
                index=index,
                slot=slot.name,
                position=tuple(slot.position.tolist()),
                traits=template.traits
                | {
                    "fresh_weight": Value(kg, "kg", kg * 0.8, kg * 1.2),
                    "diameter": Value(0.4 * kg**0.3, "m"),
                },
            )
            for index, (slot, kg) in enumerate(
                zip(slots[start:][:_IN_A_CAPTURE], weights[start:][:_IN_A_CAPTURE], strict=True)
            )
        ]


def template() -> Observation:
    return max(Lettuce().observe(scene(2, 5, 0.22, 0.24)), key=lambda one: len(one.traits))


def fill(store: Store, template: Observation, patrols: int, benches: Sequence[Bench]) -> None:
    store.set_benches(benches)
    for number in range(_PATROLS - patrols, _PATROLS):
        store.add([one for capture in captures(template, number, benches) for one in capture])


def run() -> Iterator[Row]:
    require_ros()
    plant = template()
    for benches in (BENCHES[:1], BENCHES):
        with tempfile.TemporaryDirectory() as folder:
            fill(
                store := Store((workspace := Workspace(Path(folder))).database),
                plant,
                _PATROLS,
                benches,
            )
            for one in measure(store, workspace, plant, benches):
                yield one | {"name": f"{one['name']}, {400 * len(benches):,} plants"}


def measure(
    store: Store, workspace: Workspace, template: Observation, benches: Sequence[Bench]
) -> Iterator[Row]:
    last = list(captures(template, _PATROLS, benches))
    yield row("recorder, from messages to disk", _recording(store, last), "plants/s")
    here, slot, now = Greenhouse(store, workspace), "B0-r2-c40", time.time()
    pages: dict[str, Callable[[], object]] = {
        "/": here.units,
        "/api/map": lambda: here.map("fresh_weight", now),
        "/api/map?trait=height": lambda: here.map("height", now),
        "/summary": here.alerts,
        "/outlook": here.forecast,
        f"/plant?id={slot}": lambda: _about_a_plant(here, slot),
        "/alerts": here.alerts,
        "/patrols": lambda: reading.patrols(store),
        "/harvest": here.forecast,
        "/findings": lambda: (here.counts(), here.hot_spots(), here.prescription()),
        "/calibration": here.standing,
        "/api/measurements": lambda: reading.changed_since(store, 0, 1000),
    }

    def after_a_write(work: Callable[[], object]) -> float:
        """So that nothing is answered from memory."""
        times = []
        for _ in range(5):
            store.add_stops([])
            times.append(seconds(work))
        return 1000 * statistics.median(times)

    with TestClient(make_app(here, Guard("127.0.0.1", None)), "http://localhost") as client:
        empty = after_a_write(lambda: client.get("/login"))
        for path, questions in pages.items():
            ours = after_a_write(lambda: client.get(path).raise_for_status())  # noqa: B023
            yield row(path, ours, "ms", empty + after_a_write(questions))
    for name, long in (("wide.csv", False), ("long.csv", True), ("wide.parquet", False)):
        took = seconds(lambda: export(store, workspace.root / name, last[0][0].patrol, long))  # noqa: B023
        yield row(f"export of one patrol, {name}", took, "s")


def _about_a_plant(here: Greenhouse, slot: str) -> None:
    store = here.store
    reading.of_plant(store, reading.plant_named(store, slot) or "")
    [plant] = store.rows(plants.select().where(plants.c.slot == slot))
    reading.Standing(store, plants.c.cohort == plant["cohort"])
    cohorts(store, here.benches(), plant["cohort"])


def _recording(store: Store, found: list[list[Observation]]) -> float:
    """From the bytes of each message, as the recorder node gets them."""
    from greenhouse_interfaces.msg import PhenotypeArray
    from rclpy.serialization import deserialize_message, serialize_message

    from greenhouse_inspector.nodes.findings import observations_of, phenotype_of
    from greenhouse_inspector.nodes.messages import header_of
    from greenhouse_inspector.nodes.recorder import WRITE_SECONDS

    wire = []
    for capture in found:
        first = capture[0]
        message = PhenotypeArray(capture=first.capture, patrol=first.patrol, crop=first.crop)
        message.header = header_of(first.time.timestamp() if first.time else 0, "map")
        message.phenotypes = list(map(phenotype_of, capture))
        wire.append(serialize_message(message))
    gc.freeze()  # as every node does
    start = written = time.perf_counter()
    heard: list[Observation] = []
    for content in wire:
        heard += observations_of(deserialize_message(content, PhenotypeArray))
        if time.perf_counter() - written > WRITE_SECONDS or content is wire[-1]:
            store.add(heard)
            heard, written = [], time.perf_counter()
    return sum(map(len, found)) / (time.perf_counter() - start)
