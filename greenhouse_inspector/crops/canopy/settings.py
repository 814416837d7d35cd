"""Size classes, and the spray rates that go with them."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from greenhouse_inspector.core.crop import CropSettings
from greenhouse_inspector.core.resources import resource

SIZES = ("small", "medium", "large")
Rate = Annotated[float, Field(ge=0, le=2)]


def size_class(height: float, width: float) -> str:
    return SIZES[(height + width >= 3.5) + (height + width > 5)]


class CanopySettings(CropSettings):
    model: Path = resource("models/canopy")
    max_distance: float = Field(default=5.0, gt=0, le=20)  # of the row, if the site has none
    litres_per_m3: tuple[Rate, Rate, Rate] = (0.1, 0.1, 0.1)  # small, medium, large

    def spray_volume(self, size: str, volume: float) -> float:
        """In cubic metres. What has no class gets the highest rate, and so never too little."""
        rates = dict(zip(SIZES, self.litres_per_m3, strict=True))
        return rates.get(size, max(self.litres_per_m3)) * volume / 1000
