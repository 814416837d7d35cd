"""The work of `greenhouse route`."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from greenhouse_inspector.cli.output import emit, note, print_table
from greenhouse_inspector.core.durable import refuse_existing
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.pictures import write_picture
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.core.settings import read_yaml, validate, write_yaml
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.nodes.settings import NodeSettings
from greenhouse_inspector.robot.occupancy import read_map, site_grid
from greenhouse_inspector.robot.orders import Orders, plan
from greenhouse_inspector.robot.route import Route, Stop
from greenhouse_inspector.robot.route_check import RouteChecker

if TYPE_CHECKING:
    from greenhouse_inspector.records.store import Store

_NEAREST_TRIED = 12


def generate(file: Path, slots: Sequence[str], mode: str, settings: NodeSettings) -> None:
    refuse_existing(file)
    orders = validate(Orders, {"mode": mode, "slots": slots})
    route, unseen = plan(orders, read_site(settings.site), settings)
    write_yaml(route, file)
    note(f"{len(route.stops)} stops are in {file}")
    if unseen:
        note(f"No view can see these slots well: {' '.join(unseen)}")


def revisit(file: Path, store: "Store", settings: NodeSettings) -> None:
    from greenhouse_inspector.records.findings import hot_spots, slots_to_revisit

    benches = {bench.name: bench for bench in read_site(settings.site).benches}
    if (
        any(benches.get(name) != bench for name, bench in store.benches().items())
        and "site" not in settings.model_fields_set
    ):
        raise InputError(f"{store.name} is not of the reference site; name its own with --site")
    if not (slots := slots_to_revisit(hot_spots(store, benches))):
        raise InputError(f"{store.name}: there is no hot spot with a place on the map")
    generate(file, slots, "survey", settings)


def mark(
    file: Path, name: str, pose: FloorPose, slots: Sequence[str] | None, settings: NodeSettings
) -> None:
    site, stops = read_site(settings.site), read_yaml(Route, file).stops if file.exists() else ()
    checker = RouteChecker(site, site_grid(site), settings)
    near = [slot for bench in site.benches_near(np.array([*pose[:2], 0])) for slot in bench.slots()]
    near.sort(key=lambda slot: math.dist(slot.position[:2], pose[:2]))
    choices = [[slot.name] for slot in near[:_NEAREST_TRIED]] if slots is None else [slots]
    tried = [validate(Stop, {"name": name, "at": pose.to_degrees(), "slots": s}) for s in choices]
    if not (stop := next((one for one in tried if not checker.out_of_reach(one)), None)):
        why = checker.out_of_reach(tried[0]) if tried else "no bench is near"
        raise InputError(f"{name}: {why}; move the robot, or pass --through")
    aimed = " ".join(stop.slots) or "nothing"
    with blaming(file):
        write_yaml(validate(Route, {"stops": (*stops, stop)}), file)
    note(f"Stop {len(stops) + 1} is {name} at {stop.at}, aiming at {aimed}.")


def check(
    file: Path, map_file: Path | None, settings: NodeSettings, picture: Path, as_json: bool
) -> bool:
    site, route = read_site(settings.site), read_yaml(Route, file)
    if picture.suffix.lower() != ".png":
        raise InputError(f"{picture}: the picture's name must end in .png")
    if map_file and picture.resolve() == map_file.with_suffix(".png").resolve():
        raise InputError(
            f"{picture}: that may be the map's own picture; name another with --picture"
        )
    checker = RouteChecker(site, read_map(map_file) if map_file else site_grid(site), settings)
    problems = checker.problems(route)
    write_picture(picture, checker.draw(route, problems))
    if as_json:
        for stop in route.stops:
            emit({"stop": stop.name, "problem": problems.get(stop.name)})
    elif problems:
        numbers = {stop.name: number for number, stop in enumerate(route.stops, 1)}
        print_table(["", "stop", "problem"], [(numbers[n], n, why) for n, why in problems.items()])
    note(
        f"{len(route.stops) - len(problems)} of {len(route.stops)} stops can be done. See {picture}"
    )
    return not problems
