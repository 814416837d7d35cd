"""Made-up records of a short bench, for the tests of the store and the console."""

from datetime import datetime, timedelta, timezone

from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.site import Bench
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.records.reading import merged

START = datetime(2026, 3, 2, 9, tzinfo=timezone.utc)
BENCH = Bench(name="A", centre=(1, 0), length=2, height=1, rows=2)


def at(day):
    return START + timedelta(day)


def seen(day, sizes, bench=BENCH, view="", robot="r1", **fields):
    """One capture. `sizes` gives each slot's diameter, or None where it is bare."""
    places = {slot.name: slot.position for slot in bench.slots()}
    return [
        Observation(
            source="captures/x",
            capture=f"{robot}-{day}{view}".replace(".", "_"),
            index=index,
            time=at(day),
            robot=robot,
            patrol=f"{robot}p{day}",
            crop="lettuce",
            label="lettuce",
            slot=slot,
            position=tuple(places[slot].tolist()),
            frame="map",
            traits={"diameter": Value(size, "m"), "fresh_weight": Value(12 * size**3, "kg")}
            if size
            else {},
            flags=() if size else ("missing",),
            **fields,
        )
        for index, (slot, size) in enumerate(sizes.items())
    ]


def ids(store):
    """By slot: the plant found there on each patrol."""
    found = {}
    for one in merged(store):
        found.setdefault(one["slot"], []).append(one["plant"])
    return found
