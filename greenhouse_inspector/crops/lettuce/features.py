"""What the weight model sees.

Shape is read from the canopy's upper surface on a grid that scales with the plant, so each patch
of it counts once however many points fell there, and leaf sides seen only at a slant count not
at all. Colour is relative to the board's, so the light's cancels.
"""

import math

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.crops.lettuce.head import Head
from greenhouse_inspector.vision import clouds

_CELLS_ACROSS = 12
_SKIN = 0.012
_LEVELS = (50, 70, 85)
_PERCENTILES = (10, 30, 50, 70, 90)


def weight_features(head: Head, traits: dict[str, float], white: Array | None) -> dict[str, float]:
    """`white` is the board's colour, or None where colours cannot be trusted."""
    cell = max(traits["diameter"], 0.02) / _CELLS_ACROSS
    numbers, shape = clouds.cell_numbers(head.points[:, :2], cell)
    highest = np.full(shape[0] * shape[1], -np.inf, head.points.dtype)
    np.maximum.at(highest, numbers, head.points[:, 2])
    on_top = head.points[:, 2] > highest[numbers] - _SKIN
    skin, numbers = head.keeping(on_top), numbers[on_top]
    view = {
        "elevation": math.degrees(head.elevation),
        "distance": head.distance,
        "slant": math.cos(head.elevation),
        "crowding": head.crowding,
    }
    if white is None or skin.colors is None:
        return view | _shape(
            head, head.facing_lens(clouds.cell_means(numbers, skin.points)), cell, traits
        )
    b, g, r = np.log((skin.colors + np.float32(3)) / (white + 3)).T
    tones = np.stack([(b + g + r) / 3, r - g, b - g], axis=1)
    cells = clouds.cell_means(numbers, np.hstack([skin.points, tones, tones**2]))
    canopy = head.facing_lens(cells[:, :3])
    return view | _shape(head, canopy, cell, traits) | _colour(canopy, cells[:, 3:6], cells[:, 6:])


def _shape(head: Head, canopy: Array, cell: float, traits: dict[str, float]) -> dict[str, float]:
    x, y, z = canopy.T
    z = np.maximum(z, 0.003)
    area = clouds.polygon_area(clouds.outline(canopy[:, :2])) + cell**2
    ordered = np.sort(z)
    top = float(ordered[-max(1, len(z) // 20) :].mean())
    from_axis = np.hypot(x, y)
    sizes = {
        "height": head.height,
        "top": top,
        "diameter": traits["diameter"],
        "spread": 2 * math.sqrt(float(np.linalg.eigvalsh(np.cov(x, y, bias=True))[1])),
        "width": float(np.ptp(x)),
        "near_reach": -float(y.min()),
        "hull_side": math.sqrt(traits["projected_area"]),
        "cover_side": math.sqrt(traits["cover_area"]),
        "volume_side": float(area * z.mean()) ** (1 / 3),
        "tall_volume_side": float(area * (z**2).mean()) ** (1 / 4),
        "heart_height": float(
            np.average(z, weights=np.exp(-((from_axis / (2.5 * cell)) ** 2)) + 1e-9)
        ),
    }
    sizes |= {f"height_p{p}": float(ordered[len(z) * p // 100]) for p in _PERCENTILES}
    for level in _LEVELS:
        # A soft edge, so that one cell crossing the level does not make a step.
        above = np.clip((z / top - level / 100) / 0.2 + 0.5, 0, 1)
        sizes[f"side_above_{level}"] = cell * math.sqrt(float(above.sum()))
        sizes[f"width_above_{level}"] = 2 * math.sqrt(float(np.average(x**2, weights=above)))
    size = sizes.pop("volume_side")
    ratios = {
        f"{name}_ratio": math.log((max(length, 0) + 0.02) / (size + 0.02))
        for name, length in sizes.items()
    }
    return {"size": size} | ratios


def _colour(canopy: Array, means: Array, squares: Array) -> dict[str, float]:
    """Varieties differ in density, and colour is what tells them apart."""
    outwards = np.argsort(np.hypot(*(canopy[:, :2] - canopy[:, :2].mean(axis=0)).T))
    heart, rim = means[outwards[: len(means) // 4 + 1]], means[outwards[len(means) * 3 // 5 :]]
    mean = means.mean(axis=0)
    measures = {
        "mean": mean,
        "spread": np.sqrt(np.maximum(squares.mean(axis=0) - mean**2, 0)),
        "heart": heart.mean(axis=0) - rim.mean(axis=0),
    }
    return {
        f"colour_{tone}_{measure}": float(value)
        for measure, values in measures.items()
        for tone, value in zip(("lightness", "redness", "blueness"), values, strict=True)
        if (tone, measure) != ("lightness", "mean")  # sun patches and exposure change it
    }
