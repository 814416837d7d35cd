from dataclasses import replace

import numpy as np
import pytest

from greenhouse_inspector.core.observation import Instance, numbered
from greenhouse_inspector.core.pose import from_xyz_rpy
from greenhouse_inspector.crops.lettuce.indices import colour_indices
from greenhouse_inspector.crops.lettuce.measure import measure_capture
from greenhouse_inspector.crops.lettuce.refine import refine
from greenhouse_inspector.sim.render import Light
from test.scenes import MIDDLE, Bed, aimed, plain_bed, plain_capture, values


def weight(lettuce, capture):
    return values(aimed(lettuce.observe(capture))).get("fresh_weight")


def test_an_empty_middle_slot_is_missing_and_shifts_nobody(lettuce):
    bed = Bed(empty=[MIDDLE])
    found = {one.slot: one for one in lettuce.observe(bed.capture())}
    assert (found[MIDDLE].flags, found[MIDDLE].traits) == (("missing",), {})
    assert len(found) == 3
    for slot in ("A-r1-c1", "A-r1-c3"):
        assert values(found[slot])["height"] == pytest.approx(bed.plants[slot].height, abs=0.006)


def test_a_plant_that_the_network_overlooked_is_not_called_missing(lettuce):
    assert [one.flags for one in measure_capture(plain_capture(), [], lettuce.settings, {})] == [
        ("not_found",)
    ]


@pytest.mark.parametrize("elevation", [15, 40, 90])
def test_an_empty_bench_holds_no_plants(lettuce, elevation):
    assert lettuce.outlines(Bed(empty=plain_bed().plants).capture(elevation).color) == []


@pytest.mark.parametrize("red", [False, True])
def test_touching_heads_are_separate_records_and_flagged(lettuce, red):
    bed = Bed(spacing=0.2, width=0.25, red=red)
    found = lettuce.observe(bed.capture())
    assert sorted(one.slot for one in found) == sorted(bed.plants)
    for one in found:
        assert "touching" in one.flags
        assert values(one)["crown_width"] == pytest.approx(
            bed.plants[one.slot].crown_width, abs=0.035
        )


def test_a_plant_cut_by_the_frame_has_no_size(lettuce):
    plant = aimed(
        lettuce.observe(plain_bed().capture(pose=plain_bed().pose() @ from_xyz_rpy((0, 0.5, 0))))
    )
    assert "cut_off" in plant.flags
    assert not {"height", "crown_width", "fresh_weight"} & set(plant.traits)


@pytest.mark.parametrize("red", [False, True])
def test_a_rendered_plant_weighs_about_the_same_from_above_and_at_40_degrees(lettuce, red):
    beds = [Bed(red=red, seed=seed, width=0.18 + 0.02 * seed) for seed in range(4)]
    changes = [
        weight(lettuce, bed.capture(40)) / weight(lettuce, bed.capture(90)) - 1 for bed in beds
    ]
    assert np.median(np.abs(changes)) < 0.08


def test_only_slanting_weights_are_uncalibrated_and_a_side_view_gives_none(lettuce):
    side, slant, above = (aimed(lettuce.observe(plain_bed().capture(e))) for e in (5, 40, 90))
    assert "fresh_weight" not in side.traits
    assert "view_needs_calibrate" in side.flags
    assert values(side)["height"] == pytest.approx(plain_bed().plants[MIDDLE].height, abs=0.006)
    assert ("uncalibrated" in slant.flags, "uncalibrated" in above.flags) == (True, False)
    assert (
        slant.traits["fresh_weight"].low
        < values(slant)["fresh_weight"]
        < slant.traits["fresh_weight"].high
    )


@pytest.mark.parametrize(
    ("tint", "flag"), [((1, 0.35, 0.9), "coloured_light"), ((0.12,) * 3, "too_dark")]
)
def test_grow_lights_and_darkness_withhold_colour(lettuce, tint, flag):
    capture = Bed(light=Light(tint=tint)).capture()
    capture = replace(
        capture, color=np.where(capture.depth[..., None] > 0, capture.color, np.uint8(0))
    )
    plant = aimed(lettuce.observe(capture))
    assert flag in plant.flags
    assert "exg" not in plant.traits


def test_a_sun_patch_or_warm_light_leaves_the_weight_within_8_per_cent(lettuce):
    capture = plain_capture()
    patch = np.where(np.arange(1280) < 640, 1.15, 0.75)[None, :, None]
    for gain in (patch, np.array([0.75, 0.9, 1.0])):
        relit = replace(capture, color=np.clip(capture.color * gain, 0, 255).astype(np.uint8))
        assert weight(lettuce, relit) == pytest.approx(weight(lettuce, capture), rel=0.08)


def test_flying_pixels_above_a_plant_leave_its_height(lettuce):
    capture = plain_capture()
    depth = capture.depth.copy()
    for row, column in ((320, 630), (330, 650), (340, 660)):
        depth[row : row + 3, column : column + 3] -= 0.12
    before, after = (
        values(aimed(lettuce.observe(c)))["height"]
        for c in (capture, replace(capture, depth=depth))
    )
    assert after == pytest.approx(before, abs=0.001)


def test_a_mask_that_fills_the_frame_is_flagged(lettuce):
    everything = Instance("lettuce", 0.9, (0, 0, 1280, 800), np.ones((800, 1280), bool))
    plant = measure_capture(plain_capture(), [everything], lettuce.settings, {})[0]
    assert "cut_off" in plant.flags
    assert not plant.features


@pytest.mark.parametrize("leaf", [(50, 150, 90), (45, 35, 90), (30, 25, 50)])
@pytest.mark.parametrize("drawn", [46, 54])
def test_refinement_finds_the_edge_of_green_and_red_leaves_on_shaded_white_board(leaf, drawn):
    radius = np.hypot(*(np.indices((200, 200)) - 100))
    color = np.where(
        (radius <= 50)[..., None], leaf, np.where(radius < 56, 120, 230)[..., None]
    ).astype(np.uint8)
    span = slice(100 - drawn, 101 + drawn)
    rough = Instance(
        "lettuce", 1, (span.start, span.start, span.stop, span.stop), (radius <= drawn)[span, span]
    )
    found = numbered([refine(rough, color, numbered([rough], color.shape), 0.05)], color.shape) > 0
    assert np.count_nonzero(found != (radius <= 50)) < 0.01 * found.sum()


def test_colour_indices_match_their_formulas():
    expected = {"exr": -0.08, "exb": -0.22, "exg": 0.5, "mexg": 0.3036, "exgr": 0.58, "veg": 1.9076}
    expected |= {"vdvi": 1 / 3, "rgri": 0.6, "ngrdi": 0.25, "cive": 18.5908}
    assert colour_indices(np.array([[40, 100, 60], [20, 50, 30], [0, 0, 0]])) == pytest.approx(
        expected, abs=2e-4
    )
