"""Finds the shipped config, URDF and models in a checkout, a wheel or a colcon install."""

from pathlib import Path


def resource(relative: str) -> Path:
    package = Path(__file__).resolve().parents[1]
    roots = [package.parent, *(prefix / "share" / package.name for prefix in package.parents)]
    return next(root for root in roots if (root / "package.xml").is_file()) / relative
