"""Observations as a CSV file that is safe to open in a spreadsheet."""

import csv
from collections.abc import Iterable, Mapping
from pathlib import Path

from greenhouse_inspector.core.errors import blaming
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.traits import Trait, for_people

_IDENTITY = ("time", "robot", "patrol", "capture", "source", "index", "crop", "label", "slot")
_WITH_INTERVAL = ("fresh_weight",)


def write_csv(observations: Iterable[Observation], traits: Mapping[str, Trait], path: Path) -> None:
    """One row a plant and capture, in the units that people use. A withheld value is empty."""
    columns = [
        (trait, part)
        for trait in traits.values()
        for part in (("value", "low", "high") if trait.name in _WITH_INTERVAL else ("value",))
    ]
    partial = path.with_name(f".{path.name}.part")
    with blaming(path):
        # The byte-order mark is what makes Excel read the file as UTF-8.
        with partial.open("w", newline="", encoding="utf-8-sig") as file:
            writer = csv.writer(file)
            writer.writerow([*_IDENTITY, "flags", *(_heading(*column) for column in columns)])
            for one in observations:
                record = one.record()
                values = (
                    _shown(record["traits"].get(t.name, {}).get(part), t) for t, part in columns
                )
                writer.writerow(
                    [
                        *(_as_text(record[name]) for name in _IDENTITY),
                        _as_text(" ".join(one.flags)),
                        *values,
                    ]
                )
        partial.replace(path)


def _heading(trait: Trait, part: str) -> str:
    unit = for_people(trait.unit)[0]
    return (
        trait.name + ("" if part == "value" else f"_{part}") + ("" if unit == "1" else f" ({unit})")
    )


def _shown(value: float | str | None, trait: Trait) -> object:
    return (
        f"{value * for_people(trait.unit)[1]:.6g}"
        if isinstance(value, int | float)
        else _as_text(value)
    )


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    return (
        f"'{cell}"
        if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        else cell
    )
