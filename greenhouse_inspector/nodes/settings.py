"""Every node's parameters. Nested names are dotted in ROS, as in `view.elevation_deg`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import Field, RootModel, model_validator

from greenhouse_inspector.core.crop import Crop, crop_named
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.model_card import CARD, ModelCard
from greenhouse_inspector.core.plugins import installed
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.settings import Settings, read_yaml
from greenhouse_inspector.core.site import Site, read_site
from greenhouse_inspector.core.workspace import DEFAULT_WORKSPACE, Workspace
from greenhouse_inspector.crops.lettuce.settings import LettuceSettings
from greenhouse_inspector.robot.settings import RobotSettings


class Timeouts(Settings):
    """Seconds of real time, so that they still run out when a simulated clock stops."""

    answer: float = Field(default=10.0, gt=0)
    drive: float = Field(default=300.0, gt=0)
    aim: float = Field(default=120.0, gt=0)


class SensorSettings(Settings):
    optional_wait: float = Field(default=2.0, ge=0)
    kelvin_per_count: float = Field(default=0.01, gt=0)
    kelvin_offset: float = 0.0


class SimSettings(Settings):
    site: str = ""  # what it builds, where that is not the robot's site
    seed: int = Field(default=0, ge=0)
    speed: float = Field(default=6.0, gt=0, le=50)
    gazebo_speed: float = Field(default=1.0, gt=0, le=10)
    window: bool = False
    navigator: bool = True
    localiser: bool = True


class NodeSettings(RobotSettings):
    site: Path = resource("config/site.yaml")
    data: Path = DEFAULT_WORKSPACE
    robot: str = "r1"
    overlays: bool = True
    crop: str = ""  # that the crop node runs
    live: bool = False  # whether it watches the camera, and not only captures
    sections: dict[str, dict[str, Any]] = {}  # of the other crops, each under its own name
    lettuce: LettuceSettings = LettuceSettings()
    sensors: SensorSettings = SensorSettings()
    timeouts: Timeouts = Timeouts()
    sim: SimSettings = SimSettings()

    @model_validator(mode="before")
    @classmethod
    def _gather_sections(cls, given: Any) -> Any:
        """They are checked where they are used, so that no node imports a crop for nothing."""
        if not isinstance(given, dict) or given.keys() <= cls.model_fields.keys():
            return given
        crops = (given.keys() - cls.model_fields.keys()) & installed().keys()
        rest = {name: value for name, value in given.items() if name not in crops}
        return rest | {"sections": {name: given[name] for name in crops}}

    def section(self, crop: str) -> dict[str, Any]:
        if crop == "lettuce":
            return self.lettuce.model_dump(exclude_unset=True)
        return dict(self.sections.get(crop, {}))

    def build(self, crop: str) -> Crop:
        kind = crop_named(crop)
        if crop == "lettuce":
            return kind(self.lettuce.calibrated_in(Workspace(self.data)))
        return kind(kind.settings_from(self.section(crop)))

    def using(self, models: Iterable[Path]) -> "NodeSettings":
        """Each model's card says which crop it is for."""
        settings = self
        for folder in models:
            name = read_yaml(ModelCard, folder / CARD).crop
            section = settings.section(name) | crop_named(name).using(folder.resolve())
            changes: dict[str, Any] = {"sections": settings.sections | {name: section}}
            settings = settings.model_copy(
                update={name: LettuceSettings(**section)} if name == "lettuce" else changes
            )
        return settings

    def inspected(self) -> tuple[str, ...]:
        return read_site(self.site).inspected

    def suited_to_site(self) -> "NodeSettings":
        """Among trees the robot is the orchard's, unless its hardware is described."""
        if "hardware" in self.model_fields_set or "site" not in self.model_fields_set:
            return self
        if not read_site(self.site).has_trees:
            return self
        orchard = read_parameters(resource("config/orchard-robot.yaml"))
        return self.model_copy(update={"hardware": orchard.hardware})

    def simulated_site(self) -> Site:
        return read_site(Path(self.sim.site) if self.sim.site else self.site)

    def parameters(self, **dump: Any) -> dict[str, Any]:
        """By dotted name. `dump` chooses among them, as for pydantic's `model_dump`."""
        flat: dict[str, Any] = {}
        plain = self.model_dump(mode="json", **dump)
        for name, value in (plain.pop("sections", {}) | plain).items():
            flat |= (
                {f"{name}.{leaf}": v for leaf, v in value.items()}
                if isinstance(value, dict)
                else {name: value}
            )
        return flat


class _Section(Settings):
    ros__parameters: NodeSettings


def read_parameters(path: Path | None) -> NodeSettings:
    """What a ROS parameter file gives every node."""
    if path is None:
        return NodeSettings()
    with blaming(path):
        if not (section := read_yaml(RootModel[dict[str, _Section]], path).root.get("/**")):
            raise InputError("no '/**' section; start from a copy of config/params.yaml")
        for crop, given in section.ros__parameters.sections.items():
            crop_named(crop).settings_from(given)
    return section.ros__parameters
