"""`greenhouse site`."""

from pathlib import Path
from typing import Annotated

import typer

from greenhouse_inspector.cli import options
from greenhouse_inspector.core.errors import blaming
from greenhouse_inspector.core.resources import resource

app = options.group("Describe a greenhouse.")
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
    out: Annotated[Path, typer.Argument(help="The map's .yaml; its .pgm goes beside it.")],
) -> None:
    """Draw a site as an occupancy map for Nav2."""
    from greenhouse_inspector.core.site import read_site
    from greenhouse_inspector.robot.occupancy import site_grid, write_map

    if out.resolve() == file.resolve():
        raise typer.BadParameter("the map would overwrite the site file")
    with blaming(out):
        write_map(site_grid(read_site(file)), out)
