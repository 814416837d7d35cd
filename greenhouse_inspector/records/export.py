"""Records as tables: CSV that is safe to open in a spreadsheet, and Parquet."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from greenhouse_inspector.core.durable import whole_file
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.traits import WORD, for_people
from greenhouse_inspector.records.database import Row
from greenhouse_inspector.records.reading import of_patrol, placeless, stored_traits, trait_names
from greenhouse_inspector.records.store import Store

_PLANT = (
    "time",
    "plant",
    "slot",
    "robot",
    "patrol",
    "crop",
    "label",
    "capture",
    "views",
    "source",
    "index",
)
_SIGHTING = ("time", "robot", "patrol", "capture", "source", "index", "crop", "label", "slot")
_WITH_INTERVAL = ("fresh_weight",)
_PARTS = ("value", "low", "high")

Table = tuple[dict[str, type], Iterator[list[object]]]


def export(
    store: Store, path: Path, patrol: str | None = None, long: bool = False, sightings: bool = False
) -> None:
    """One row for each plant and patrol or, with `sightings`, for each plant and capture."""
    if patrol and not (store.captures(patrol) or store.stops(patrol)):
        raise InputError(f"{store.name}: no results of patrol '{patrol}'")
    found = (
        (one.record() for one in store.observations(patrol))
        if sightings
        else chain(of_patrol(store, patrol), placeless(store, patrol))
    )
    identity = _SIGHTING if sightings else _PLANT
    units = stored_traits(store) | trait_names(store)
    write_table(_long(found, identity) if long else _wide(found, identity, units), path)


def write_rows(rows: Sequence[Row], path: Path, headings: Mapping[str, str] | None = None) -> None:
    """A short table. Its columns take their types from their cells, and numbers are rounded."""
    kinds = {
        name: next((type(r[name]) for r in rows if r[name] is not None), str) for name in rows[0]
    }
    cells = ([round(c, 3) if isinstance(c, float) else c for c in row.values()] for row in rows)
    write_table(
        ({(headings or {}).get(name, name): kind for name, kind in kinds.items()}, cells), path
    )


def write_table(table: Table, path: Path) -> None:
    writers = {".csv": _write_csv, ".parquet": _write_parquet}
    if path.suffix.lower() not in writers:
        raise InputError(f"{path}: the name must end in .csv or .parquet")
    with whole_file(path) as partial:
        writers[path.suffix.lower()](table, partial)


def _identity(names: Sequence[str]) -> dict[str, type]:
    return {name: int if name in ("index", "views") else str for name in (*names, "flags")}


def _wide(records: Iterable[Row], identity: Sequence[str], units: Mapping[str, str]) -> Table:
    """In the units that people use. A withheld value is empty."""
    headings, columns = _identity(identity), []
    for name, unit in units.items():
        shown, factor = for_people(unit)
        for part in _PARTS if name in _WITH_INTERVAL else _PARTS[:1]:
            heading = (
                name + f"_{part}" * (part != "value") + f" ({shown})" * (unit not in ("1", WORD))
            )
            headings[heading] = str if unit == WORD else float
            columns.append((name, part, factor))

    def rows() -> Iterator[list[object]]:
        for one in records:
            traits = one["traits"]
            values = [_scaled(traits[n].get(p), f) if n in traits else None for n, p, f in columns]
            yield [*(one.get(name) for name in identity), " ".join(one["flags"]), *values]

    return headings, rows()


def _long(records: Iterable[Row], identity: Sequence[str]) -> Table:
    """A plant with no traits still gets a row, for its flags."""
    kinds = {"trait": str, "unit": str, "word": str} | dict.fromkeys(_PARTS, float)

    def rows() -> Iterator[list[object]]:
        for one in records:
            known = [*(one.get(name) for name in identity), " ".join(one["flags"])]
            if not one["traits"]:
                yield [*known, *[None] * len(kinds)]
            for name, trait in one["traits"].items():
                unit, factor = for_people(trait["unit"])
                if isinstance(trait["value"], str):
                    yield [*known, name, unit, trait["value"], None, None, None]
                else:
                    yield [
                        *known,
                        name,
                        unit,
                        None,
                        *[_scaled(trait.get(p), factor) for p in _PARTS],
                    ]

    return _identity(identity) | kinds, rows()


def _scaled(value: float | str | None, factor: float) -> object:
    return value if value is None or isinstance(value, str) else float(f"{value * factor:.6g}")


def _write_csv(table: Table, path: Path) -> None:
    headings, rows = table
    # The byte-order mark is what makes Excel read the file as UTF-8.
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(map(as_text, headings))
        writer.writerows([as_text(c) if type(c) is str else c for c in row] for row in rows)


def _write_parquet(table: Table, path: Path) -> None:
    import pyarrow
    from pyarrow import parquet

    headings, rows = table
    kinds = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64()}
    plain = pyarrow.schema((name, kinds[kind]) for name, kind in headings.items())
    moment = pyarrow.field("time", pyarrow.timestamp("us", "UTC"))
    timed = pyarrow.schema(moment if field.name == "time" else field for field in plain)
    with parquet.ParquetWriter(path, timed) as writer:
        while batch := list(islice(rows, 50_000)):
            writer.write_table(
                pyarrow.table(list(zip(*batch, strict=True)), schema=plain).cast(timed)
            )


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip()[:1] in ("=", "+", "-", "@") else cell
