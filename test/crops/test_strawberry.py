from collections import Counter

import cv2
import numpy as np
import pytest

from benchmarks.strawberry import counted, pan
from greenhouse_inspector.cli.crop_models import read_sets, scores
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.pictures import read_picture
from greenhouse_inspector.crops.strawberry.crop import Strawberry, StrawberrySettings
from greenhouse_inspector.crops.strawberry.skin import red_share
from test.orchards import facing_a_wall

RED, PALE, LEAF = (30, 25, 200), (170, 225, 230), (40, 130, 60)


@pytest.fixture(scope="module")
def strawberry():
    return Strawberry()


@pytest.fixture(scope="module")
def photos(data):
    return read_sets(Strawberry, [data / "strawberry-ripeness"])[0][1].held_out


@pytest.fixture(scope="module")
def clear_photo(strawberry, photos):
    for one in photos:
        found = strawberry.observe(Capture(color := read_picture(one.picture)))
        if len(found) == len(one.shapes) > 2 and all(
            o.flags == ("no_depth",) and o.score > 0.6 for o in found
        ):
            return color
    pytest.fail("no photo has all of its berries found")


@pytest.mark.parametrize("reddening", [True, False])
def test_red_share_of_a_berry_that_is_half_turned(reddening):
    blend = np.clip((np.arange(80) - 20) / 40, 0, 1)[:, None, None]
    berry = np.uint8(np.broadcast_to(blend * RED + (1 - blend) * np.array(PALE), (80, 80, 3)))
    assert 0.4 < red_share(berry, reddening) < 0.72


@pytest.mark.parametrize("cover", [LEAF, PALE])
def test_a_leaf_or_a_pale_calyx_is_not_skin(cover):
    berry = np.full((80, 80, 3), RED, np.uint8)
    berry[:35] = cover
    assert red_share(berry, reddening=True) > 0.95
    berry[:] = cover
    assert red_share(berry, reddening=True) is None
    assert red_share(berry, reddening=False) == 0


def test_half_ripe_comes_from_the_stated_shares(photos):
    colors = [read_picture(one.picture) for one in photos[:25]]

    def stages(shares):
        crop = Strawberry(StrawberrySettings(half_ripe=shares))
        return Counter(one.label for color in colors for one in crop.observe(Capture(color)))

    narrow, wide = stages((0.5, 0.5)), stages((0.01, 1))
    assert narrow.total() == wide.total()
    assert narrow["half_ripe"] < wide["half_ripe"]


def test_depth_gives_size_and_position(strawberry, clear_photo):
    for one in strawberry.observe(facing_a_wall(clear_photo, distance=0.2)):
        sides = sorted(np.subtract(one.box[2:], one.box[:2]) * one.position[1] / 500)
        assert [one.traits[name].value for name in ("diameter", "length")] == pytest.approx(sides)
        assert (one.frame, one.position[1]) == ("map", pytest.approx(0.2 + sides[0] / 2, abs=0.005))


def test_grow_lights_withhold_the_red_share(strawberry, clear_photo):
    found = strawberry.observe(Capture(cv2.transform(clear_photo, np.diag([1.3, 0.45, 1.3]))))
    assert found
    assert all("coloured_light" in one.flags and not one.traits for one in found)


def test_a_pan_counts_each_berry_once(strawberry, clear_photo):
    found = counted(strawberry, pan([clear_photo] * 2, seed=0))
    assert len({one.track for one in found}) == len(found)
    assert len(found) == pytest.approx(2 * len(strawberry.observe(Capture(clear_photo))), abs=1)


def test_real_photos_score_as_the_card_says(strawberry, data):
    [(recipe, labelled)] = read_sets(Strawberry, [data / "strawberry-ripeness"])
    stated = strawberry._detector.card.scores["strawberry-ripeness, all"]["map50"]
    assert scores(Strawberry, {}, recipe, labelled, None)[-1]["map50"] == pytest.approx(
        stated, abs=0.01
    )
