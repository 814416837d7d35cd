"""Options and habits that several commands share."""

from enum import Enum
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated

import typer

from greenhouse_inspector.core.workspace import DEFAULT_WORKSPACE, SHARED_DATABASE, Workspace

if TYPE_CHECKING:
    from greenhouse_inspector.nodes.settings import NodeSettings
    from greenhouse_inspector.records.store import Store


class Mode(str, Enum):
    survey = "survey"
    single = "single"


CROPS = "lettuce, canopy, strawberry, apple, pests, or one that you installed."


def known_crop(name: str) -> str:
    from greenhouse_inspector.core.plugins import installed

    if name != "lettuce" and name not in installed():
        from greenhouse_inspector.core.settings import unknown_name

        raise typer.BadParameter(unknown_name("crop", name, sorted(installed())))
    return name


def site_file(given: str) -> Path:
    from greenhouse_inspector.core.resources import resource

    if Path(given).is_file():
        return Path(given)
    if given != "orchard":
        raise typer.BadParameter(f"File '{given}' does not exist.")
    return resource("config/orchard.yaml")


Inputs = Annotated[
    list[Path], typer.Argument(readable=False, help="Files, capture folders, or folders of them.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines and nothing else.")]
Site = Annotated[
    Path | None,
    typer.Option(
        parser=site_file,
        metavar="FILE",
        help="A site.yaml, or orchard; the reference site by default.",
    ),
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
    Path | None, typer.Option(exists=True, file_okay=False, help="A trained model's folder.")
]
Models = Annotated[
    list[Path] | None,
    typer.Option(
        "--model", exists=True, file_okay=False, help="A trained model's folder; may be repeated."
    ),
]
TextModel = Annotated[
    str | None, typer.Option(help="A sentence model: its name at huggingface.co, or a folder.")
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
    return read_parameters(params).model_copy(update=chosen).suited_to_site()


def store(data: Path, database: str | None, create: bool = False) -> "Store":
    from greenhouse_inspector.records.store import Store

    return Store(database or Workspace(data).database, create)


def finish(complete: bool) -> None:
    raise typer.Exit(0 if complete else 1)


def robot() -> ModuleType:
    """The commands that need ROS, or a message that says how to get it."""
    from greenhouse_inspector.nodes.processes import require_ros

    require_ros()
    from greenhouse_inspector.cli import robot

    return robot
