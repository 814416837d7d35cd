"""The `greenhouse` command. Each subcommand imports its work late, so that help is instant."""

import gc
import os
import sys
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from greenhouse_inspector.cli import advice, models, options, patrol, results, route, site
from greenhouse_inspector.cli.options import finish
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.workspace import DEFAULT_WORKSPACE, SHARED_DATABASE, Workspace
from greenhouse_inspector.robot.faults import NoAnswer

app = options.group("Patrol a greenhouse or an orchard, and measure its crop.")


class Simulator(str, Enum):
    builtin = "builtin"
    gazebo = "gazebo"


class Preset(str, Enum):
    default = "default"
    paper = "paper"


@app.command()
def demo(
    sim: Annotated[Simulator, typer.Option(help="Which simulator.")] = Simulator.builtin,
    mode: Annotated[
        options.Mode | None,
        typer.Option(help="survey by default; single aims at one plant a stop."),
    ] = None,
    site: options.Site = None,
    params: options.Params = None,
    model: options.Models = None,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the crop and the parking errors.")] = 0,
    days: Annotated[int, typer.Option(min=1, max=60, help="Fill in so many days of growth.")] = 1,
    stops: Annotated[
        int | None, typer.Option(min=1, help="Single mode: slots to visit (8).")
    ] = None,
    elevation: Annotated[
        float | None, typer.Option(min=0, max=90, help="Single mode: degrees that it looks down.")
    ] = None,
    slant: Annotated[
        float | None, typer.Option(min=0, max=70, help="Single mode: degrees along the aisle.")
    ] = None,
    window: Annotated[bool, typer.Option("--window", help="Show Gazebo's window.")] = False,
    no_ros: Annotated[bool, typer.Option("--no-ros", help="Run in one process.")] = False,
    out: Annotated[
        Path | None, typer.Option(file_okay=False, help="runs/demo, runs/season or runs/orchard.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Run a whole patrol in simulation."""
    from greenhouse_inspector.cli.demo import demo
    from greenhouse_inspector.core.site import read_site

    view, gazebo = options.given(elevation_deg=elevation, slant_deg=slant), sim is Simulator.gazebo
    single = bool(view or stops or mode is options.Mode.single)
    if single and (mode is options.Mode.survey or days > 1):
        raise typer.BadParameter(
            "--stops, --elevation and --slant are for single mode, and --days is not"
        )
    if (gazebo and no_ros) or (window and not gazebo):
        raise typer.BadParameter("Gazebo needs ROS, and --window needs --sim gazebo")
    given = options.settings(params, site).using(model or ())
    if (trees := read_site(given.site).has_trees) and (single or days > 1):
        raise typer.BadParameter("an orchard is surveyed, on one day")
    simulated = {"seed": seed, "window": window, "gazebo_speed": 2.0}
    changes = {
        "data": out
        or Path("runs/season" if days > 1 else "runs/orchard" if trees else "runs/demo"),
        "robot": "sim",
        "sim": given.sim.model_copy(update=simulated),
        "view": given.view.model_copy(update=view),
    }
    use_ros = gazebo or not (no_ros or days > 1)
    stops = (stops or 8) if single else None
    finish(demo(given.model_copy(update=changes), sim.value, stops, days, use_ros, as_json))


@app.command()
def analyze(
    paths: options.Inputs,
    crop: Annotated[str, typer.Option(help=options.CROPS, callback=options.known_crop)] = "lettuce",
    as_json: options.Json = False,
    masks: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="Write a 16-bit mask for each picture here."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="Keep a table, a database and overlays here."),
    ] = None,
    preset: Annotated[
        Preset | None, typer.Option(help="Lettuce: paper follows the published steps.")
    ] = None,
    model: options.Models = None,
    weight_model: options.WeightModel = None,
    host: Annotated[str | None, typer.Option(help="Pests: the plant in the pictures.")] = None,
    params: options.Params = None,
    cloud_elevation: options.CloudElevation = 90,
) -> None:
    """Measure captures, photos, point clouds, videos and bags. Needs no ROS."""
    from greenhouse_inspector.cli.analysis import Job, analyze
    from greenhouse_inspector.core.crop import crop_named

    kind, workspace = crop_named(crop), Workspace(out) if out else None
    given = options.settings(params, None).section(crop) if params else {}
    for folder in model or ():
        given |= kind.using(folder)
    given |= options.given(preset=preset and preset.value, weight_model=weight_model, host=host)
    settings = kind.settings_from(given)
    job = Job(
        kind,
        settings.calibrated_in(workspace) if crop == "lettuce" else settings,
        cloud_elevation,
        masks,
        workspace.overlays if workspace else None,
    )
    finish(analyze(paths, job, workspace, as_json))


@app.command()
def up(
    sim: Annotated[Simulator | None, typer.Option(help="Add a simulator.")] = None,
    site: options.Site = None,
    data: options.Data = DEFAULT_WORKSPACE,
    database: options.Database = None,
    params: options.Params = None,
    crop: Annotated[
        list[str] | None, typer.Option(help="Run this, and not the site's; may be repeated.")
    ] = None,
    model: options.Models = None,
    live: Annotated[bool, typer.Option("--live", help="Crops watch the camera as well.")] = False,
    namespace: options.Namespace = "",
) -> None:
    """Start the nodes, and keep them running until Ctrl-C."""
    from greenhouse_inspector.nodes.graph import ROBOTS, inspection

    if database:
        os.environ[SHARED_DATABASE] = database
    settings = options.settings(params, site, data).using(model or ())
    settings = settings.model_copy(update=options.given(live=live or None))
    crops = [options.known_crop(name) for name in crop] if crop else settings.inspected()
    nodes = (*(ROBOTS[sim.value] if sim else ()), *inspection(crops))
    options.robot().up(nodes, settings, namespace)


@app.command()
def doctor(
    site: options.Site = None,
    data: options.Data = DEFAULT_WORKSPACE,
    params: options.Params = None,
    namespace: options.Namespace = "",
    listen: Annotated[float, typer.Option(min=0, max=600, help="Seconds to listen for.")] = 5,
    as_json: options.Json = False,
) -> None:
    """Check cameras, frames, Nav2, arm, models and disk, and say what to fix."""
    from greenhouse_inspector.cli.doctor import doctor

    finish(doctor(options.settings(params, site, data), namespace, listen, as_json))


@app.command()
def hand_eye(
    square: Annotated[float, typer.Option(min=0.005, max=0.2, help="A square's side, in metres.")],
    captures: Annotated[list[Path] | None, typer.Argument(help="Captures of the board.")] = None,
    slot: Annotated[
        str | None, typer.Option(help="Or take them: the slot that it lies on.")
    ] = None,
    corners: Annotated[tuple[int, int], typer.Option(min=3, help="Inner corners, each way.")] = (
        9,
        6,
    ),
    site: options.Site = None,
    data: options.Data = DEFAULT_WORKSPACE,
    params: options.Params = None,
    namespace: options.Namespace = "",
    as_json: options.Json = False,
) -> None:
    """Find where the camera sits on the head, from a chessboard."""
    from greenhouse_inspector.cli import hand_eye
    from greenhouse_inspector.robot.hand_eye import Chessboard

    if bool(captures) == bool(slot):
        raise typer.BadParameter("give either captures or --slot")
    settings = options.settings(params, site, data)
    paths = captures or hand_eye.photograph(str(slot), settings, namespace)
    hand_eye.hand_eye(paths, Chessboard(*corners, square), settings, as_json)


@app.command()
def replay(
    paths: options.Inputs,
    as_json: options.Json = False,
    data: options.Data = DEFAULT_WORKSPACE,
    cloud_elevation: options.CloudElevation = 90,
    namespace: options.Namespace = "",
) -> None:
    """Send the same inputs through the running nodes."""
    finish(options.robot().replay(paths, Workspace(data), cloud_elevation, namespace, as_json))


app.add_typer(patrol.app, name="patrol")
app.add_typer(site.app, name="site")
app.add_typer(route.app, name="route")
app.add_typer(results.app)
app.add_typer(advice.app)
app.add_typer(models.app)


def main() -> None:
    # Work is spread over the cores by picture, so linear algebra's own threads only get in the way.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    gc.set_threshold(20_000)  # by default it goes over what is being imported hundreds of times
    try:
        app(prog_name="greenhouse")
    except (InputError, NoAnswer) as error:
        sys.exit(str(error))
    finally:
        gc.freeze()  # and over all of it again on the way out
