"""Height and width of aimed plants against the simulator's truth, with sensor noise on."""

import math
from collections.abc import Iterator

import numpy as np

from benchmarks.measuring import Row, row
from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture, CaptureInfo
from greenhouse_inspector.core.pose import look_at
from greenhouse_inspector.core.site import Bench, Site
from greenhouse_inspector.crops.lettuce.crop import Measurer
from greenhouse_inspector.crops.lettuce.measure import measure_capture
from greenhouse_inspector.crops.lettuce.paper import paper_traits
from greenhouse_inspector.sim.render import Light, Renderer
from greenhouse_inspector.sim.scene import build_scene
from greenhouse_inspector.sim.sensors import COLOR_CAMERA, expose

_FIRST_SEED = 7000
_PLANTS_A_SCENE = 30
# Rows, spacing, elevation and plants. The side view is the only one that the paper preset is for.
_CASES = {
    "free-standing": (2, 0.4, 40, 300),
    "touching": (4, 0.2, 40, 300),
    "side view": (1, 0.4, 0, 90),
}


def run() -> Iterator[Row]:
    for case, layout in _CASES.items():
        errors = 1000 * _errors(*layout)
        for column, trait in enumerate(("height", "crown width")):
            ours, paper = np.sqrt(np.nanmean(errors[:, :, column] ** 2, axis=0))
            yield row(f"{case}: {trait} RMSE, beside the paper preset", ours, "mm", paper)
        ours, paper = np.isfinite(errors[:, :, 0]).sum(axis=0)
        yield row(f"{case}: measured of {len(errors)}", ours, "plants", paper, more_is_better=True)


def _errors(rows: int, spacing: float, elevation: float, count: int) -> Array:
    """By plant, preset and trait; NaN where there was no value."""
    site = Site(
        benches=(
            Bench(
                name="A",
                height=1,
                centre=(0, 0),
                length=max(6, 36 * spacing / rows),
                rows=rows,
                spacing=spacing,
            ),
        )
    )
    measurer, errors = Measurer(), []
    for seed in range(_FIRST_SEED, _FIRST_SEED + count // _PLANTS_A_SCENE):
        scene, rng = build_scene(site, seed), np.random.default_rng(seed)
        renderer = Renderer(scene.mesh, Light())
        for slot in rng.choice(list(scene.plants), _PLANTS_A_SCENE, replace=False):
            truth = scene.plants[slot]
            pose = look_at(truth.middle, math.pi / 2, math.radians(elevation), 1)
            shot = expose(renderer, pose, rng)
            capture = Capture(
                shot.color, shot.depth, COLOR_CAMERA, info=CaptureInfo().seen_from(pose, site)
            )
            found = measurer.segmenter(capture.color, measurer.settings.min_score)
            ours = next(
                (
                    one
                    for one in measure_capture(capture, found, measurer.settings, {})
                    if one.slot == slot
                ),
                None,
            )
            values = (
                {name: float(trait.value) for name, trait in ours.traits.items()} if ours else {}
            )
            paper = paper_traits(capture, found[ours.index]) if ours and ours.box else {}
            errors.append(
                [
                    [
                        (given if isinstance(given, dict) else {}).get(name, np.nan)
                        - getattr(truth, name)
                        for name in ("height", "crown_width")
                    ]
                    for given in (values, paper)
                ]
            )
    return np.array(errors)
