"""Fits the growth of plants that were set out together, and forecasts their harvest.

A weight is read as the age at which the reference crop reaches it. How far a crop runs ahead of
its true age is then a Gaussian process: most benches only wander, but some have a shift or a pace
of their own. Three accounts are weighed, so a normal bench stays near the calendar and a late one
is believed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from greenhouse_inspector.core.arrays import Array

DAY = 86400.0
HORIZON = 120  # days ahead, beyond which nothing is forecast
_DRAWS = 200
# Chance, and the spread of the shift in days and of the pace.
_ACCOUNTS = (0.45, 1.0, 0.03), (0.4, 1.0, 0.08), (0.15, 7.0, 0.25)
_UNKNOWN_SHIFT = 60.0
_WANDER_DAYS, _WANDER_MEMORY = 2.0, 10.0
_PLANT_SPREAD, _VIEW_ERROR, _PATROL_ERROR, _PLANT_DRIFT = 0.2, 0.08, 0.03, 0.02  # in log weight


class Curve(NamedTuple):
    """Kilograms are `scale` times the days since planting to the `power`."""

    scale: float
    power: float

    @classmethod
    def fit(cls, days: Array, kilograms: Array) -> "Curve":
        power, log_scale = np.polyfit(np.log(days), np.log(kilograms), 1)
        return cls(float(np.exp(log_scale)), float(power))

    def weight(self, days: Array | float) -> Array:
        return np.asarray(self.scale * np.maximum(days, 0) ** self.power)

    def age(self, kilograms: Array | float) -> Array:
        return np.asarray(np.divide(kilograms, self.scale) ** (1 / self.power))


LETTUCE = Curve(3.67e-5, 2.35)  # fitted to four winter compartments; see docs/results.md


@dataclass(frozen=True)
class Growth:
    times: Array  # a day apart, from the first measurement to the horizon
    ages: Array  # draws of the typical plant's effective age at those times
    offsets: Array  # each plant's log weight over the typical one's
    doubts: Array  # and its standard error
    measured: tuple[Array, Array]  # the typical weight, on the days when it was measured
    curve: Curve

    def band(self, plant: int | None = None) -> Array:
        """Low, middle and high weight at each time, of one plant or the typical one."""
        weights = self.curve.weight(self.ages)
        if plant is not None:
            weights = weights * np.exp(self.offsets[plant] + self._own_errors([plant]))
        return np.quantile(weights, (0.05, 0.5, 0.95), axis=0)

    def ready(self, kilograms: float, plants: Sequence[int] | Array | None = None) -> Array:
        """Draws of the time at which the typical plant, or each of `plants`, reaches the weight."""
        wanted = np.full((_DRAWS, 1), kilograms)
        if plants is not None:
            wanted = wanted / np.exp(self.offsets[plants] + self._own_errors(plants))
        rising = np.maximum.accumulate(self.ages, axis=1)
        paths = zip(self.curve.age(wanted), rising, strict=True)
        return np.array([np.interp(ages, path, self.times) for ages, path in paths])

    def _own_errors(self, plants: Sequence[int] | Array) -> Array:
        noise = np.random.default_rng(1).standard_normal((_DRAWS, len(plants)))
        return np.asarray(noise * np.hypot(self.doubts[plants], 3 * _PLANT_DRIFT))


def fit_growth(
    histories: Sequence[Array], planted: float | None, curve: Curve = LETTUCE
) -> Growth | None:
    """Each history is one plant's rows of time and kilograms. None if nothing was weighed."""
    if not len(rows := np.vstack([np.empty((0, 2)), *histories])):
        return None
    plant = np.repeat(np.arange(len(histories)), [len(history) for history in histories])
    _, day, counts = np.unique(rows[:, 0] // DAY, return_inverse=True, return_counts=True)
    times, logs = np.bincount(day, rows[:, 0]) / counts, np.log(rows[:, 1])
    # Plants drift from their old rank, so older views say less of it.
    trust = 1 / (_VIEW_ERROR**2 + _PLANT_DRIFT**2 * (times[-1] - times)[day] / DAY)
    precision = np.bincount(plant, trust, len(histories)) + _PLANT_SPREAD**-2
    offsets = np.zeros(len(histories))
    for _ in range(3):  # so that a day on which only a few plants were seen is not skewed
        typical = np.bincount(day, logs - offsets[plant]) / counts
        offsets = np.bincount(plant, trust * (logs - typical[day]), len(histories)) / precision
    ages = curve.age(np.exp(typical))
    errors = ages / curve.power * np.sqrt(_PATROL_ERROR**2 + _PLANT_SPREAD**2 / 2 / counts)
    start = times[-1] - ages[-1] * DAY if planted is None else planted
    span = np.arange(times[0], times[-1] + HORIZON * DAY, DAY)
    days, ahead = (times - start) / DAY, (span - start) / DAY
    leads = _draw_leads(days, ages - days, errors, ahead, planted is None)
    return Growth(span, ahead + leads, offsets, precision**-0.5, (times, np.exp(typical)), curve)


def _draw_leads(days: Array, leads: Array, errors: Array, ahead: Array, undated: bool) -> Array:
    both, known = np.concatenate([days, ahead]), len(days)
    wander = _WANDER_DAYS**2 * np.exp(-np.abs(both[:, None] - both) / _WANDER_MEMORY)
    rng, fits = np.random.default_rng(0), []
    for chance, shift, pace in _ACCOUNTS:
        kernel = (
            wander + (_UNKNOWN_SHIFT if undated else shift) ** 2 + pace**2 * np.outer(both, both)
        )
        kernel[np.diag_indices(len(both))] += np.append(errors**2, np.full(len(ahead), 1e-6))
        # The factor's first block explains the measurements, and its last is what is left open.
        factor = np.linalg.cholesky(kernel)
        surprise = np.linalg.solve(factor[:known, :known], leads)
        evidence = (
            np.log(chance) - surprise @ surprise / 2 - np.log(factor.diagonal()[:known]).sum()
        )
        fits.append((evidence, factor[known:, :known] @ surprise, factor[known:, known:]))
    odds = np.exp([fit[0] - max(fit[0] for fit in fits) for fit in fits])
    pairs = np.diff(np.rint(np.cumsum(odds) / odds.sum() * _DRAWS / 2), prepend=0).astype(int)
    draws = []
    for count, (_, mean, open_) in zip(pairs, fits, strict=True):
        noise = rng.standard_normal((count, len(ahead))) @ open_.T
        draws += [mean + noise, mean - noise]
    return np.vstack(draws)
