"""`greenhouse route`."""

from pathlib import Path
from typing import Annotated

import typer

from greenhouse_inspector.cli import options
from greenhouse_inspector.core.workspace import DEFAULT_WORKSPACE

app = options.group("Make, teach and check a route.")
RouteFile = Annotated[Path, typer.Argument(dir_okay=False, help="A route.yaml.")]


@app.command()
def new(
    file: RouteFile,
    slots: Annotated[list[str] | None, typer.Argument(help="All of them by default.")] = None,
    mode: options.PatrolMode = options.Mode.survey,
    site: options.Site = None,
    params: options.Params = None,
) -> None:
    """Generate a route from the benches, to check and edit."""
    from greenhouse_inspector.cli import routes

    routes.generate(file, slots or [], mode.value, options.settings(params, site))


@app.command()
def revisit(
    file: RouteFile,
    data: options.Data = DEFAULT_WORKSPACE,
    database: options.Database = None,
    site: options.Site = None,
    params: options.Params = None,
) -> None:
    """Generate a route past the hot spots of pests and diseases."""
    from greenhouse_inspector.cli import routes

    routes.revisit(file, options.store(data, database), options.settings(params, site))


@app.command()
def mark(
    file: RouteFile,
    name: Annotated[str, typer.Argument(help="The stop's name.")],
    slot: Annotated[
        list[str] | None, typer.Option(help="Aim at this; the nearest in reach by default.")
    ] = None,
    click: Annotated[bool, typer.Option("--click", help="Take a pose clicked in RViz.")] = False,
    through: Annotated[bool, typer.Option("--through", help="Only pass through it.")] = False,
    site: options.Site = None,
    params: options.Params = None,
    namespace: options.Namespace = "",
) -> None:
    """Add a stop where the robot stands."""
    from greenhouse_inspector.cli import routes

    pose = options.robot().taught_pose(click, namespace)
    routes.mark(file, name, pose, () if through else slot, options.settings(params, site))


@app.command()
def check(
    file: RouteFile,
    map_file: options.Map = None,
    site: options.Site = None,
    params: options.Params = None,
    picture: Annotated[Path | None, typer.Option(help="Beside the route by default.")] = None,
    as_json: options.Json = False,
) -> None:
    """Draw a route on the map, and refuse stops that cannot be done."""
    from greenhouse_inspector.cli import routes

    settings, picture = options.settings(params, site), picture or file.with_suffix(".png")
    options.finish(routes.check(file, map_file, settings, picture, as_json))
