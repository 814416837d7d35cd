"""`greenhouse site`."""

from pathlib import Path
from typing import Annotated

import typer

from greenhouse_inspector.cli import options
from greenhouse_inspector.core.errors import blaming
from greenhouse_inspector.core.resources import resource

app = options.group("Describe a greenhouse.")
MapOut = Annotated[Path, typer.Argument(help="The map's .yaml; its .pgm goes beside it.")]
SiteFile = Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A site.yaml.")]


@app.command()
def new(file: Annotated[Path, typer.Argument(help="The file to make.")]) -> None:
    """Write the reference site, to edit."""
    with blaming(file), file.open("xb") as copy:
        copy.write(resource("config/site.yaml").read_bytes())


@app.command()
def check(file: SiteFile, as_json: options.Json = False) -> None:
    """Read a site file, and list its benches."""
    from greenhouse_inspector.cli.output import emit, print_table
    from greenhouse_inspector.core.site import read_site

    site = read_site(file)
    if as_json:
        emit(site.model_dump(mode="json"))
    else:
        rows = [
            (
                b.name,
                b.crop,
                b.planted,
                len(b.slots()),
                f"{b.slots()[0].name} to {b.slots()[-1].name}",
            )
            for b in site.benches
        ]
        print_table(["bench", "crop", "planted", "slots", "names"], rows, site.name)


@app.command("map")
def occupancy_map(
    file: SiteFile,
    out: MapOut,
) -> None:
    """Draw the map that a lidar would make of a site."""
    from greenhouse_inspector.core.durable import refuse_existing
    from greenhouse_inspector.core.site import read_site
    from greenhouse_inspector.robot.occupancy import site_grid, write_map

    refuse_existing(out, out.with_suffix(".pgm"))
    write_map(site_grid(read_site(file)), out)


@app.command()
def save_map(out: MapOut, namespace: options.Namespace = "") -> None:
    """Keep the map that slam_toolbox has made so far."""
    from greenhouse_inspector.core.durable import refuse_existing
    from greenhouse_inspector.robot.occupancy import write_map

    refuse_existing(out, out.with_suffix(".pgm"))
    write_map(options.robot().current_map(namespace), out)


@app.command()
def align(
    file: SiteFile,
    map_file: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="A SLAM map's .yaml.")
    ],
    out: Annotated[
        Path | None, typer.Option(help="Beside the site, as -aligned, by default.")
    ] = None,
    start: Annotated[
        tuple[float, float, float] | None,
        typer.Option(help="Roughly where mapping began: x, y and degrees. Home by default."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Move a site's benches onto their legs in a map, and make their tops keep-out zones."""
    from greenhouse_inspector.cli.aligning import align_site

    align_site(file, map_file, out or file.with_name(f"{file.stem}-aligned.yaml"), start, as_json)
