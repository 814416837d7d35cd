"""What the weight model sees.

Shape is read from the canopy's upper surface, on a grid that scales with the plant. Every measure
is a weighted mean over its cells and none is an extreme, since extremes grow with the number of
points. Colour is relative to the board's, so the light's cancels.
"""

import math

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.crops.lettuce.head import Head
from greenhouse_inspector.vision import clouds

_CELLS_ACROSS = 12
_ENOUGH_POINTS = 5000
_SKIN = 0.015  # points count e times less for each such depth below their cell's top
_THIN_CELL = 0.25  # a cell with this share of the usual points counts half
_LEVELS = (50, 70, 85)
_PERCENTILES = (15, 30, 50, 70, 90, 97)
_RISES_DEG = (0, 25, 50, 70)
_DIRECTIONS = np.array(
    [
        (math.cos(rise) * math.cos(azimuth), math.cos(rise) * math.sin(azimuth), math.sin(rise))
        for rise in np.radians(_RISES_DEG)
        for azimuth in np.linspace(0, math.tau, 16, endpoint=False)
    ]
)
_SOFTENING = 0.02  # keeps the ratios of a seedling's few millimetres from swinging


def weight_features(head: Head, diameter: float, white: Array | None) -> dict[str, float]:
    """`white` is the board's colour, or None where colours cannot be trusted."""
    cell = max(diameter, 0.02) / _CELLS_ACROSS
    step = len(head.points) // _ENOUGH_POINTS + 1
    points = head.points[::step]
    numbers, _ = clouds.cell_numbers(points[:, :2], cell)
    counts = np.bincount(numbers)
    used = np.flatnonzero(counts)
    upper = np.exp((points[:, 2] - points[:, 2].max()) / _SKIN, dtype=float)
    totals = np.bincount(numbers, upper)[used]

    def by_cell(columns: Array) -> Array:
        return np.stack(
            [np.bincount(numbers, upper * column)[used] / totals for column in columns], axis=1
        )

    filled = counts[used] / (counts[used] + _THIN_CELL * len(numbers) / _CELLS_ACROSS**2)
    canopy = by_cell(points.T)
    surface = _Surface(canopy, filled, cell)
    features = (
        {
            "elevation": math.degrees(head.elevation),
            "distance": head.distance,
            "slant": math.cos(head.elevation),
            "crowding": head.crowding,
        }
        | _shape(canopy, filled, cell)
        | {"roughness": math.log(surface.spread(surface.relief) + 0.001)}
    )
    if white is None or head.colors is None:
        return features
    b, g, r = np.log(
        (np.ascontiguousarray(head.colors[::step].T) + np.float32(3))
        / (white[:, None] + 3).astype(np.float32)
    )
    for name, tone in {"lightness": (b + g + r) / 3, "redness": r - g, "blueness": b - g}.items():
        squared = tone * tone
        measures = _colour(surface, *by_cell(np.array([tone, squared, squared * tone])).T)
        features |= {f"colour_{name}_{measure}": value for measure, value in measures.items()}
    del features["colour_lightness_mean"]  # sun patches and exposure change it
    return features


class _Surface:
    """Statistics over the canopy's cells, favouring the high ones: a slant or a neighbour hides
    the low rim first."""

    def __init__(self, canopy: Array, filled: Array, cell: float) -> None:
        self.z = np.maximum(canopy[:, 2], 0.003)
        self.weights = filled * self.z**2 / (filled @ self.z**2)
        flat = (canopy[:, :2] - self.weights @ canopy[:, :2]) / cell
        squares = (flat**2).sum(axis=1)
        self.outwards = np.sqrt(squares)
        near = np.exp(flat @ flat.T - (squares[:, None] + squares) / 2) * filled
        self._near = near / near.sum(axis=1, keepdims=True)
        self.relief = self.detail(self.z)

    def detail(self, values: Array) -> Array:
        """What is left when the mean of the cells around is taken away."""
        return np.asarray(values - self._near @ values)

    def spread(self, values: Array) -> float:
        return math.sqrt(self.weights @ (values - self.weights @ values) ** 2)

    def trend(self, values: Array, along: Array) -> float:
        """The change in `values` over one standard deviation of `along`."""
        return float(self.weights * (along - self.weights @ along) @ values) / (
            self.spread(along) + 1e-6
        )


def _shape(canopy: Array, filled: Array, cell: float) -> dict[str, float]:
    """One size, and the other lengths as ratios to it."""
    share, z = filled / filled.sum(), np.maximum(canopy[:, 2], 0.003)
    flat = canopy[:, :2] - share @ canopy[:, :2]
    minor, major = 2 * np.sqrt(np.linalg.eigvalsh(flat.T * share @ flat) + cell**2 / 12)
    from_axis, order = np.hypot(*flat.T), np.argsort(z)
    heights = np.interp(
        np.divide(_PERCENTILES, 100), np.cumsum(share[order]) - share[order] / 2, z[order]
    )
    lengths = {
        "major": major,
        "minor": minor,
        "cover_side": cell * math.sqrt(filled.sum()),
        "heart_height": _mean(z, share * np.exp(-((from_axis / (2.5 * cell)) ** 2))),
    }
    lengths |= {f"height_p{p}": height for p, height in zip(_PERCENTILES, heights, strict=True)}
    # A soft convex hull, which gaps hidden between the leaves do not change.
    along = np.maximum(np.column_stack([flat, z]) @ _DIRECTIONS.T, 0)
    reaches = (
        ((share @ np.square(np.square(np.square(along)))) ** (1 / 8))
        .reshape(len(_RISES_DEG), -1)
        .mean(axis=1)
    )
    lengths |= {f"reach_{rise}": reach for rise, reach in zip(_RISES_DEG, reaches, strict=True)}
    for level in _LEVELS:
        # A soft edge, so that one cell crossing the level does not make a step.
        above = filled * np.clip((z / heights[-1] - level / 100) / 0.2 + 0.5, 0, 1)
        lengths[f"side_above_{level}"] = cell * math.sqrt(above.sum())
        lengths[f"radius_above_{level}"] = math.sqrt(_mean(from_axis**2, above))
    size = float(math.pi * minor * major * (share @ z)) ** (1 / 3)
    return {"size": size} | {
        f"{name}_ratio": math.log((length + _SOFTENING) / (size + _SOFTENING))
        for name, length in lengths.items()
    }


def _colour(surface: _Surface, means: Array, squares: Array, cubes: Array) -> dict[str, float]:
    """Varieties and ages differ in density, and the pattern of colour is what tells them apart."""
    mean, square, cube = (float(surface.weights @ moment) for moment in (means, squares, cubes))
    spread, detail = math.sqrt(max(square - mean**2, 0)), surface.detail(means)
    return {
        "mean": mean,
        "spread": spread,
        "skew": (cube - 3 * mean * square + 2 * mean**3) / (spread + 0.02) ** 2,
        "grain": math.sqrt(max(square - surface.weights @ means**2, 0)),
        "mottle": surface.spread(detail),
        "outwards": surface.trend(means, surface.outwards),
        "upwards": surface.trend(means, surface.z),
        "on_ridges": surface.trend(detail, surface.relief),
    }


def _mean(values: Array, weights: Array) -> float:
    return float(values @ weights / (weights.sum() + 1e-9))
