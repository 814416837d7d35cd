"""Every node's parameters. Nested names are dotted in ROS, as in `view.elevation_deg`."""

from pathlib import Path
from typing import Any

from pydantic import Field

from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.settings import Settings
from greenhouse_inspector.core.workspace import DEFAULT_WORKSPACE
from greenhouse_inspector.crops.lettuce.settings import LettuceSettings
from greenhouse_inspector.robot.settings import ArmSettings, PatrolSettings, ViewSettings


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
    seed: int = Field(default=0, ge=0)
    speed: float = Field(default=6.0, gt=0, le=50)
    navigator: bool = True


class NodeSettings(Settings):
    site: Path = resource("config/site.yaml")
    urdf: Path = resource("urdf/inspector.urdf")
    data: Path = DEFAULT_WORKSPACE
    robot: str = "r1"
    overlays: bool = True
    view: ViewSettings = ViewSettings()
    arm: ArmSettings = ArmSettings()
    patrol: PatrolSettings = PatrolSettings()
    lettuce: LettuceSettings = LettuceSettings()
    sensors: SensorSettings = SensorSettings()
    timeouts: Timeouts = Timeouts()
    sim: SimSettings = SimSettings()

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
