"""The installed crops' entry points, without importing any of them."""

from functools import cache
from typing import Any


@cache
def installed() -> dict[str, Any]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group="greenhouse_inspector.crops")}
