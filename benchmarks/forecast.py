"""How many days off the harvest forecast is, two weeks ahead, beside the calendar."""

import json
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np
from dateutil.parser import parse

from benchmarks.measuring import DATA, Row, row
from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.records.growth import DAY, LETTUCE, Curve, fit_growth

_PLANTED = date(2022, 2, 2)  # not in the files: the day after their climate log begins
_AHEAD = 14


def compartments(folder: Path) -> dict[str, Array]:
    """Each one's days since planting, and mean kilograms."""
    found = {}
    for file in sorted(folder.glob("*/PlantWeight.csv")):
        cells = [line.split(";") for line in file.read_text().splitlines()[1:]]
        days = [(parse(day).date() - _PLANTED).days for day, *_ in cells]
        found[file.parent.name] = np.array(
            [days, [np.mean(json.loads(c[2])) / 1000 for c in cells]]
        )
    return found


def real_errors(folder: Path, grams: float) -> Array:
    """For each compartment left out: our error, the calendar's, and whether the interval held."""
    weighed, errors = compartments(folder), []
    for name, (days, kilograms) in weighed.items():
        others = [other for key, other in weighed.items() if key != name]
        true = _day_of(grams, days, kilograms)
        weekly = np.arange(6, 42, 7)
        mean = np.mean([np.interp(weekly, *other) for other in others], axis=0)
        known = np.stack([days * DAY, kilograms], axis=1)[days <= true - _AHEAD]
        # Six plants were cut each week, and the model takes their number for the mean's worth.
        if growth := fit_growth([known] * 6, 0, Curve.fit(*np.hstack(others))):
            low, likely, high = np.quantile(growth.ready(grams / 1000), (0.05, 0.5, 0.95)) / DAY
            errors.append((likely - true, _day_of(grams, weekly, mean) - true, low < true < high))
    return np.array(errors)


def simulated_errors(late: float, pace: float, benches: int = 50) -> Array:
    """The same for benches that a robot weighs daily. Their growth is not the model's own curve."""
    rng, days, errors = np.random.default_rng(8000), np.arange(8.0, 80), []
    for _ in range(benches):
        weather = np.cumsum(rng.normal(0, 0.2, len(days)))
        ages = pace * (days - late) + weather
        kilograms = np.exp(6.12 - 7.61 * np.exp(-0.0552 * (ages + 1))) / 1000  # Gompertz
        true = _day_of(200, days, kilograms)
        known = (days <= true - _AHEAD) & (kilograms > 0.003)
        plants = kilograms * rng.lognormal(0, 0.15, (120, 1)) * rng.lognormal(0, 0.03, len(days))
        seen = plants * rng.lognormal(0, 0.08, plants.shape)
        if growth := fit_growth([np.stack([days * DAY, one], axis=1)[known] for one in seen], 0):
            low, likely, high = np.quantile(growth.ready(0.2), (0.05, 0.5, 0.95)) / DAY
            errors.append((likely - true, float(LETTUCE.age(0.2)) - true, low < true < high))
    return np.array(errors)


def _day_of(grams: float, days: Array, kilograms: Array) -> float:
    return float(np.interp(np.log(grams / 1000), np.maximum.accumulate(np.log(kilograms)), days))


def run() -> Iterator[Row]:
    cases = {
        f"real, {grams} g": real_errors(DATA / "lettuce-growth", grams) for grams in (150, 200)
    }
    benches = {"on time": (0, 1.0), "5 days late": (5, 1.0), "15 % slow": (0, 0.85)}
    cases |= {f"simulated, {name}": simulated_errors(*how) for name, how in benches.items()}
    for name, errors in cases.items():
        if len(errors):
            ours, calendar, held = np.abs(errors).mean(axis=0)
            yield row(f"{name}: mean error, beside the calendar", ours, "days", calendar)
            yield row(f"{name}: in the 90 % interval, of {len(errors)}", 100 * held, "%")
