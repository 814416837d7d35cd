"""Finds the plants that are missing, or stand out from their neighbours."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from greenhouse_inspector.core.arrays import Array

ALERTS = {
    "missing": "the slot is bare, and no harvest was recorded",
    "stunted": "much narrower than its neighbours",
    "paling": "yellower than its neighbours of the same colour",
    "warm": "warmer than its neighbours",
    "pest": "a pest or a disease was found here",
}
NEEDS = ("x", "y", "cohort", "round", "missing", "size", "greenness", "celsius")
_NEIGHBOURS = 12
_FEWEST = 5
# The least difference that matters, and how many of the cohort's own spreads it must also be.
_STUNTED = -np.log(0.8), 2.0
_PALING = 0.045, 3.0
_WARM = 0.9, 2.6


def find_alerts(plants: Mapping[str, Sequence[Any]]) -> dict[str, Array]:
    """`plants` has a column for each of NEEDS. Each alert gets a column of booleans.

    Neighbours were set out together and seen on the same patrol, so age, light and air cancel.
    """
    x, y, size, greenness, celsius = (
        np.array(plants[name], float) for name in ("x", "y", "size", "greenness", "celsius")
    )
    numbers: dict[tuple[str, str], int] = {}
    peers = zip(plants["cohort"], plants["round"], strict=True)
    group = np.array([numbers.setdefault(key, len(numbers)) for key in peers], int)
    places, red = np.stack([x, y], axis=1), greenness < 0
    # Green leaves and red ones both fade towards yellow, where the index is zero.
    return {
        "missing": np.array(plants["missing"], bool),
        "stunted": _standing_out(-np.log(size), places, group, *_STUNTED),
        "paling": _standing_out(-np.abs(greenness), places, 2 * group + red, *_PALING),
        "warm": _standing_out(celsius, places, group, *_WARM),
    }


def _standing_out(
    values: Array, places: Array, group: Array, least: float, spreads: float
) -> Array:
    found, known = np.zeros(len(values), bool), np.isfinite(values)
    known &= np.bincount(group[known], minlength=group.max(initial=0) + 1)[group] > _FEWEST
    if not known.any():
        return found
    from scipy.spatial import KDTree  # slow to import, and exports have no need of it

    values, group = values[known], group[known]
    apart = np.column_stack([places[known], 1e4 * group])
    tree = KDTree(apart, balanced_tree=False)
    _, nearest = tree.query(apart, _NEIGHBOURS + 1, distance_upper_bound=5e3, workers=-1)
    around = np.sort(np.append(values, np.inf)[nearest[:, 1:]], axis=1)
    middle = np.isfinite(around).sum(axis=1) // 2
    excess = values - around[np.arange(len(values)), middle]
    order, counts = np.lexsort((np.abs(excess), group)), np.bincount(group)
    spread = 1.48 * np.abs(excess)[order][(np.cumsum(counts) - (counts + 1) // 2)[group]]
    found[known] = excess > np.maximum(least, spreads * spread)
    return found
