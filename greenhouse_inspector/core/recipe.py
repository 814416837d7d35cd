"""What a crop tells `greenhouse train` about a network that it runs."""

from dataclasses import dataclass
from typing import Literal

Task = Literal["boxes", "regions"]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    task: Task
    pixels: int  # every picture is scaled to about so many
    classes: tuple[str, ...] = ()  # in number order, for sets that do not name theirs
    understood: tuple[str, ...] = ()  # a set must hold one of these; anything, if empty
    architecture: str = "lite"
    upright: bool = False  # so pictures are mirrored for training, but never turned
    rounded: bool = False  # things that fill an oval in their box, and can so be turned and pasted
    hosted: bool = False  # so its data must name the plant that the pictures are of
    steps: int = 5000
