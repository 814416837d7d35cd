"""A row's spray prescription, and what it saves against one rate for every tree."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.records.database import Row
from greenhouse_inspector.records.export import write_rows
from greenhouse_inspector.records.merging import value_of
from greenhouse_inspector.records.schema import analyses, observations, plants
from greenhouse_inspector.records.store import Store

Dose = Callable[[str, float], float]  # cubic metres of spray, for a class and a volume
_SIZES = ("height", "width", "volume")


class Prescription(NamedTuple):
    trees: list[Row]
    rows: list[Row]


def prescription(
    store: Store, dose: Dose | None = None, constant: float | None = None
) -> Prescription:
    """From each tree as last measured. `constant` is litres for each metre of row.

    Without it, a constant rate is the one that gives the row's neediest tree enough.
    """
    benches, by_row = store.benches(), defaultdict(list)
    standing = {
        one["slot"]: one for one in store.rows(plants.select().where(plants.c.crop == "canopy"))
    }
    for row in (bench for bench in benches.values() if bench.tree_width):
        for slot in row.slots():
            known = standing.get(slot.name, {"values": {}, "missing": False})
            tree = _tree(slot.name, slot.position.tolist(), known["values"], known["missing"], dose)
            by_row[row.name].append(tree | {"stretch": row.spacing})
    for one in _without_slots(store):
        values = {name: value_of(one["traits"], name) for name in one["traits"]}
        tree = _tree(f"tree {one['track']}", one["position"], values, False, dose)
        by_row["unnamed"].append(tree | {"stretch": values.get("width") or 0})
    trees, rows = [], []
    for name, members in by_row.items():
        if not (doses := [one["litres"] for one in members if one["basis"] == "measured"]):
            continue
        for one in members:
            stretch = one.pop("stretch")
            one["constant_litres"] = constant * stretch if constant and stretch else max(doses)
            if one["litres"] is None:  # an unmeasured tree is never left unsprayed
                one["litres"] = one["constant_litres"]
        advised, usual = (sum(one[key] for one in members) for key in ("litres", "constant_litres"))
        saving = 1 - advised / usual if usual else 0.0
        trees += [{"row": name} | one for one in members]
        rows.append(
            {
                "row": name,
                "trees": len(members),
                "litres": advised,
                "constant_litres": usual,
                "saving": saving,
            }
        )
    return Prescription(trees, rows)


def write_prescription(found: Prescription, path: Path) -> None:
    if not found.trees:
        raise InputError(
            "no tree has been measured; patrol an orchard, or analyse one with --crop canopy"
        )
    rows = {row["row"]: row for row in found.rows}
    units = dict.fromkeys(("x", "y", "height", "width"), "m") | {"volume": "m3", "row_saving": "%"}
    trees = [one | {"row_saving": 100 * rows[one["row"]]["saving"]} for one in found.trees]
    write_rows(trees, path, {name: f"{name} ({unit})" for name, unit in units.items()})


def _tree(name: str, position: list[float], values: Row, missing: bool, dose: Dose | None) -> Row:
    litres, size = 0.0 if missing else None, values.get("size_class")
    if "volume" in values:
        litres = 1000 * (dose(size or "", values["volume"]) if dose else values["spray_volume"])
    basis = "missing" if missing else "not measured" if litres is None else "measured"
    return {"tree": name, "x": position[0], "y": position[1], "basis": basis, "class": size} | {
        **{name: values.get(name) for name in _SIZES},
        "litres": litres,
    }


def _without_slots(store: Store) -> list[Row]:
    """Of the last patrol or recording that followed any."""
    a, o = analyses.c, observations.c
    query = select(*a["patrol", "source"], *o["track", "position", "traits"]).join(
        observations, o.analysis == a.id
    )
    found = store.rows(
        query.where(a.crop == "canopy", a.current, o.slot.is_(None), o.track.is_not(None)).order_by(
            a.time
        )
    )
    runs = [one["patrol"] or one["source"].rpartition("#")[0] for one in found]
    return [one for one, run in zip(found, runs, strict=True) if run == runs[-1]]
