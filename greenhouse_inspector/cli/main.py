"""The `greenhouse` command. Each subcommand imports its work late, so that help is instant."""

import os
import sys
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from greenhouse_inspector.cli import models, options, patrol, site
from greenhouse_inspector.cli.options import finish
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.workspace import DEFAULT_WORKSPACE, Workspace
from greenhouse_inspector.robot.faults import NoAnswer

app = options.group("Patrol a greenhouse and measure its lettuce.")


class Simulator(str, Enum):
    builtin = "builtin"


class Mode(str, Enum):
    single = "single"


class Preset(str, Enum):
    default = "default"
    paper = "paper"


@app.command()
def demo(
    sim: Annotated[Simulator, typer.Option(help="Which simulator.")] = Simulator.builtin,
    mode: Annotated[Mode, typer.Option(help="single aims at one plant a stop.")] = Mode.single,
    site: options.Site = None,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the crop and the parking errors.")] = 0,
    stops: Annotated[int, typer.Option(min=1, help="How many slots to visit.")] = 8,
    elevation: Annotated[
        float, typer.Option(min=0, max=90, help="Degrees that the camera looks down.")
    ] = 40,
    slant: Annotated[
        float, typer.Option(min=0, max=70, help="Degrees that it looks along the aisle.")
    ] = 0,
    no_ros: Annotated[bool, typer.Option("--no-ros", help="Run in one process.")] = False,
    out: Annotated[Path, typer.Option(file_okay=False, help="Where results go.")] = Path(
        "runs/demo"
    ),
    as_json: options.Json = False,
) -> None:
    """Run a whole patrol in simulation."""
    from greenhouse_inspector.cli.demo import demo
    from greenhouse_inspector.core.settings import validate
    from greenhouse_inspector.nodes.settings import NodeSettings

    view = {"elevation_deg": elevation, "slant_deg": slant}
    given = options.given(site=site, data=out, robot="sim", sim={"seed": seed}, view=view)
    finish(demo(validate(NodeSettings, given), stops, not no_ros, as_json))


@app.command()
def analyze(
    paths: options.Inputs,
    crop: Annotated[options.Crop, typer.Option(help="What to look for.")] = options.Crop.lettuce,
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
        Preset, typer.Option(help="paper follows the published steps.")
    ] = Preset.default,
    model: options.Model = None,
    weight_model: options.WeightModel = None,
    cloud_elevation: options.CloudElevation = 90,
) -> None:
    """Measure captures, photos, point clouds, videos and bags. Needs no ROS."""
    from greenhouse_inspector.cli.analysis import Job, analyze
    from greenhouse_inspector.core.settings import validate
    from greenhouse_inspector.crops.lettuce.settings import LettuceSettings

    workspace = Workspace(out) if out else None
    settings = validate(
        LettuceSettings,
        options.given(preset=preset.value, segmenter=model, weight_model=weight_model),
    )
    job = Job(
        settings.calibrated_in(workspace),
        cloud_elevation,
        masks,
        workspace.overlays if workspace else None,
    )
    finish(analyze(paths, job, workspace, as_json))


@app.command()
def up(
    sim: Annotated[bool, typer.Option("--sim", help="Add the built-in simulator.")] = False,
    site: options.Site = None,
    data: options.Data = DEFAULT_WORKSPACE,
    params: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A ROS parameter file.")
    ] = None,
    namespace: options.Namespace = "",
) -> None:
    """Start the nodes, and keep them running until Ctrl-C."""
    from greenhouse_inspector.nodes.graph import INSPECTION, SIMULATOR

    chosen = options.given(site=site, data=None if data == DEFAULT_WORKSPACE else data)
    options.robot().up(
        (SIMULATOR, *INSPECTION) if sim else INSPECTION, chosen, data / "logs", params, namespace
    )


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


@app.command()
def export(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The CSV file to write.")],
    data: options.Data = DEFAULT_WORKSPACE,
    patrol: Annotated[str | None, typer.Option(help="Only this patrol.")] = None,
) -> None:
    """Write stored results as a spreadsheet."""
    from greenhouse_inspector.crops.lettuce.traits import TRAITS
    from greenhouse_inspector.records.export import write_csv
    from greenhouse_inspector.records.store import Store

    if file.suffix.lower() != ".csv":
        raise typer.BadParameter("the file's name must end in .csv")
    store = Store(Workspace(data).database, create=False)
    if patrol and not store.captures(patrol):
        raise InputError(f"{store.path}: no results of patrol '{patrol}'")
    write_csv(store.observations(patrol), TRAITS, file)


app.add_typer(patrol.app, name="patrol")
app.add_typer(site.app, name="site")
app.add_typer(models.app)


def main() -> None:
    # Work is spread over the cores by picture, so linear algebra's own threads only get in the way.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    try:
        app(prog_name="greenhouse")
    except (InputError, NoAnswer) as error:
        sys.exit(str(error))
