"""The lettuce traits. The docs and export headers come from this table."""

from greenhouse_inspector.core.traits import Trait

MORPHOLOGY = (
    Trait(
        "height", "m", (0.005, 0.6), "from the board to the highest leaf tip, along gravity (Hm)"
    ),
    Trait("crown_width", "m", (0.01, 0.7), "extent along the aisle (Wm)"),
    Trait("diameter", "m", (0.01, 0.7), "longest chord of the outline from above"),
    Trait("mean_height", "m", (0, 0.6), "mean vertical extent of 10 slices along the aisle (Ha)"),
    Trait("mean_width", "m", (0, 0.7), "mean extent along the aisle of 10 horizontal slices (Wa)"),
    Trait(
        "projected_area",
        "m2",
        (1e-5, 0.4),
        "all Delaunay triangles from above, which is the convex outline (Ap)",
    ),
    Trait("cover_area", "m2", (0, 0.4), "the same without the long triangles that bridge gaps"),
    Trait("hull_volume", "m3", (0, 0.15), "convex hull of the points seen (Vh)"),
    Trait(
        "point_count", "1", (1, 1e8), "points left after thinning to one in each 20 mm cube (Np)"
    ),
)
INDICES = (
    Trait("exr", "1", (-1, 1.4), "1.4r - g"),
    Trait("exb", "1", (-1, 1.4), "1.4b - g"),
    Trait("exg", "1", (-1, 2), "2g - r - b"),
    Trait("mexg", "1", (-1, 1.3), "1.262g - 0.884r - 0.311b"),
    Trait("exgr", "1", (-2.4, 3), "exg - exr"),
    Trait("veg", "1", (0, 100), "g / (r^0.667 b^0.333)"),
    Trait("vdvi", "1", (-1, 1), "(2g - r - b) / (2g + r + b)"),
    Trait("rgri", "1", (0, 100), "r / g"),
    Trait("ngrdi", "1", (-1, 1), "(g - r) / (g + r)"),
    Trait("cive", "1", (17, 20), "0.441r - 0.811g + 0.385b + 18.787"),
)
_OTHERS = (
    Trait("fresh_weight", "kg", (0, 2), "the weight model's estimate, without roots"),
    Trait("dry_weight", "kg", (0, 0.2), "the weight model's estimate"),
    Trait("leaf_area", "m2", (0, 3), "the weight model's estimate, all leaves, one side"),
    Trait(
        "leaf_temperature",
        "degC",
        (-5, 60),
        "median of the thermal picture over the inside of the plant",
    ),
)
TRAITS = {trait.name: trait for trait in (*MORPHOLOGY[:3], *_OTHERS, *MORPHOLOGY[3:], *INDICES)}
