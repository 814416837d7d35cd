"""Adapts a weight model to a site's own weighed plants."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.crops.lettuce.weight import Features, WeightModel, error_terms
from greenhouse_inspector.training.weighings import Weighing
from greenhouse_inspector.training.weight_fit import seen_range

FEWEST_PLANTS = 8
_MOST_DAYS_BEFORE = 2
_MOST_VIEWS = 5
# How far, in log weight, a site is expected to differ: overall, with size, and by each input.
_PRIOR = 0.3, 0.08, 0.03
_PRIOR_EACH_INPUT = 0.02
_PLANT_SCATTER = 0.15
_LIKELY_UNIT_MISTAKE = 20
_GAIN = 0.95  # of the squared error; less than this is as likely luck


@dataclass(frozen=True)
class Weighed:
    name: str
    kilograms: float
    views: Sequence[Features]


@dataclass(frozen=True)
class Calibration:
    model: WeightModel
    truth: Array
    before: Array
    after: Array  # each plant by a fit that left it out

    @property
    def better(self) -> bool:
        """In relative and in absolute error, so that neither seedlings nor heads pay for it."""
        relative = [
            np.mean(np.log(estimate / self.truth) ** 2) for estimate in (self.before, self.after)
        ]
        absolute = [np.mean((estimate - self.truth) ** 2) for estimate in (self.before, self.after)]
        return bool(relative[1] < _GAIN * relative[0] and absolute[1] < absolute[0])


def match(
    weighings: Sequence[Weighing], observations: Iterable[Observation]
) -> tuple[list[Weighed], list[str]]:
    """The rows that have a capture, and a line about each that has none."""
    wanted = {weighing.plant.casefold() for weighing in weighings}
    sightings: dict[str, list[Observation]] = defaultdict(list)
    for one in observations:
        source = Path(one.source)
        names = (
            [one.slot]
            if one.slot
            else [
                f"{source.name}#{one.index}",
                *([source.name, source.stem] if one.box is None else []),
            ]
        )
        for name in wanted & {name.casefold() for name in names} if one.features else ():
            sightings[name].append(one)
    matched: dict[tuple[str, date | None], Weighed] = {}
    problems = []
    for weighing in weighings:
        where = f"line {weighing.line}: {weighing.plant}"
        days = _days(weighing, sightings[weighing.plant.casefold()])
        if len(days) > 1:
            raise InputError(
                f"{where} could be the one seen on "
                f"{' or '.join(sorted(map(str, days)))}; give its date as 2027-01-31"
            )
        if not days:
            problems.append(
                f"{where} was not measured"
                + (f" on that date or the {_MOST_DAYS_BEFORE} days before" * bool(weighing.dates))
            )
            continue
        key = weighing.plant.casefold(), days.pop()
        if key in matched:
            raise InputError(f"{where} is in the sheet twice")
        views = [one for one in sightings[key[0]] if _day(one) == key[1]]
        if key[1] is None and len({one.source for one in views}) > 1:
            raise InputError(f"{where} could be any of {', '.join(one.source for one in views)}")
        nearest = sorted((one.features for one in views), key=lambda features: features["distance"])
        matched[key] = Weighed(
            weighing.plant, weighing.measured["fresh_weight"], nearest[:_MOST_VIEWS]
        )
    return list(matched.values()), problems


def _day(observation: Observation) -> date | None:
    return observation.time.astimezone().date() if observation.time else None


def _days(weighing: Weighing, sightings: Sequence[Observation]) -> set[date | None]:
    """For each reading of the row's date, the last day up to it on which the plant was seen."""
    days = {_day(one) for one in sightings}
    if not weighing.dates or None in days:
        return days
    recent = (
        [day for day in days if day and 0 <= (cut - day).days <= _MOST_DAYS_BEFORE]
        for cut in weighing.dates
    )
    return {max(candidates) for candidates in recent if candidates}


def calibrate(model: WeightModel, plants: Sequence[Weighed]) -> Calibration:
    """A Bayesian linear correction of log weight. It replaces any that `model` has."""
    if len(plants) < FEWEST_PLANTS:
        raise InputError(
            f"only {len(plants)} weighed plants match a capture; at "
            f"least {FEWEST_PLANTS} are needed"
        )
    views = [view for plant in plants for view in plant.views]
    owner = np.repeat(np.arange(len(plants)), [len(plant.views) for plant in plants])
    averaging = (owner == np.arange(len(plants))[:, None]) / np.bincount(owner)[:, None]
    truth = np.array([plant.kilograms for plant in plants])
    logs, terms = model.uncorrected(views)
    gaps = np.log(truth)[owner] - logs[:, 0]
    for plant, gap in zip(plants, averaging @ gaps, strict=True):
        if abs(gap) > np.log(_LIKELY_UNIT_MISTAKE):
            raise InputError(
                f"{plant.name} is given as {plant.kilograms * 1000:g} g, {np.exp(gap):.2g} "
                "times what it looks; check the unit"
            )
    prior = np.r_[_PRIOR, np.full(terms.shape[1] - len(_PRIOR), _PRIOR_EACH_INPUT)]

    def fit(used: Array) -> Array:
        weighted = terms.T * (averaging.sum(axis=0) * used)
        return np.linalg.solve(
            weighted @ terms + np.diag((_PLANT_SCATTER / prior) ** 2), weighted @ gaps
        )

    held_out = np.concatenate([terms[owner == i] @ fit(owner != i) for i in range(len(plants))])
    arrays = dict(model.arrays)
    arrays["correction"] = np.tile(fit(owner >= 0)[:, None], len(model.card.classes))
    # A few plants may show that the intervals are too narrow, but cannot prove narrower ones.
    widths = np.exp(error_terms(views) @ arrays["error"][:, 0]) * np.ptp(arrays["quantiles"][0]) / 2
    arrays["quantiles"] = arrays["quantiles"] * max(
        1.0, float(np.quantile(np.abs(gaps - held_out) / widths, 0.9))
    )
    card = model.card.model_copy(update={"valid_range": _widened(model, views)})
    before = np.exp(averaging @ np.log(model.predict(views)[:, 0, 0]))
    return Calibration(
        WeightModel(card, arrays), truth, before, np.exp(averaging @ (logs[:, 0] + held_out))
    )


def confirmed(model: WeightModel, plants: Sequence[Weighed]) -> WeightModel:
    """The same estimates, no longer `uncalibrated` in the views that these plants checked."""
    checked = seen_range([view for plant in plants for view in plant.views])["weighed_elevation"]
    ranges = model.card.valid_range | {"weighed_elevation": checked}
    return WeightModel(model.card.model_copy(update={"valid_range": ranges}), model.arrays)


def _widened(model: WeightModel, views: Sequence[Features]) -> dict[str, tuple[float, float]]:
    """The model's range, taking in the site's views; but never bridging a gap between the two."""
    site, ranges = seen_range(views), dict(model.card.valid_range)
    for name, (low, high) in ranges.items():
        overlap = name != "weighed_elevation" and site[name][0] <= high and low <= site[name][1]
        ranges[name] = (
            (min(low, site[name][0]), max(high, site[name][1])) if overlap else site[name]
        )
    return ranges
