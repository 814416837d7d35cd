"""Every node's parameters. Nested names are dotted in ROS, as in `view.elevation_deg`."""

from pathlib import Path
from typing import Any

from pydantic import Field, RootModel

from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.settings import Settings, read_yaml
from greenhouse_inspector.core.site import Site, read_site
from greenhouse_inspector.core.workspace import DEFAULT_WORKSPACE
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
    lettuce: LettuceSettings = LettuceSettings()
    sensors: SensorSettings = SensorSettings()
    timeouts: Timeouts = Timeouts()
    sim: SimSettings = SimSettings()

    def simulated_site(self) -> Site:
        return read_site(Path(self.sim.site) if self.sim.site else self.site)

    def parameters(self, **dump: Any) -> dict[str, Any]:
        """By dotted name. `dump` chooses among them, as for pydantic's `model_dump`."""
        flat: dict[str, Any] = {}
        for name, value in self.model_dump(mode="json", **dump).items():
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
    return section.ros__parameters
