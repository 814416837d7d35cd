"""A sheet of plants that were cut and weighed."""

import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.sheets import Sheet, possible_dates, read_sheet, text
from greenhouse_inspector.crops.lettuce.traits import TRAITS

_HEADINGS = {
    "plant": r"(plant|slot|head|sample) ?(id|name|number|no)?|id|name",
    "date": r"(\w+ )?date( \w+)*|day|weighed( on)?",
    "variety": r"variety|cultivar",
    "fresh_weight": r"(fresh ?|head )?(weight|mass)( in)?( \w+)?|fw( \w+)?",
    "dry_weight": r"dry ?(weight|mass)( in)?( \w+)?",
    "leaf_area": r"leaf ?area( in)?( \w+)?",
    "height": r"height( in)?( \w+)?",
    "diameter": r"diameter( in)?( \w+)?",
}
_UNITS = {
    "kg": {"g": 1e-3, "gram": 1e-3, "grams": 1e-3, "kg": 1.0},
    "m": {"mm": 1e-3, "cm": 1e-2, "m": 1.0},
    "m2": {"cm2": 1e-4, "cm²": 1e-4, "m2": 1.0, "m²": 1.0},
}
_SUMMARY_ROWS = ("total", "sum", "mean", "average")


@dataclass(frozen=True)
class Weighing:
    line: int
    plant: str
    dates: set[date]  # empty if none is given, and two if its spelling is ambiguous
    variety: str
    measured: dict[str, float]  # SI, by trait


def read_weighings(path: Path) -> list[Weighing]:
    """Rows without a weight are plants that were not weighed, and are left out."""
    recognisers = {name: re.compile(pattern).fullmatch for name, pattern in _HEADINGS.items()}
    sheet = read_sheet(path, recognisers, required=("plant", "fresh_weight"))
    plants = {
        line: row
        for line, row in sheet.rows.items()
        if text(row["plant"]).lower() not in _SUMMARY_ROWS
    }
    sheet = Sheet(sheet.headings, plants)
    with blaming(path):
        columns = {name: _in_si(sheet, name) for name in sheet.headings if name in TRAITS}
    weighings = []
    for line in columns["fresh_weight"]:
        row = sheet.rows[line]
        with blaming(f"{path}, line {line}"):
            if not text(row["plant"]):
                raise InputError("a weight with no plant")
            dates = possible_dates(row["date"]) if text(row.get("date", "")) else set()
        measured = {name: values[line] for name, values in columns.items() if line in values}
        weighings.append(
            Weighing(line, text(row["plant"]), dates, text(row.get("variety", "")), measured)
        )
    if not weighings:
        raise InputError(f"{path}: no row has a weight")
    return weighings


def _in_si(sheet: Sheet, trait: str) -> dict[int, float]:
    units, heading = _UNITS[TRAITS[trait].unit], sheet.headings[trait]
    unit = re.findall(r"[^\W_]+", heading.lower())[-1]
    if unit not in units:
        raise InputError(
            f"the heading '{heading}' needs a unit, as in '{heading} ({next(iter(units))})'"
        )
    numbers = sheet.numbers(trait, unit, TRAITS[trait].plausible[1] / units[unit])
    return {line: number * units[unit] for line, number in numbers.items()}
