"""The folder in which a robot, a demo or an analysis keeps everything."""

from dataclasses import dataclass
from pathlib import Path

from greenhouse_inspector.core.errors import blaming

DEFAULT_WORKSPACE = Path("greenhouse-data")
SHARED_DATABASE = "GREENHOUSE_DATABASE"  # the environment variable that holds its URL
# A folder holding this file has our own pictures in it, which are not inputs.
OUTPUT_MARKER = ".greenhouse-output"


@dataclass(frozen=True)
class Workspace:
    root: Path

    @property
    def captures(self) -> Path:
        return self.root / "captures"

    @property
    def patrols(self) -> Path:
        return self.root / "patrols"

    @property
    def overlays(self) -> Path:
        return self.root / "overlays"

    @property
    def database(self) -> Path:
        return self.root / "results.sqlite"

    @property
    def emergency_stop(self) -> Path:
        return self.root / "emergency-stop"

    @property
    def simulated_site(self) -> Path:
        """Only a demo's folder has one."""
        return self.root / "simulated-site.yaml"

    @property
    def console(self) -> Path:
        return self.root / "console.yaml"

    @property
    def table(self) -> Path:
        return self.root / "plants.csv"

    @property
    def calibrations(self) -> Path:
        return self.root / "calibrations"

    def bookmark(self, namespace: str) -> Path:
        return self.patrols / f"under-way{namespace.rstrip('/').replace('/', '-')}.json"

    def calibration(self) -> Path | None:
        """The newest adopted one."""
        return max(
            (card.parent for card in self.calibrations.glob("[0-9]*/card.yaml")), default=None
        )


def output_folder(folder: Path) -> Path:
    """Make a folder for pictures that a later analysis must not take for photos."""
    with blaming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if not any(folder.iterdir()):
            (folder / OUTPUT_MARKER).touch()
    return folder
