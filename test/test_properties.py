"""What must hold for any scene, pose or unit. The examples are seeded in conftest.py."""

import math
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.capture import Placement
from greenhouse_inspector.core.depth import to_metres, to_millimetres
from greenhouse_inspector.core.images import pixels
from greenhouse_inspector.core.pose import FloorPose, apply, from_xyz_rpy
from greenhouse_inspector.crops.canopy.crop import Canopy
from greenhouse_inspector.records.reading import merged
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.description import Description
from greenhouse_inspector.robot.route import single_route
from greenhouse_inspector.robot.scara import Scara
from greenhouse_inspector.robot.settings import ViewSettings
from greenhouse_inspector.vision import yolo
from test.orchards import drive_past, orchard, records_of
from test.scenes import dome_on_tray, plain_bed, plain_capture, values
from test.sightings import seen

seeds = st.integers(0, 2**32 - 1)
moves = st.builds(FloorPose, st.floats(-900, 900), st.floats(-900, 900), st.floats(-3.14, 3.14))
few = settings(max_examples=8)


def moved_bench(bench, move):
    x, y, _ = apply(move.matrix(), np.array([*bench.centre, 0.0])).tolist()
    return bench.model_copy(
        update={"centre": (x, y), "yaw_deg": bench.yaw_deg + math.degrees(move.yaw)}
    )


def moved(capture, move):
    """The same pictures, of a greenhouse that stands elsewhere on the map."""
    info = capture.info
    place = {
        "pose": Placement.of(move.matrix() @ info.pose.matrix()),
        "benches": tuple(moved_bench(bench, move) for bench in info.benches),
    }
    return replace(capture, info=info.model_copy(update=place))


def assert_same_records(found, expected, move, within):
    assert [(one.slot, one.flags) for one in found] == [(one.slot, one.flags) for one in expected]
    for one, other in zip(found, expected, strict=True):
        assert values(one) == {
            name: value if isinstance(value, str) else pytest.approx(value, rel=within)
            for name, value in values(other).items()
        }
        assert one.position == pytest.approx(
            apply(move.matrix(), np.array(other.position)), abs=within
        )


@few
@given(moves)
def test_lettuce_measures_the_same_wherever_its_bench_stands(lettuce, move):
    expected = lettuce.observe(plain_capture())
    assert len(expected) == 3
    assert_same_records(lettuce.observe(moved(plain_capture(), move)), expected, move, 0.002)


@cache
def row_of_trees():
    captures, _ = drive_past(orchard(trees=1), seed=1, places=(0.4, 1.2, 2.0))
    return (crop := Canopy()), captures, records_of(crop, captures)


@few
@given(moves)
def test_a_tree_measures_the_same_wherever_its_row_stands(move):
    crop, captures, expected = row_of_trees()
    assert "volume" in expected[0].traits
    assert_same_records(
        records_of(crop, [moved(one, move) for one in captures]), expected, move, 0.02
    )


@few
@given(st.floats(-0.15, 0.15), st.floats(-0.15, 0.15), st.floats(-3.14, 3.14), seeds)
def test_a_cloud_measures_the_same_shifted_turned_and_shuffled(lettuce, x, y, yaw, seed):
    cloud = dome_on_tray(count=8000)
    cloud = replace(cloud, points=cloud.points * np.float32([1, 0.75, 1]))
    order = np.random.default_rng(seed).permutation(len(cloud.points))
    points = apply(from_xyz_rpy((x, y, 0), (0, 0, yaw)), cloud.points[order])
    [before], [after] = map(
        lettuce.observe, (cloud, replace(cloud, points=points, colors=cloud.colors[order]))
    )
    for name in ("height", "diameter", "projected_area", "hull_volume", "exg"):
        assert values(after)[name] == pytest.approx(values(before)[name], rel=0.02)
    assert values(after)["fresh_weight"] == pytest.approx(values(before)["fresh_weight"], rel=0.08)


