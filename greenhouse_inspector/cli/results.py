"""The commands that show, take away and tend stored results."""

from contextlib import ExitStack
from datetime import datetime
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from greenhouse_inspector.cli import options
from greenhouse_inspector.core.durable import whole_file
from greenhouse_inspector.core.workspace import DEFAULT_WORKSPACE, Workspace

app = options.group("")


class Work(str, Enum):
    harvest = "harvest"
    replant = "replant"
    move = "move"


@app.command()
def console(
    data: options.Data = DEFAULT_WORKSPACE,
    database: options.Database = None,
    host: Annotated[str, typer.Option(help="Any other needs GREENHOUSE_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="Another name by which browsers reach it.")
    ] = None,
    namespace: Annotated[list[str] | None, typer.Option(help="One for each robot.")] = None,
    sim: Annotated[
        bool, typer.Option("--sim", help="Start a simulated robot, on a demo's folder.")
    ] = False,
) -> None:
    """Serve the map, the forecast and the robot's controls to a browser."""
    import os

    from greenhouse_inspector.cli import serving
    from greenhouse_inspector.console.guard import Guard

    if sim and (database or namespace):
        raise typer.BadParameter("--sim runs one robot on its own folder")
    guard = Guard(host, os.environ.get("GREENHOUSE_TOKEN") or None, allow_host or ())
    with ExitStack() as stack:
        listener = stack.enter_context(serving.listening(host, port))
        store = options.store(data, database, create=True)
        robots = serving.robots(stack, Workspace(data), namespace or [""], sim)
        serving.serve(listener, store, Workspace(data), robots, guard)


@app.command()
def report(
    file: Annotated[Path, typer.Argument(dir_okay=False)] = Path("report.html"),
    data: options.Data = DEFAULT_WORKSPACE,
    database: options.Database = None,
) -> None:
    """Write the map, the forecast and the alerts as one HTML file."""
    from greenhouse_inspector.console.greenhouse import Greenhouse
    from greenhouse_inspector.console.rendering import report

    if file.suffix.lower() not in (".html", ".htm"):
        raise typer.BadParameter("the file's name must end in .html")
    text = report(Greenhouse(options.store(data, database), Workspace(data)))
    with whole_file(file) as partial:
        partial.write_text(text, "utf-8")


@app.command()
def export(
    file: Annotated[
        Path, typer.Argument(dir_okay=False, help="A .csv, .parquet or .ply to write.")
    ],
    data: options.Data = DEFAULT_WORKSPACE,
    database: options.Database = None,
    patrol: Annotated[str | None, typer.Option(help="Only this patrol.")] = None,
    long: Annotated[bool, typer.Option("--long", help="A row for each trait.")] = False,
    sightings: Annotated[
        bool, typer.Option("--sightings", help="A row for each view, not merged.")
    ] = False,
    plant: Annotated[str | None, typer.Option(help="For a .ply: a plant's id or slot.")] = None,
) -> None:
    """Write stored results as a table, or a plant's cloud."""
    from greenhouse_inspector.records.export import export
    from greenhouse_inspector.records.pictures import plant_cloud

    if file.suffix.lower() not in ((".ply",) if plant else (".csv", ".parquet")):
        raise typer.BadParameter("name a .csv or .parquet file, or a .ply with --plant")
    store = options.store(data, database)
    if plant:
        cloud = plant_cloud(store, Workspace(data), plant, patrol)
        with whole_file(file) as partial:
            partial.write_bytes(cloud)
    else:
        export(store, file, patrol, long, sightings)


@app.command()
def record(
    work: Annotated[Work, typer.Argument(help="What was done.")],
    bench: str,
    row: Annotated[list[int] | None, typer.Option(help="Only this row; may be repeated.")] = None,
    columns: Annotated[tuple[int, int] | None, typer.Option(help="The first and last.")] = None,
    shift: Annotated[int, typer.Option(help="Columns moved, towards the last.")] = 0,
    time: Annotated[datetime | None, typer.Option(help="When, if not now.")] = None,
    note: str = "",
    data: options.Data = DEFAULT_WORKSPACE,
    database: options.Database = None,
) -> None:
    """Record a harvest, a replanting, or rafts or gutters moving along a bench."""
    from greenhouse_inspector.core.settings import validate
    from greenhouse_inspector.records.events import Event

    given = options.given(rows=row, columns=columns, time=time and time.astimezone())
    event = validate(
        Event, {"kind": work.value, "bench": bench, "shift": shift, "note": note} | given
    )
    options.store(data, database).declare(event)


@app.command()
def prune(
    older_than: Annotated[float, typer.Option(min=0, max=36500, help="Days.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    data: options.Data = DEFAULT_WORKSPACE,
) -> None:
    """Delete the pictures of old, analysed captures. Their records stay."""
    from greenhouse_inspector.records.pictures import delete_pictures, old_captures

    workspace = Workspace(data)
    old = old_captures(options.store(data, None), workspace, older_than)
    amount = f"the pictures of {len(old)} captures ({sum(old.values()) / 1e6:,.0f} MB)"
    if old and not yes:
        typer.confirm(f"Delete {amount} for good?", abort=True, err=True)
    for capture in old:
        delete_pictures(workspace, capture)
    typer.echo(f"Deleted {amount}.", err=True)
