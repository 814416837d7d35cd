from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from benchmarks import forecast as back_test
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.records.alerts import find_alerts
from greenhouse_inspector.records.forecast import cohorts, forecast
from greenhouse_inspector.records.growth import DAY, LETTUCE, Curve, fit_growth
from greenhouse_inspector.records.store import Store
from test.sightings import BENCH, START, at, seen


def crop(late, days, plants=40):
    rng = np.random.default_rng(0)
    weights = LETTUCE.weight(days - late) * rng.lognormal(0, 0.15, (plants, 1))
    return [np.stack([days * DAY, row * rng.lognormal(0, 0.08, len(days))], 1) for row in weights]


@pytest.mark.parametrize(("late", "planted"), [(0, 0.0), (7, 0.0), (-5, 0.0), (7, None)])
def test_the_day_of_a_weight_is_forecast_within_its_interval(late, planted):
    true = float(LETTUCE.age(0.2)) + late
    growth = fit_growth(crop(late, np.arange(12.0, true - 13)), planted)
    low, likely, high = np.quantile(growth.ready(0.2), (0.05, 0.5, 0.95)) / DAY
    assert low < true < high < low + 16
    assert likely == pytest.approx(true, abs=1.7)


def test_the_shipped_curve_is_the_fit_to_the_real_compartments(data):
    days, kilograms = np.hstack(list(back_test.compartments(data / "lettuce-growth").values()))
    assert list(Curve.fit(days, kilograms)) == pytest.approx(list(LETTUCE), rel=0.01)


def test_the_back_test_on_real_compartments_is_within_two_days(data):
    for grams in (150, 200):
        assert np.abs(back_test.real_errors(data / "lettuce-growth", grams)[:, 0]).mean() <= 2


def test_the_weeks_share_out_every_head_once(tmp_path):
    store, bench = Store(tmp_path / "a"), BENCH.model_copy(update={"planted": at(-20).date()})
    store.set_benches([bench])
    for day in range(8):
        weight = Value(float(LETTUCE.weight(20.4 + day)), "kg")
        found = seen(day, {slot.name: 0.2 for slot in bench.slots()})
        store.add([replace(one, traits={"fresh_weight": weight}) for one in found])
    result = forecast(cohorts(store, store.benches()), at(7).date())
    assert sum(week.kilograms for week in result.weeks) == pytest.approx(20 * 0.2)
    assert all(week.low <= week.kilograms <= week.high for week in result.weeks)
    expected = START + timedelta(float(LETTUCE.age(0.2)) - 20.4)
    assert abs((result.plantings[0].ready.likely - expected.date()).days) <= 1


def test_alerts_compare_like_with_like():
    rng, count = np.random.default_rng(0), 200
    x, y = np.indices((50, 4)).reshape(2, -1) * 0.2
    young, red = x > 7, rng.random(count) < 0.3
    plants = {
        "x": x,
        "y": y,
        "cohort": young.tolist(),
        "round": ["p"] * count,
        "missing": np.arange(count) == 5,
        "size": np.where(young, 0.08, 0.2) * rng.lognormal(0, 0.05, count),
        "greenness": np.where(red, -0.25, 0.2) + rng.normal(0, 0.008, count),
        "celsius": 20 + 0.4 * x + rng.normal(0, 0.2, count),  # one end of the house is warmer
    }
    plants["size"][20] *= 0.6
    plants["greenness"][[40, 41]] *= 0.4
    plants["celsius"][60] += 2
    raised = {kind: np.flatnonzero(on).tolist() for kind, on in find_alerts(plants).items()}
    assert raised == {"missing": [5], "stunted": [20], "paling": [40, 41], "warm": [60]}
