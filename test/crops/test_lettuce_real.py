import numpy as np
import pytest

from greenhouse_inspector.core.inputs import read_frames
from greenhouse_inspector.training.lettuce_scores import LETTUCE, average_precision
from greenhouse_inspector.training.paper_study import folds
from greenhouse_inspector.training.scores import errors
from greenhouse_inspector.training.sets.reading import read_set
from greenhouse_inspector.training.weighed_set import read_weighed_set
from greenhouse_inspector.training.weight_fit import fit_weight_model

# Where the 16 free-standing plants are, to within half their spacing (model-labelled).
COLUMNS, ROWS = (185, 273, 363, 452), (110, 197, 285, 373)


@pytest.mark.parametrize("day", ["2024-03-13", "2024-03-20", "2024-03-26"])
def test_each_free_standing_plant_has_one_record_with_a_diameter_and_no_weight(data, lettuce, day):
    found = lettuce.observe(next(read_frames(data / "lettuce-rgbd" / day)))
    middles = np.array([np.add(one.box[:2], one.box[2:]) / 2 for one in found])
    for place in ((x, y) for x in COLUMNS for y in ROWS):
        [index] = np.flatnonzero(np.abs(middles - place).max(axis=1) < 43)
        assert 0.06 < found[index].traits["diameter"].value < 0.32
    assert not any({"height", "fresh_weight"} & set(one.traits) for one in found)


def test_the_segmenter_holds_its_score_on_the_held_out_rafts(data, lettuce):
    assert (
        average_precision(read_set(data / "lettuce-rafts", LETTUCE).held_out, lettuce.outlines)[
            "map50"
        ]
        >= 0.93
    )


def test_real_clouds_are_measured_and_weighed_in_cross_validation(data, lettuce):
    plants = read_weighed_set(data / "lettuce-clouds" / "measured.csv")
    assert (
        sum("fresh_weight" in one.traits for one in lettuce.weight_model.weigh(plants.observations))
        >= 0.98 * 326
    )
    assert errors(plants.measured("height"), plants.observed("height"))["rmse"] < 15.5
    assert errors(plants.measured("diameter"), plants.observed("diameter"))["rmse"] < 22
    evidence, estimate = plants.evidence(staged=False), np.zeros(len(plants.weighings))
    for seen, unseen in folds(len(estimate)):
        model, _ = fit_weight_model(evidence.only(seen), "de-bp")
        estimate[unseen] = model.predict([plants.observations[i].features for i in unseen])[:, 0, 0]
    assert errors(plants.measured("fresh_weight"), estimate)["r2"] >= 0.9
