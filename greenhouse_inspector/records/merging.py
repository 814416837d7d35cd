"""One measurement from the views that a patrol had of a plant."""

import math
from collections.abc import Sequence

from greenhouse_inspector.records.database import Row

_UNMEASURED = {"cut_off", "not_found", "off_bench"}
_WORTH_AVERAGING = 0.6  # of the best view's quality


def tells_anything(record: Row) -> bool:
    return "missing" in record["flags"] or (
        bool(record["traits"]) and _UNMEASURED.isdisjoint(record["flags"])
    )


def merge(views: Sequence[Row]) -> Row:
    """Each trait comes from the best views that have it. One sighting outweighs any `missing`."""
    seen = [view for view in views if "missing" not in view["flags"]] or views
    ranked = sorted(((_quality(view), view) for view in seen), key=lambda pair: -pair[0])
    best = ranked[0][1]
    traits, flags = dict(best["traits"]), best["flags"]
    for name in {name for _, view in ranked[1:] for name in view["traits"]}:
        having = [(quality, view) for quality, view in ranked if name in view["traits"]]
        if name not in traits:  # a flag that said why it was absent no longer holds
            flags = [flag for flag in flags if flag in having[0][1]["flags"] or flag == "touching"]
        good = [
            (q, view["traits"][name]) for q, view in having if q >= _WORTH_AVERAGING * having[0][0]
        ]
        traits[name] = _mean(good)
    return best | {
        "traits": traits,
        "flags": flags,
        "views": len(seen),
        "missing": "missing" in best["flags"],
        "size": value_of(traits, "diameter"),
        "weight": value_of(traits, "fresh_weight"),
    }


def value_of(traits: Row, name: str) -> float | None:
    return traits[name]["value"] if name in traits else None


def _quality(view: Row) -> float:
    """Near, steep and uncrowded views hide least, and have the least depth noise."""
    if not (features := view["features"]):
        return 1e-6 * (view["score"] or 1)
    steepness = math.sin(math.radians(max(features.get("elevation", 90), 10)))
    doubt = 0.3 if any(flag.endswith("needs_calibrate") for flag in view["flags"]) else 1
    clear = 1 - 0.7 * features.get("crowding", 0)
    return float(doubt * clear * (steepness / features.get("distance", 1)) ** 2)


def _mean(weighted: Sequence[tuple[float, Row]]) -> Row:
    first = weighted[0][1]
    if len(weighted) == 1 or isinstance(first["value"], str):
        return first
    total = sum(quality for quality, _ in weighted)
    return first | {
        part: sum(quality * trait[part] for quality, trait in weighted) / total
        for part in ("value", "low", "high")
        if all(part in trait for _, trait in weighted)
    }
