"""The paper's ten colour indices, from a plant's mean chromaticity."""

import numpy as np

from greenhouse_inspector.core.arrays import Array


def colour_indices(colors: Array) -> dict[str, float]:
    """`colors` is (n, 3) BGR. Averaging first keeps the ratios finite over black pixels."""
    pixels = colors.astype(np.float32)
    totals = pixels @ np.ones(3, np.float32)
    weights = np.divide(1, totals, out=np.zeros_like(totals), where=totals > 0)
    b, g, r = np.maximum(weights @ pixels / (np.count_nonzero(totals) or 1), 1e-3).tolist()
    excess_green, excess_red = 2 * g - r - b, 1.4 * r - g
    return {
        "exr": excess_red,
        "exb": 1.4 * b - g,
        "exg": excess_green,
        "mexg": 1.262 * g - 0.884 * r - 0.311 * b,
        "exgr": excess_green - excess_red,
        "veg": g / (r**0.667 * b**0.333),
        "vdvi": excess_green / (2 * g + r + b),
        "rgri": r / g,
        "ngrdi": (g - r) / (g + r),
        "cive": 0.441 * r - 0.811 * g + 0.385 * b + 18.787,
    }
