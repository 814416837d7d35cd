import math

import cv2
import numpy as np
import pytest

from benchmarks.apple import simulated
from greenhouse_inspector.cli.crop_models import read_sets, scores
from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.pictures import pictures_in, read_picture
from greenhouse_inspector.crops.apple.crop import Apple
from greenhouse_inspector.crops.apple.settings import AppleSettings
from greenhouse_inspector.crops.apple.shape import shape_of
from test.orchards import drive_past, orchard, records_of


@pytest.fixture(scope="module")
def apple():
    return Apple()


def measured(mask, depth=None, camera=None):
    [outline], _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    capture = Capture(np.zeros((*mask.shape, 3), np.uint8), depth, camera)
    return shape_of(capture, outline[:, 0].astype(float), np.nonzero(mask))


def oval(index, lean=0):
    return cv2.ellipse(
        np.zeros((400, 400), np.uint8), (200, 200), (120, round(120 * index)), lean, 0, 360, 1, -1
    )


@pytest.mark.parametrize("index", [0.75, 0.9, 1.15])
@pytest.mark.parametrize("lean", [0, 30, -20])
def test_shape_index_is_along_the_fruits_own_axis(index, lean):
    shape = measured(oval(index, lean))
    assert shape.shape_index == pytest.approx(index, abs=0.03)
    assert max(shape.hidden, shape.lopsidedness) < 0.04


@pytest.mark.parametrize("turn", [0, 0.8, 1.6, 4])
def test_a_leaf_over_a_fifth_of_it_changes_little(turn):
    whole = oval(0.88)
    leaf = round(200 + 125 * math.cos(turn)), round(200 + 115 * math.sin(turn))
    shown = cv2.circle(whole.copy(), leaf, 80, 0, -1)
    shape = measured(shown)
    assert shape.shape_index == pytest.approx(0.88, abs=0.04)
    assert shape.hidden == pytest.approx(1 - shown.sum() / whole.sum(), abs=0.05)


@pytest.mark.parametrize("centre", [(0, 0, 0.6), (0.3, 0, 0.6), (-0.25, 0.1, 0.5)])
def test_a_ball_has_its_diameter_and_is_round_even_in_a_corner(centre):
    camera = Camera(1280, 720, 900, 900, 639.5, 359.5)
    rows, columns = np.indices((720, 1280)).reshape(2, -1)
    rays = camera.backproject(columns, rows, 1.0).astype(float)
    a, b = (rays**2).sum(axis=1), rays @ centre
    reach = b**2 - a * (np.dot(centre, centre) - 0.04**2)
    depth = np.where(reach > 0, (b - np.sqrt(np.abs(reach))) / a, 0).reshape(720, 1280)
    shape = measured(np.uint8(depth > 0), np.float32(depth), camera)
    assert shape.diameter == pytest.approx(0.08, abs=0.001)
    assert shape.shape_index == pytest.approx(1, abs=0.04)
    assert shape.centre == pytest.approx(centre, abs=0.003)


@pytest.mark.parametrize(
    ("diameter", "coloured", "damaged", "misshapen", "grade"),
    [
        (0.075, 0.8, 0, False, "extra"),
        (0.066, 0.8, 0, False, "class_1"),
        (0.075, 0.1, 0, False, "class_2"),
        (0.075, 0.8, 0, True, "class_2"),
        (0.075, 0.8, 0.1, False, "reject"),
        (0.05, 0.8, 0, False, "reject"),
    ],
)
def test_grades(diameter, coloured, damaged, misshapen, grade):
    assert AppleSettings().grade(diameter, coloured, damaged, misshapen) == grade


def test_simulated_fruit_has_its_true_size(apple):
    pairs, _ = simulated(apple, seed=5, distance=1.0)
    errors = [
        one.traits["diameter"].value - true.diameter
        for one, true in pairs
        if "diameter" in one.traits
    ]
    assert len(errors) > 15
    assert np.sqrt(np.mean(np.square(errors))) < 0.003


def test_a_drive_records_each_fruit_once_and_none_of_the_row_behind(apple):
    captures, trees = drive_past(orchard(trees=1), 2, Camera(720, 1280, 912, 912, 359.5, 639.5))
    found = [one for one in records_of(apple, captures) if one.track]
    centres = np.array([fruit.centre for fruit in trees[0].fruit])
    nearest = [np.linalg.norm(centres - one.position, axis=1).argmin() for one in found]
    assert len(found) - 1 <= len(set(nearest)) > 8
    assert {one.traits["row"].value for one in found} == {"A"}


def test_real_fruit_that_cannot_be_judged_has_a_flag_and_no_value(apple, data):
    paths = pictures_in(data / "apple-orchard/images/val")
    found = [
        one
        for path in paths
        for one in apple.observe(Capture(read_picture(path)))
        if one.label == "apple"
    ]
    unjudged = [one for one in found if {"too_small", "too_hidden"} & set(one.flags)]
    assert unjudged
    assert not any(one.traits for one in unjudged)
    assert np.mean(["damaged" in one.flags for one in found if one.traits]) < 0.03


def test_real_photos_score_as_the_cards_say(apple, data):
    stated = apple._detector.card.scores | apple._segmenter.finder.card.scores
    for recipe, labelled in read_sets(Apple, [data / "apple-orchard", data / "apple-defects"]):
        [row] = scores(Apple, {}, recipe, labelled, None)
        name = "iou" if "iou" in row else "map50"
        assert row[name] == pytest.approx(stated[f"{row['set']}, {row['class']}"][name], abs=0.01)
