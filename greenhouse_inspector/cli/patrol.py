"""`greenhouse patrol`."""

from typing import Annotated

import typer

from greenhouse_inspector.cli import options

app = options.group("Run the robot.")


@app.command()
def start(
    slots: Annotated[
        list[str] | None, typer.Argument(help="Slots such as A-r2-c14; all by default.")
    ] = None,
    resume: Annotated[
        str, typer.Option(help="A patrol's id, to do the stops that it has left.")
    ] = "",
    namespace: options.Namespace = "",
    as_json: options.Json = False,
) -> None:
    """Patrol, and follow it to the end. Ctrl-C cancels it."""
    if slots and resume:
        raise typer.BadParameter("a resumed patrol keeps its own slots")
    options.finish(options.robot().start_patrol(slots or [], resume, namespace, as_json))


@app.command()
def pause(namespace: options.Namespace = "") -> None:
    """Stop base and arm where they are."""
    options.robot().command("pause", namespace)


@app.command()
def resume(namespace: options.Namespace = "") -> None:
    """Go on after a pause."""
    options.robot().command("resume", namespace)


@app.command()
def cancel(namespace: options.Namespace = "") -> None:
    """Stop base and arm, and end the patrol."""
    options.robot().command("cancel", namespace)


@app.command()
def status(namespace: options.Namespace = "", as_json: options.Json = False) -> None:
    """Say what the robot is doing."""
    options.robot().show_status(namespace, as_json)
