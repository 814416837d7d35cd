"""Options and habits that several commands share."""

from enum import Enum
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated

import typer

from greenhouse_inspector.core.workspace import DEFAULT_WORKSPACE, SHARED_DATABASE

if TYPE_CHECKING:
    from greenhouse_inspector.nodes.settings import NodeSettings


class Mode(str, Enum):
    survey = "survey"
    single = "single"


class Crop(str, Enum):
    lettuce = "lettuce"


Inputs = Annotated[
    list[Path], typer.Argument(readable=False, help="Files, capture folders, or folders of them.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines and nothing else.")]
Site = Annotated[
    Path | None,
    typer.Option(exists=True, dir_okay=False, help="A site.yaml; the reference site by default."),
]
Data = Annotated[Path, typer.Option(file_okay=False, help="The folder of captures and results.")]
Database = Annotated[
    str | None,
    typer.Option(envvar=SHARED_DATABASE, help="A shared database, as postgresql://user@host/name."),
]
Map = Annotated[
    Path | None,
    typer.Option(
        "--map", exists=True, dir_okay=False, help="A map's .yaml; the site's by default."
    ),
]
Params = Annotated[
    Path | None, typer.Option(exists=True, dir_okay=False, help="A copy of config/params.yaml.")
]
PatrolMode = Annotated[Mode, typer.Option(help="single aims at one plant a stop.")]
Namespace = Annotated[str, typer.Option(help="The robot's ROS namespace.")]
Model = Annotated[
    Path | None, typer.Option(exists=True, file_okay=False, help="A segmenter's folder.")
]
WeightModel = Annotated[
    Path | None, typer.Option(exists=True, file_okay=False, help="A weight model's folder.")
]
CloudElevation = Annotated[
    float, typer.Option(min=0, max=90, help="Degrees that a lone cloud's camera looked down.")
]


def group(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


def settings(
    params: Path | None, site: Path | None, data: Path = DEFAULT_WORKSPACE
) -> "NodeSettings":
    """The parameter file's, with what was given beside it."""
    from greenhouse_inspector.nodes.settings import read_parameters

    chosen = given(site=site, data=None if data == DEFAULT_WORKSPACE else data)
    return read_parameters(params).model_copy(update=chosen)


def finish(complete: bool) -> None:
    raise typer.Exit(0 if complete else 1)


def robot() -> ModuleType:
    """The commands that need ROS, or a message that says how to get it."""
    from greenhouse_inspector.nodes.processes import require_ros

    require_ros()
    from greenhouse_inspector.cli import robot

    return robot
