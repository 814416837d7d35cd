"""Records of a simulated orchard against its truth."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.crops.canopy.settings import size_class
from greenhouse_inspector.sim.trees import TrueFruit, TrueTree

_SAME_FRUIT = 0.08


def tree_scores(trees: Sequence[TrueTree], found: Sequence[Observation]) -> dict[str, Any]:
    truth = {tree.slot: tree for tree in trees}
    pairs = [
        (one, truth[one.slot]) for one in found if one.slot in truth and "size_class" in one.traits
    ]
    right = sum(one.traits["size_class"].value == size_class(t.height, t.width) for one, t in pairs)
    return {
        "plants_expected": len(truth),
        "plants_measured": len(pairs),
        "height_rmse": _rmse(pairs, "height"),
        "width_rmse": _rmse(pairs, "width"),
        "classes_right": right,
    }


def fruit_scores(trees: Sequence[TrueTree], found: Sequence[Observation]) -> dict[str, Any]:
    pairs = fruit_pairs(trees, found)
    return {
        "fruit_grown": sum(len(tree.fruit) for tree in trees),
        "fruit_counted": sum(one.track is not None for one in found),
        "fruit_measured": sum("diameter" in one.traits for one, _ in pairs),
        "diameter_rmse": _rmse(pairs, "diameter"),
        "shape_index_rmse": _rmse(pairs, "shape_index"),
    }


def fruit_pairs(
    trees: Sequence[TrueTree], found: Sequence[Observation]
) -> list[tuple[Observation, TrueFruit]]:
    fruit = [one for tree in trees for one in tree.fruit]
    centres = np.array([one.centre for one in fruit]).reshape(-1, 3)
    gaps = ((one, np.linalg.norm(centres - one.position, axis=1)) for one in found if one.position)
    return [(one, fruit[gap.argmin()]) for one, gap in gaps if gap.min(initial=1) < _SAME_FRUIT]


def _rmse(pairs: Sequence[tuple[Observation, object]], name: str) -> float | None:
    errors = [
        float(one.traits[name].value) - getattr(true, name)
        for one, true in pairs
        if name in one.traits
    ]
    return float(np.sqrt(np.mean(np.square(errors)))) if errors else None
