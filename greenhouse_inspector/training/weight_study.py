"""Nested cross-validation of the weight model, and how it holds in other views and varieties."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.crops.lettuce.head import Head
from greenhouse_inspector.crops.lettuce.regressors import REGRESSORS
from greenhouse_inspector.crops.lettuce.weight import Features, WeightModel
from greenhouse_inspector.sim.mesh import Mesh
from greenhouse_inspector.training.calibration import Weighed, calibrate
from greenhouse_inspector.training.paper_study import folds
from greenhouse_inspector.training.scores import coverage, errors
from greenhouse_inspector.training.staged_views import sampled, seen_alone, seen_packed
from greenhouse_inspector.training.weighed_set import WeighedSet
from greenhouse_inspector.training.weight_fit import Evidence, fit_weight_model, preferred
from greenhouse_inspector.training.weight_views import features_of, rendered_plants

Row = dict[str, Any]
_VIEWS = [(90, 1.0), (60, 1.0), (40, 1.0), (35, 1.0), (40, 0.7), (40, 1.3)]
_SEEDLING = 0.03
_SALEABLE = 0.15
_CALIBRATION_PLANTS = 20


@dataclass(frozen=True)
class HeldOut:
    """For each plant, the model of the fold that left it out."""

    models: list[WeightModel]

    def predict(self, views: Sequence[tuple[int, Features]]) -> Array:
        return np.array([self.models[plant].predict([features])[0] for plant, features in views])


def cross_validate(evidence: Evidence) -> dict[str, HeldOut]:
    """Every architecture, and as `default` the one that each fold's inner folds chose."""
    models: dict[str, dict[int, WeightModel]] = defaultdict(dict)
    for seen, unseen in folds(len(evidence.truth)):
        fits = {name: fit_weight_model(evidence.only(seen), name) for name in REGRESSORS}
        fits["default"] = fits[preferred({name: rmse for name, (_, rmse) in fits.items()})]
        for name, (model, _) in fits.items():
            models[name] |= dict.fromkeys(unseen.tolist(), model)
    return {
        name: HeldOut([by_plant[i] for i in sorted(by_plant)]) for name, by_plant in models.items()
    }


def accuracy(plants: WeighedSet, evidence: Evidence, estimates: Array) -> Iterator[Row]:
    for column, trait in enumerate(evidence.traits):
        truth, found = evidence.truth[:, column], estimates[:, column]
        unit, factor = ("cm2", 1e4) if trait == "leaf_area" else ("g", 1e3)
        groups = {"all": truth > 0}
        if trait == "fresh_weight":
            groups |= {
                "smaller half": truth <= np.median(truth),
                "larger half": truth > np.median(truth),
            }
        for group, chosen in groups.items():
            scores = errors(truth[chosen], found[chosen, 0], factor)
            yield (
                {"trait": trait, "plants": group, "unit": unit}
                | scores
                | {"covered": coverage(truth[chosen], found[chosen])}
            )
    for trait in ("height", "diameter"):
        if (known := np.isfinite(plants.measured(trait))).sum() > 1:
            yield {"trait": trait, "plants": "all", "unit": "mm"} | errors(
                plants.measured(trait)[known], plants.observed(trait)[known]
            )