@given(seeds, st.sampled_from(["16UC1", "32FC1"]), st.booleans(), st.integers(0, 7))
def test_depth_decodes_alike_in_any_unit_byte_order_and_padding(seed, encoding, big, padding):
    rng = np.random.default_rng(seed)
    true = rng.integers(0, 2, (5, 7)) * rng.integers(1, 65536, (5, 7))
    holes = rng.choice([0, np.nan, np.inf, -np.inf], true.shape)
    raw = true if encoding == "16UC1" else np.where(true, true / 1000, holes)
    raw = raw.astype("<>"[big] + ("u2" if encoding == "16UC1" else "f4"))
    data = np.pad(raw.view(np.uint8), ((0, 0), (0, padding)))
    image = SimpleNamespace(
        data=data.tobytes(),
        encoding=encoding,
        is_bigendian=big,
        height=5,
        width=7,
        step=data.shape[1],
    )
    np.testing.assert_array_equal(to_millimetres(to_metres(pixels(image))), true)


@given(seeds, st.floats(-0.1, 0.1), st.floats(0.25, 3))
def test_projecting_undoes_back_projecting_at_any_scale(seed, distortion, scale):
    camera = Camera(1280, 800, 900, 905, 631, 405, (distortion, 0, 1e-3, -1e-3, 0)).scaled(scale)
    columns, rows, depth = (
        np.random.default_rng(seed)
        .uniform((0, 0, 0.3), (camera.width, camera.height, 3), (20, 3))
        .T
    )
    points = camera.backproject(columns, rows, depth)
    assert camera.project(points) == pytest.approx(np.c_[columns, rows], abs=0.05)
    assert points[:, 2] == pytest.approx(depth)


@given(st.integers(200, 5000), st.integers(200, 5000), st.sampled_from([0, 1, 2]), seeds)
def test_a_box_decodes_to_its_place_in_a_picture_of_any_size(width, height, level, seed):
    rng, stride = np.random.default_rng(seed), yolo.STRIDES[level]
    size = np.rint(np.array([width, height]) * yolo.fitting_scale((height, width)))
    scale, (columns, rows) = size / (width, height), (-(-size // 32) * 32).astype(int)
    heads = [
        np.full((rows // step, columns // step, channels), fill, np.float32)
        for step in yolo.STRIDES
        for channels, fill in ((4 * yolo.BINS, -30), (1, -9), (1, 1))
    ]
    cell, reach = rng.integers(0, size // stride), rng.integers(1, yolo.BINS, 4)
    heads[3 * level][cell[1], cell[0], np.arange(4) * yolo.BINS + reach] = 30
    heads[3 * level + 1][cell[1], cell[0]] = 3
    prototypes = np.ones((rows // 4, columns // 4, 1), np.float32)
    [found] = yolo.decode([*heads, prototypes], ["a"], scale, (height, width), 0.5)
    corners = (np.tile(cell + 0.5, 2) + reach * (-1, -1, 1, 1)) * stride / np.tile(scale, 2)
    assert found.box == pytest.approx(
        np.clip(corners, 0, (width, height) * 2), abs=0.6 + 1 / scale.min()
    )


@few
@given(moves)
def test_a_route_moves_with_its_greenhouse(move):
    site, arm = plain_bed().site, Scara(Description())
    there = site.model_copy(update={"benches": (moved_bench(site.benches[0], move),)})
    routes = (single_route((), one, arm, ViewSettings()).stops for one in (site, there))
    for before, after in zip(*routes, strict=True):
        assert after.pose.matrix() == pytest.approx(move.matrix() @ before.pose.matrix(), abs=0.002)


@settings(max_examples=15)
@given(seeds)
def test_plants_get_the_same_ids_in_any_order_of_delivery_and_however_often(tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    sizes = [None, 0.05, 0.1, 0.2]
    patrols = [
        seen(day, {f"A-r1-c{c}": sizes[rng.integers(4)] for c in (1, 2)}) for day in range(6)
    ]
    results = []
    for order in (range(6), rng.permutation([*range(6), *rng.integers(0, 6, 3)])):
        store = Store(tmp_path_factory.mktemp("order") / "results.sqlite")
        for day in order:
            store.add(patrols[day])
        results.append(list(merged(store)))
        store.close()
    assert len(results[0]) == 12
    assert results[0] == results[1]
