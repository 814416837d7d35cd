import math
from dataclasses import replace

import numpy as np
import pytest

from greenhouse_inspector.core.capture import LoneCloud
from greenhouse_inspector.core.pose import apply, from_xyz_rpy
from test.scenes import dome_on_tray, values

GREEN, RED = (40, 130, 80), (40, 35, 70)


def measured(lettuce, cloud):
    [plant] = lettuce.observe(cloud)
    return values(plant)


def plus(cloud, points, color):
    colors = np.tile(np.uint8(color), (len(points), 1))
    return LoneCloud(
        np.vstack([cloud.points, np.float32(points)]), np.vstack([cloud.colors, colors])
    )


@pytest.mark.parametrize("leaf", [GREEN, RED])
def test_a_half_ellipsoid_has_its_textbook_sizes(lettuce, leaf):
    found = measured(lettuce, dome_on_tray(leaf=leaf, count=20_000))
    disc = math.pi * 0.1**2
    expected = {
        "height": 0.12,
        "crown_width": 0.2,
        "diameter": 0.2,
        "projected_area": disc,
        "cover_area": disc,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.025)
    assert found["hull_volume"] == pytest.approx(2 / 3 * disc * 0.12, rel=0.1)


def test_a_hanging_leaf_flying_pixels_and_a_tag_change_no_size(lettuce):
    cloud, rng = dome_on_tray(), np.random.default_rng(0)
    plain = measured(lettuce, cloud)
    hanging = plus(cloud, rng.uniform((0.08, -0.02, 0.88), (0.1, 0.02, 0.93), (600, 3)), GREEN)
    flying = plus(cloud, [(0, 0, 0.75), (0.01, 0.02, 0.72), (-0.03, 0, 0.7)], GREEN)
    tagged = plus(
        cloud, rng.uniform((0.1, -0.01, 0.895), (0.18, 0.01, 0.897), (60, 3)), (90, 140, 235)
    )
    for changed in (hanging, flying, tagged):
        assert measured(lettuce, changed)["height"] == pytest.approx(plain["height"], abs=0.001)
    assert measured(lettuce, tagged)["diameter"] == pytest.approx(plain["diameter"], abs=0.001)


def test_weight_ignores_density_distance_white_balance_and_the_trays_size(lettuce):
    cloud = dome_on_tray(count=20_000)
    weight = measured(lettuce, cloud)["fresh_weight"]
    small_tray = np.abs(cloud.points[:, :2]).max(axis=1) < 0.12
    for changed in (
        dome_on_tray(count=4000),
        replace(cloud, points=cloud.points + np.float32([0, 0, 0.35])),
        replace(cloud, colors=(cloud.colors * (0.75, 0.9, 1.05)).astype(np.uint8)),
        LoneCloud(cloud.points[small_tray], cloud.colors[small_tray]),
    ):
        assert measured(lettuce, changed)["fresh_weight"] == pytest.approx(weight, rel=0.08)


def test_a_sparse_cloud_padded_with_near_copies_measures_the_same(lettuce):
    cloud = dome_on_tray(count=1000)
    jitter = np.random.default_rng(0).normal(0, 0.0005, (20_000, 3)).astype(np.float32)
    padded = LoneCloud(cloud.points.repeat(20, axis=0) + jitter, cloud.colors.repeat(20, axis=0))
    for trait in ("height", "diameter", "fresh_weight"):
        assert measured(lettuce, padded)[trait] == pytest.approx(
            measured(lettuce, cloud)[trait], rel=0.05
        )


def test_a_stated_slant_levels_the_cloud(lettuce):
    cloud = dome_on_tray()
    turned = apply(
        from_xyz_rpy((0, 0, 0.9), (-math.radians(30), 0, 0)), cloud.points - np.float32([0, 0, 0.9])
    )
    assert measured(lettuce, LoneCloud(turned, cloud.colors, 60))["height"] == pytest.approx(
        0.12, abs=0.003
    )


def test_a_cloud_with_no_colour_is_measured_by_shape(lettuce):
    [plant] = lettuce.observe(replace(dome_on_tray(), colors=None))
    assert "no_colour" in plant.flags
    assert values(plant)["height"] == pytest.approx(0.12, abs=0.003)


SPREAD = np.random.default_rng(0).uniform(-0.1, 0.1, (500, 3))


@pytest.mark.parametrize("color", [GREEN, (200, 200, 200), None])
@pytest.mark.parametrize(
    "points",
    [
        SPREAD[:0],
        SPREAD[:3],
        SPREAD * (1, 0, 0),
        SPREAD * (0, 0, 1),
        SPREAD * (1, 1, 0),
        SPREAD * (1, 0, 1),
        SPREAD * 0,
        SPREAD * 1000,
    ],
    ids=[
        "none",
        "three",
        "level line",
        "upright line",
        "level plane",
        "upright plane",
        "duplicates",
        "millimetres",
    ],
)
def test_a_degenerate_cloud_gives_a_flag_and_no_values(lettuce, points, color):
    colors = color and np.tile(np.uint8(color), (len(points), 1))
    [plant] = lettuce.observe(LoneCloud(np.float32(points + np.array([0, 0, 0.9])), colors))
    assert plant.flags
    assert not {"height", "fresh_weight"} & set(plant.traits)


def test_a_plant_with_its_tray_cut_away_is_not_given_a_height(lettuce):
    cloud = dome_on_tray()
    leaves = cloud.points[:, 2] < 0.87
    [plant] = lettuce.observe(LoneCloud(cloud.points[leaves], cloud.colors[leaves]))
    assert (plant.flags, plant.traits) == (("no_bench",), {})
