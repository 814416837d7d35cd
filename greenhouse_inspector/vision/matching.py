"""Tells which of the places seen are places that are known."""

import numpy as np

from greenhouse_inspector.core.arrays import Array

_MOST_VOTES = 1500


def match_positions(
    seen: Array, known: Array, same_within: float = 0.06, most_lost: float = 0.12
) -> tuple[list[int | None], Array]:
    """For each seen point, the known one that it is; and the shift from seen to known.

    Localisation error moves a whole picture, so the shift that most pairs agree on comes first.
    """
    offsets = known[None] - seen[:, None]
    shifts = offsets[np.linalg.norm(offsets, axis=2) < most_lost]
    shifts, shift = shifts[:: len(shifts) // _MOST_VOTES + 1], np.zeros(seen.shape[1])
    if len(shifts):
        agreeing = np.linalg.norm(shifts[None] - shifts[:, None], axis=2) < same_within / 2
        votes = agreeing.sum(axis=1) * (1 - 0.5 * np.linalg.norm(shifts, axis=1) / most_lost)
        shift = shifts[agreeing[votes.argmax()]].mean(axis=0)
    apart = np.linalg.norm(offsets - shift, axis=2)
    matched: list[int | None] = [None] * len(seen)
    for one, other in sorted(
        np.argwhere(apart < same_within).tolist(), key=lambda p: apart[tuple(p)]
    ):
        if matched[one] is None and other not in matched:
            matched[one] = other
    return matched, shift
