"""`greenhouse patrol`."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from greenhouse_inspector.cli import options

if TYPE_CHECKING:
    from greenhouse_inspector.nodes.calling import Caller

app = options.group("Run the robot.")


@app.command()
def start(
    slots: Annotated[
        list[str] | None, typer.Argument(help="Slots such as A-r2-c14; all by default.")
    ] = None,
    mode: options.PatrolMode = options.Mode.survey,
    route: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Follow this route.yaml.")
    ] = None,
    resume: Annotated[
        str, typer.Option(help="A patrol's id, to do the stops that it has left.")
    ] = "",
    from_stop: Annotated[str, typer.Option("--from", help="Start at this stop.")] = "",
    laps: Annotated[int, typer.Option(min=0, max=65535, help="0 loops until cancelled.")] = 1,
    stop_on_failure: Annotated[
        bool,
        typer.Option("--stop-on-failure", help="End at a stop that fails, and do not skip it."),
    ] = False,
    home: Annotated[bool, typer.Option("--home", help="Drive home at the end.")] = False,
    namespace: options.Namespace = "",
    as_json: options.Json = False,
) -> None:
    """Patrol, and follow it to the end. Ctrl-C cancels it."""
    from greenhouse_inspector.core.settings import read_yaml
    from greenhouse_inspector.robot.orders import Orders
    from greenhouse_inspector.robot.route import Route

    if sum(map(bool, (slots, route, resume))) > 1 or (resume and from_stop):
        raise typer.BadParameter("give only one of slots, --route and --resume")
    orders = Orders(
        mode=mode.value,
        slots=tuple(slots or ()),
        route=read_yaml(Route, route) if route else None,
        resume=resume,
        from_stop=from_stop,
        laps=laps,
        stop_on_failure=stop_on_failure,
        home=home,
    )
    options.finish(options.robot().start_patrol(orders, namespace, as_json))


@app.command()
def pause(namespace: options.Namespace = "") -> None:
    """Stop base and arm where they are."""
    with _caller(namespace) as caller:
        caller.command("patrol/pause")


@app.command()
def resume(namespace: options.Namespace = "") -> None:
    """Go on after a pause."""
    with _caller(namespace) as caller:
        caller.command("patrol/resume")


@app.command()
def cancel(namespace: options.Namespace = "") -> None:
    """Stop base and arm, and end the patrol."""
    with _caller(namespace) as caller:
        caller.command("patrol/cancel")


@app.command()
def halt(namespace: options.Namespace = "") -> None:
    """Latch the emergency stop."""
    with _caller(namespace) as caller:
        caller.emergency_stop()


@app.command()
def clear(namespace: options.Namespace = "") -> None:
    """Clear the emergency stop. A halted patrol stays paused."""
    with _caller(namespace) as caller:
        caller.command("emergency_stop/clear")


@app.command()
def status(namespace: options.Namespace = "", as_json: options.Json = False) -> None:
    """Say what the robot is doing, and what is wrong with any node."""
    from greenhouse_inspector.cli.output import emit, print_table

    with _caller(namespace) as caller:
        status, problems = caller.status(), caller.problems()
    if as_json:
        emit(vars(status) | {"problems": problems})
    else:
        print_table(list(vars(status)), [list(vars(status).values())])
        for problem in problems:
            print(problem)


def _caller(namespace: str) -> "AbstractContextManager[Caller]":
    from greenhouse_inspector.nodes.processes import require_ros

    require_ros()
    from greenhouse_inspector.nodes.calling import Caller, connected

    return connected(Caller, namespace)
