"""Surveys beside single mode, and identity and alerts over a season, in the built-in simulator."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measuring import Row, row
from greenhouse_inspector.cli.demo import simulate
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.settings import write_yaml
from greenhouse_inspector.core.site import Bench, Site, Sowing, read_site
from greenhouse_inspector.crops.lettuce.crop import Lettuce
from greenhouse_inspector.nodes.settings import NodeSettings, SimSettings
from greenhouse_inspector.records.reading import Standing, merged
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.journal import Journal
from greenhouse_inspector.robot.orders import Orders, plan
from greenhouse_inspector.robot.settings import RobotSettings
from greenhouse_inspector.sim.direct import DirectRobot
from greenhouse_inspector.sim.scene import TROUBLES, build_scene
from greenhouse_inspector.sim.world import World

SEED = 8100
_SINGLE_STOPS = 40
_PATROLS = 10


def run() -> Iterator[Row]:
    reference = read_site()
    wide = Bench(name="C", centre=(4, 0), length=6, height=1, rows=6, aisle="both")
    sites = {
        "reference": reference,
        "closed crop": reference.model_copy(
            update={"simulation": Sowing(plant_width=(0.26, 0.32))}
        ),
        "six rows": Site(benches=(wide,)),
    }
    for name, site in sites.items():
        survey, single = (_patrol(site, stops) for stops in (None, _SINGLE_STOPS))
        rates = [3600 * one["plants_measured"] / one["robot_seconds"] for one in (survey, single)]
        yield row(f"{name}: survey, beside single", rates[0], "plants/h", rates[1], True)
        shares = [100 * one["plants_measured"] / one["plants_expected"] for one in (survey, single)]
        yield row(f"{name}: measured", shares[0], "%", shares[1], True)
        for trait in ("height", "width"):
            ours, peer = (1000 * one[f"{trait}_rmse"] for one in (survey, single))
            yield row(f"{name}: {trait} RMSE", ours, "mm", peer)
    yield from season(reference, SEED + 100)


def _patrol(site: Site, stops: int | None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        write_yaml(site, file := Path(folder, "site.yaml"))
        settings = NodeSettings(site=file, data=Path(folder), sim=SimSettings(seed=SEED))
        return simulate(settings, None, stops).summary


def season(site: Site, seed: int, patrols: int = _PATROLS) -> Iterator[Row]:
    """The crop doubles in width, plants vanish, and the robot is up to 5 cm and 2° lost."""
    sowing = Sowing(trouble_share=0.03, localisation_error=(0.05, 2))
    site, robot, crop = site.model_copy(update={"simulation": sowing}), RobotSettings(), Lettuce()
    route, rng = plan(Orders(), site, robot).route, np.random.default_rng(seed)
    owners: dict[tuple[str, int], int] = {}
    gone: set[str] = set()
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder, "results.sqlite"))

        def keep(capture: Capture) -> None:
            store.add(found := crop.observe(capture))
            for one in found:
                if one.instance:
                    under = driver.exposure.owners[one.instance.window][one.instance.mask]
                    owners[one.capture, one.index] = int(np.bincount(under, minlength=1).argmax())

        for day, growth in enumerate(np.linspace(0.5, 1, patrols)):
            world = World(site, seed + 1 + day)
            world.scene = build_scene(site, seed, growth, gone)
            driver = DirectRobot(
                world, crop.aim_points, keep, datetime.now(timezone.utc) + timedelta(2 * day)
            )
            driver.patrol(Journal.begin(Path(folder), route), robot).run()
            raised = {(one["slot"], one["alert"]) for one in Standing(store).troubled()}
            plants = world.scene.plants
            true = {(slot, plant.trouble) for slot, plant in plants.items() if plant.trouble}
            true |= {(slot, "missing") for slot in site.slots if slot not in plants}
            counts.update(f"{kind} sown" for _, kind in true)
            counts.update(f"{kind} found" for _, kind in true & raised)
            healthy = {slot for slot, plant in plants.items() if not plant.trouble}
            counts["healthy"] += len(healthy)
            counts["false"] += len({slot for slot, _ in raised} & healthy)
            gone |= set(rng.choice(list(plants), len(plants) // 100))
        given = defaultdict(list)
        for one in merged(store):
            if "missing" not in one["flags"]:
                given[owners[one["capture"], one["index"]]].append(one["plant"])
    # An id is right if it is the plant's first, and no other plant's.
    firsts = Counter(ids[0] for ids in given.values())
    right = [
        bool(plant) and one == ids[0] and firsts[one] == 1
        for plant, ids in given.items()
        for one in ids
    ]
    yield row(f"season: right id, of {len(right)} measurements", 100 * float(np.mean(right)), "%")
    for kind in ("missing", *TROUBLES):
        sown = counts[f"{kind} sown"]
        yield row(
            f"season: {kind} recall, of {sown}", counts[f"{kind} found"] / max(sown, 1), "share"
        )
    yield row(
        "season: healthy plants with an alert", 100 * counts["false"] / counts["healthy"], "%"
    )
