from dataclasses import replace
from datetime import date, datetime, timezone

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.crops.lettuce.regressors import REGRESSORS
from greenhouse_inspector.crops.lettuce.weight import WeightModel
from greenhouse_inspector.training import regression
from greenhouse_inspector.training.calibration import Weighed, calibrate, match
from greenhouse_inspector.training.scores import coverage, errors
from greenhouse_inspector.training.weighings import Weighing
from greenhouse_inspector.training.weight_fit import Evidence, fit_weight_model, preferred
from greenhouse_inspector.training.weight_views import View


def crop(count, seed, density=30.0, elevation=85.0):
    """Plants whose weight follows a known law, with 10 % scatter."""
    rng = np.random.default_rng(seed)
    size, redness = rng.uniform(0.06, 0.2, count), rng.uniform(-0.3, 0.3, count)
    view = {
        "elevation": elevation,
        "distance": 1.0,
        "slant": np.cos(np.radians(elevation)),
        "crowding": 0.0,
    }
    features = [
        view | {"size": s, "colour_redness_mean": r} for s, r in zip(size, redness, strict=True)
    ]
    return features, density * size**3 * np.exp(-redness) * rng.lognormal(0, 0.1, count)


def fitted(architecture="de-bp"):
    features, weights = crop(200, 0)
    return fit_weight_model(
        Evidence(("fresh_weight",), weights[:, None], [View(*p) for p in enumerate(features)]),
        architecture,
    )[0]


def seen(features, slot="A-r1-c1", day=20):
    time = datetime(2027, 1, day, 12, tzinfo=timezone.utc)
    return Observation(
        source="s",
        capture=f"c{day}",
        index=0,
        crop="lettuce",
        label="lettuce",
        slot=slot,
        time=time,
        features=features,
    )


@pytest.mark.parametrize("architecture", REGRESSORS)
def test_each_architecture_learns_a_known_law_with_honest_intervals_and_survives_saving(
    tmp_path, architecture
):
    fitted(architecture).save(tmp_path)
    features, weights = crop(1000, 1)
    estimates = WeightModel.load(tmp_path).predict(features)[:, 0]
    assert errors(weights, estimates[:, 0])["mape"] < 10
    assert 85 <= coverage(weights, estimates) <= 95


def test_flattened_trees_answer_as_scikit_learn_does():
    x = np.random.default_rng(0).normal(size=(200, 4))
    forests = [
        RandomForestRegressor(5, random_state=seed).fit(x, np.sin(x[:, :2])) for seed in (0, 1)
    ]
    flat = regression.average([regression._trees(forest) for forest in forests])
    np.testing.assert_allclose(
        REGRESSORS["random-forest"](flat, x + 0.1),
        np.mean([f.predict(x + 0.1) for f in forests], axis=0),
    )


def test_de_bp_stays_unless_beaten_by_over_five_per_cent():
    assert [preferred({"de-bp": 100, "linear": rival}) for rival in (96, 94)] == ["de-bp", "linear"]


def weighed(features, weights):
    return [
        Weighed(str(i), weight, [view])
        for i, (view, weight) in enumerate(zip(features, weights, strict=True))
    ]


def test_twenty_plants_teach_a_denser_variety_and_a_new_view():
    model = fitted("linear")
    result = calibrate(model, weighed(*crop(20, 2, density=45, elevation=5)))
    features, weights = crop(300, 3, density=45, elevation=5)
    assert result.better
    assert errors(weights, result.model.predict(features)[:, 0, 0])["mape"] < 11
    assert model.weigh([seen(features[0])])[0].flags == ("view_needs_calibrate",)
    plant = next(p for p in features if 0.1 < p["size"] < 0.15)
    assert result.model.weigh([seen(plant)])[0].flags == ()
    assert result.model.weigh([seen(plant | {"elevation": 40})])[0].flags == (
        "view_needs_calibrate",
    )


def test_a_calibration_that_gains_nothing_is_not_adopted():
    model = fitted("linear")
    features, _ = crop(20, 4)
    noise = np.exp(np.repeat([0.1, -0.1], 20))
    features *= 2
    assert not calibrate(model, weighed(features, model.predict(features)[:, 0, 0] * noise)).better
    with pytest.raises(InputError, match="check the unit"):
        calibrate(model, weighed(features, np.full(40, 1e-4)))


def test_rows_match_the_last_sighting_before_they_were_cut():
    sightings = [seen({"distance": 1.0, "size": day}, day=day) for day in (2, 19, 20, 21)]
    row = Weighing(2, "a-R1-c1", {date(2027, 1, 20)}, "", {"fresh_weight": 0.1})
    [plant], problems = match([row, replace(row, line=3, dates={date(2027, 1, 10)})], sightings)
    assert [view["size"] for view in plant.views] == [20]
    assert "line 3" in problems[0]
    either = replace(row, dates={date(2027, 1, 2), date(2027, 2, 1)})
    assert match([either], sightings)[0][0].views[0]["size"] == 2
    with pytest.raises(InputError, match="give its date"):
        match([replace(row, dates=set())], sightings)
    with pytest.raises(InputError, match="twice"):
        match([row, row], sightings)
