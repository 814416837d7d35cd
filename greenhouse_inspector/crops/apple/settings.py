"""The apple models, and the limits that grade and flag a fruit."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from greenhouse_inspector.core.crop import CropSettings
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.site import Share
from greenhouse_inspector.vision.sentences import TEXT_MODEL

GRADES = ("extra", "class_1", "class_2")
REJECT = "reject"
Diameter = Annotated[float, Field(ge=0, le=0.2)]


class AppleSettings(CropSettings):
    model: Path = resource("models/apple-detector")
    segmenter: Path = resource("models/apple-segmenter")
    min_score: float = Field(default=0.3, gt=0, lt=1)
    # One limit for each grade. A fruit gets the first grade whose limits it meets.
    least_diameter: tuple[Diameter, Diameter, Diameter] = (0.07, 0.065, 0.06)
    least_coloured: tuple[Share, Share, Share] = (0.5, 0.33, 0.0)
    most_damaged: tuple[Share, Share, Share] = (0.005, 0.01, 0.03)
    damaged_above: Share = 0.03
    shape_index: tuple[float, float] = (0.7, 1.15)  # outside it, a fruit is misshapen
    most_lopsided: Share = 0.1
    most_hidden: Share = 0.35
    least_pixels: int = Field(default=28, ge=8)
    notes: str = ""  # what the grower wrote, for a segmenter that was trained with text
    text_model: str = TEXT_MODEL

    def grade(
        self, diameter: float | None, coloured: float, damaged: float, misshapen: bool
    ) -> str:
        limits = zip(
            GRADES, self.least_diameter, self.least_coloured, self.most_damaged, strict=True
        )
        for grade, least_diameter, least_coloured, most_damaged in limits:
            large = diameter is None or diameter >= least_diameter
            shapely = not misshapen or grade == GRADES[-1]
            if large and shapely and coloured >= least_coloured and damaged <= most_damaged:
                return grade
        return REJECT
