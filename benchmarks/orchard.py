"""Drives of the simulated orchard, on seeds that nothing was tuned on, against its truth."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.measuring import Row, row
from greenhouse_inspector.core.capture import Capture, CaptureInfo, new_id
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.runs import Runs
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.crops.apple.crop import Apple
from greenhouse_inspector.crops.canopy.crop import Canopy
from greenhouse_inspector.crops.canopy.settings import size_class
from greenhouse_inspector.nodes.settings import read_parameters
from greenhouse_inspector.robot.description import CAMERA_FRAME
from greenhouse_inspector.robot.orders import Orders, plan
from greenhouse_inspector.sim.orchard_scores import fruit_pairs
from greenhouse_inspector.sim.trees import TrueFruit, TrueTree, plant_trees
from greenhouse_inspector.sim.world import World

SITE = read_site(resource("config/orchard.yaml"))
SEEDS = range(900, 906)


def captures(seed: int) -> Iterator[Capture]:
    robot = read_parameters(resource("config/orchard-robot.yaml"))
    world = World(SITE, seed, robot)
    for stop in plan(Orders(), SITE, robot).route.stops:
        world.drive_to(stop.pose)
        world.advance(world.base.remaining())
        shot, pose = world.expose(), world.map_error @ world.pose_of(CAMERA_FRAME)
        info = CaptureInfo(id=new_id(), patrol="drive").seen_from(pose, SITE)
        yield Capture(shot.color, shot.depth, world.camera, info=info)


def run() -> Iterator[Row]:
    crops = [(crop, Runs(crop)) for crop in (Canopy(), Apple())]
    trees: list[tuple[TrueTree, list[Observation]]] = []
    fruit: list[tuple[Observation, TrueFruit]] = []
    tally: Counter[str] = Counter()
    for seed in SEEDS:
        found = [
            one
            for seen in captures(seed)
            for crop, runs in crops
            for one in runs.add(seen, crop.observe(seen)).settled
        ]
        found += [one for _, runs in crops for one in runs.finish()]
        truth = [tree for tree, _ in plant_trees(SITE, seed)]
        standing = [one for one in found if one.crop == "canopy" and "missing" not in one.flags]
        apples = [one for one in found if one.crop == "apple" and one.track]
        trees += [(tree, [one for one in standing if one.slot == tree.slot]) for tree in truth]
        fruit += (pairs := fruit_pairs(truth, apples))
        tally.update(
            trees=len(standing),
            grown=sum(len(tree.fruit) for tree in truth),
            counted=len(apples),
            distinct=len({true.number for _, true in pairs}),
        )
    yield row(f"tree records for {len(trees)} trees", tally["trees"], "records")
    yield row("trees recorded exactly once", _share([len(own) == 1 for _, own in trees]), "%")
    yield from _tree_rows(trees)
    yield row(
        "apples found, of all grown on both sides", 100 * tally["distinct"] / tally["grown"], "%"
    )
    yield row("apple records for each apple found", tally["counted"] / tally["distinct"], "records")
    yield from fruit_rows(fruit, "over a drive")


def fruit_rows(pairs: Sequence[tuple[Observation, TrueFruit]], how: str) -> Iterator[Row]:
    for name, unit, factor in (("diameter", "mm", 1000), ("shape_index", "1", 1)):
        errors = [
            float(one.traits[name].value) - getattr(true, name)
            for one, true in pairs
            if name in one.traits
        ]
        yield row(f"{name} RMSE of {len(errors)} apples {how}", factor * _rms(errors), unit)
    sound = [
        "damaged" in one.flags for one, true in pairs if "grade" in one.traits and not true.damaged
    ]
    yield row(f"sound apples called damaged {how}", _share(sound), "%")


def _tree_rows(trees: Sequence[tuple[TrueTree, list[Observation]]]) -> Iterator[Row]:
    sized = [(tree, own[0].traits) for tree, own in trees if own and "size_class" in own[0].traits]
    right = sum(traits["size_class"].value == size_class(t.height, t.width) for t, traits in sized)
    yield row("trees in the right class", 100 * right / len(trees), "%")
    for name in ("height", "width"):
        errors = np.array(
            [float(traits[name].value) - getattr(tree, name) for tree, traits in sized]
        )
        yield row(f"{name} RMSE", 100 * _rms(errors.tolist()), "cm")
        yield row(f"{name} within 10 cm", 100 * np.sum(np.abs(errors) <= 0.1) / len(trees), "%")
    yield row(
        "volume RMSE",
        100 * _rms([float(traits["volume"].value) / t.volume - 1 for t, traits in sized]),
        "%",
    )


def _rms(errors: Sequence[float]) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def _share(truths: Sequence[bool]) -> float:
    return 100 * sum(truths) / max(len(truths), 1)