def view_changes(plants: WeighedSet, held_out: HeldOut) -> Iterator[Row]:
    """How far one plant's estimate moves when only the view changes."""
    weight = plants.measured("fresh_weight")
    rendered = rendered_plants(min(100, len(weight)), seed=1000, widths=(0.15, 0.3))
    groups = {
        "real, 30 g or more": {
            i: mesh for i, mesh in plants.meshes.items() if weight[i] >= _SEEDLING
        },
        "real seedlings": {i: mesh for i, mesh in plants.meshes.items() if weight[i] < _SEEDLING},
        "rendered": rendered,
    }
    rng = np.random.default_rng(1000)
    for group, meshes in groups.items():
        changes = defaultdict(list)
        for plant, mesh in meshes.items():
            for name, pair in _view_pairs(mesh, rng).items():
                if pair[0] and pair[1]:
                    first, second = held_out.predict(
                        [(plant, features_of(head)) for head in pair if head]
                    )[:, 0, 0]
                    changes[name].append(second / first - 1)
        for name, change in changes.items():
            size = 100 * np.abs(change)
            shares = {
                "bias": 100 * np.mean(change),
                "median": np.median(size),
                "within_8": 100 * np.mean(size <= 8),
            }
            yield {"plants": group, "change": name, "n": len(size)} | {
                k: round(float(v), 1) for k, v in shares.items()
            }


def _view_pairs(mesh: Mesh, rng: np.random.Generator) -> dict[str, tuple[Head | None, Head | None]]:
    seen = dict(zip(_VIEWS, seen_alone(mesh, _VIEWS, rng, heading=0.0), strict=True))
    pairs = {f"90 to {low} degrees": (seen[90, 1.0], seen[low, 1.0]) for low in (60, 40, 35)}
    return pairs | {
        "0.7 to 1.3 m": (seen[40, 0.7], seen[40, 1.3]),
        "20,000 to 1,000 points": (sampled(mesh, 20_000, rng), sampled(mesh, 1000, rng)),
    }


def packed_bench(plants: WeighedSet, held_out: HeldOut) -> Iterator[Row]:
    """Saleable heads in random order at 200 mm, seen from 40 degrees, over three packings."""
    weight, rng = plants.measured("fresh_weight"), np.random.default_rng(2000)
    heads = [plant for plant in plants.meshes if weight[plant] >= _SALEABLE]
    if len(heads) < 8:
        return
    views = []
    for _ in range(3):
        order = rng.permutation(heads).tolist()
        seen = seen_packed([plants.meshes[plant] for plant in order], 40, 1.0, rng)
        views += [(order[place], features_of(head)) for place, head in seen.items()]
    truth, found = weight[[plant for plant, _ in views]], held_out.predict(views)[:, 0]
    total = 100 * float(found[:, 0].sum() / (3 * weight[heads].sum()) - 1)
    yield errors(truth, found[:, 0]) | {
        "unseen": 3 * len(heads) - len(views),
        "total_error": round(total, 1),
        "covered": coverage(truth, found),
    }


def new_varieties(plants: WeighedSet, evidence: Evidence, known: Array) -> Iterator[Row]:
    """Leave a variety out, calibrate on 20 of it and score on the rest, over 20 draws.

    `known` is each plant's held-out estimate from a model that did see its variety.
    """
    varieties = np.array([weighing.variety for weighing in plants.weighings])
    weight, rng = evidence.truth[:, 0], np.random.default_rng(3000)
    for variety in sorted(set(varieties)):
        own = np.flatnonzero(varieties == variety)
        if min(len(own), len(varieties) - len(own)) < _CALIBRATION_PLANTS + 10:
            continue
        model, _ = fit_weight_model(evidence.only(np.flatnonzero(varieties != variety)), "de-bp")
        draws = []
        for _ in range(20):
            used, rest = np.split(rng.permutation(own), [_CALIBRATION_PLANTS])
            result = calibrate(
                model,
                [Weighed("", float(weight[i]), [evidence.originals[i].features]) for i in used],
            )
            features = [evidence.originals[i].features for i in rest]
            before, after = (
                m.predict(features)[:, 0, 0]
                for m in (model, result.model if result.better else model)
            )
            draws.append(np.stack([weight[rest], known[rest], before, after]))
        truth, *estimates = np.hstack(draws)
        scores = {
            when: errors(truth, found)
            for when, found in zip(("known", "before", "after"), estimates, strict=True)
        }
        yield {"variety": str(variety)} | {
            f"{name}_{when}": scores[when][name] for name in ("rmse", "mape") for when in scores
        }
