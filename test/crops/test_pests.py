import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest

from greenhouse_inspector.cli.crop_models import read_sets, scores
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.capture_files import read_capture, write_capture
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.model_card import read_card, write_card
from greenhouse_inspector.core.pictures import pictures_in, read_picture
from greenhouse_inspector.core.site import Bench
from greenhouse_inspector.crops.pests.crop import Pests, PestSettings
from greenhouse_inspector.training.sets.reading import read_set
from test.orchards import facing_a_wall, flower_bed
from test.running import ROOT, greenhouse


@pytest.fixture(scope="module")
def pests():
    return Pests()


@pytest.fixture(scope="module")
def blight(data, pests):
    paths = sorted((data / "strawberry-disease/images/val").glob("blossom_blight*"))
    return next(c for c in map(read_picture, paths) if len(pests.observe(Capture(c))) == 1)


def set_into(picture, shape, x, y):
    large = cv2.resize(flower_bed(0), shape[::-1], interpolation=cv2.INTER_CUBIC) // 2
    large[y : y + len(picture), x : x + len(picture)] = picture
    return large


def blights(found):
    return [one for one in found if one.label == "blossom_blight"]


@pytest.mark.parametrize("x", [300, 1400, 1520])
def test_a_small_lesion_is_found_once_in_a_large_picture_even_on_a_seam(pests, blight, x):
    [alone] = pests.observe(Capture(blight))
    [found] = blights(pests.observe(Capture(set_into(blight, (2000, 3000), x, 900))))
    assert found.box == pytest.approx(np.add(alone.box, (x, 900) * 2), abs=14)


def test_the_detail_picture_is_searched_and_placed_by_the_colour_one(pests, blight, tmp_path):
    detail = set_into(blight, (1800, 2400), 1500, 400)
    color = cv2.resize(detail, (600, 450), interpolation=cv2.INTER_AREA)[20:, 30:].copy()
    write_capture(replace(facing_a_wall(color), detail=detail), tmp_path / "capture")
    [alone], [found] = (
        pests.observe(Capture(blight)),
        blights(pests.observe(read_capture(tmp_path / "capture"))),
    )
    assert found.box == pytest.approx(
        np.add(alone.box, (1500, 400) * 2) / 4 - (30, 20, 30, 20), abs=5
    )
    assert (found.frame, found.flags) == ("map", ("harmful", "from_detail"))


def test_a_model_is_not_run_on_another_plant(pests, tmp_path):
    bench = Bench(name="A", centre=(0, 0.5), length=2, height=1, rows=2)
    with pytest.raises(InputError, match="for strawberry, not lettuce"):
        pests.observe(facing_a_wall(flower_bed(0, 400), benches=(bench,)))
    cv2.imwrite(str(photo := tmp_path / "leaf.png"), flower_bed(0, 400))
    refused = greenhouse("analyze", photo, "--crop", "pests", "--host", "apricot")
    assert (refused.returncode, "for strawberry, not apricot" in refused.stderr) == (1, True)
    assert "of strawberry only" in greenhouse("analyze", photo, "--crop", "pests", "--json").stderr


def test_a_beneficial_class_raises_no_alarm(pests, blight, tmp_path):
    model = shutil.copytree(pests.settings.model, tmp_path / "model")
    write_card(
        model, read_card(model, "pests").model_copy(update={"beneficial": ("blossom_blight",)})
    )
    [found] = Pests(PestSettings(model=model)).observe(Capture(blight))
    assert found.flags == ("beneficial", "no_depth")


def test_the_apricot_description_is_ready_to_train_with(tmp_path):
    shutil.copy(ROOT / "config/apricot-pests.yaml", tmp_path / "data.yaml")
    cv2.imwrite(str(tmp_path / "a.png"), flower_bed(0, 400))
    (tmp_path / "a.txt").write_text("".join(f"{n} .5 .5 .1 .1\n" for n in range(11)))
    labelled = read_set(tmp_path, Pests.recipes[0])
    assert (len(labelled.classes), labelled.description.host) == (11, "apricot")
    assert labelled.description.beneficial == [labelled.classes[-1]]


def test_real_diseases_are_found_and_healthy_plants_are_mostly_quiet(pests, data):
    [(recipe, labelled)] = read_sets(Pests, [data / "strawberry-disease"])
    assert scores(Pests, {}, recipe, labelled, None)[-1]["map50"] >= 0.8
    healthy = pictures_in(data / "strawberry-ripeness/images/val")
    assert np.mean([len(pests.observe(Capture(read_picture(path)))) for path in healthy]) < 0.1
