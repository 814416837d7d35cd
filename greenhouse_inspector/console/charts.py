"""The growth chart's geometry, which a template draws as SVG."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.records.database import Row
from greenhouse_inspector.records.forecast import Cohort
from greenhouse_inspector.records.growth import DAY

_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 708, 12, 272
_PAST_TARGET = 1.25


def growth_chart(
    history: Sequence[Row], cohort: Cohort | None, plant: int | None
) -> dict[str, Any]:
    """Empty if the plant was never weighed. A plant that has left has no cohort, nor forecast."""
    weighed = [(one, weight) for one in history if (weight := one["traits"].get("fresh_weight"))]
    if not weighed:
        return {}
    times = np.array([seconds_of(one["time"]) for one, _ in weighed])
    weights = np.array(
        [[w.get(p, w["value"]) for p in ("low", "value", "high")] for _, w in weighed]
    )
    end, top = times[-1] + DAY, weights.max()
    if cohort:
        ahead, band = cohort.growth.times, cohort.growth.band(plant)
        reached = int(np.searchsorted(np.maximum.accumulate(band[1]), _PAST_TARGET * cohort.target))
        end = max(min(ahead[min(reached, len(ahead) - 1)], end + 45 * DAY), end + 3 * DAY)
        shown = (ahead >= times[0] - DAY / 2) & (ahead <= end)
        top = max(top, 1.1 * cohort.target, band[1, shown].max(initial=0))
    step = next(s for s in (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1) if top / s < 6.5)
    start, top = times[0] - DAY, step * np.ceil(top / step)

    def x(time: Any) -> Any:
        return np.round(_LEFT + (_RIGHT - _LEFT) * (time - start) / (end - start), 1)

    def y(weight: Any) -> Any:
        return np.round(_BOTTOM - (_BOTTOM - _TOP) * np.minimum(weight, top) / top, 1)

    def line(when: Array, values: Array) -> str:
        return " ".join(f"{a},{b}" for a, b in zip(x(when), y(values), strict=True))

    every = DAY * np.ceil((end - start) / DAY / 7)
    chart: dict[str, Any] = {
        "points": [(x(time), *y(weight)) for time, weight in zip(times, weights, strict=True)],
        "levels": [(y(level), round(level * 1000)) for level in np.arange(0, top + 1e-9, step)],
        "days": [(x(time), time) for time in np.arange(times[0], end - every / 3, every)],
    }
    if cohort:
        when, (low, middle, high) = ahead[shown], band[:, shown]
        chart |= {
            "band": line(np.r_[when, when[::-1]], np.r_[low, high[::-1]]),
            "fit": line(when, middle),
            "bench": line(when, cohort.growth.band()[1, shown]),
            "target": y(cohort.target),
        }
    return chart


def seconds_of(time: str) -> float:
    return datetime.fromisoformat(time.replace("Z", "+00:00")).timestamp()
