import sys
from dataclasses import replace

import numpy as np
import pytest

from greenhouse_inspector.core.capture import Capture, CaptureInfo
from greenhouse_inspector.core.runs import Runs
from greenhouse_inspector.vision import placing
from test.orchards import facing_a_wall, flower_bed, records_of
from test.running import ROOT

sys.path.append(str(ROOT / "examples/flowers"))
from flowers import Flowers


def frames(bed, lefts, recording="pan"):
    return [
        Capture(bed[:, left : left + 320].copy(), info=CaptureInfo(id=str(n), recording=recording))
        for n, left in enumerate(lefts)
    ]


@pytest.mark.parametrize("speed", [4, 20, 45])
def test_each_is_counted_once_even_if_it_moves_further_than_its_own_width(speed):
    found = records_of(Flowers(), frames(flower_bed(12), range(0, 1680, speed)))
    assert sorted(one.track for one in found) == list(range(1, 13))
    assert len({(one.capture, one.index) for one in found}) == 12


def test_panning_back_finds_the_same_ones():
    there = list(range(0, 560, 20))
    bed = flower_bed(12)
    assert len(records_of(Flowers(), frames(bed, there + there[::-1]))) == len(
        records_of(Flowers(), frames(bed, there))
    )


def test_gaps_are_bridged_flickers_dropped_and_labels_settled_by_vote():
    crop, found = Flowers(), []
    runs = Runs(crop)
    for number, frame in enumerate(frames(flower_bed(1, 800), range(0, 160, 5))):
        [flower] = crop.observe(frame)
        seen = (
            []
            if 10 < number < 18
            else [replace(flower, label="bud" if number % 4 == 0 else "open")]
        )
        seen += [replace(flower, index=9, box=(5, 200, 25, 220))] * (number in (3, 4))
        found += runs.add(frame, seen).settled
    [one] = found + runs.finish()
    assert (one.label, one.traits["sightings"].value) == ("open", 25)


def test_two_recordings_share_no_track_and_photos_have_none():
    bed, crop = flower_bed(1, 800), Flowers()
    assert len(records_of(crop, frames(bed, [0] * 4, "one") + frames(bed, [0] * 4, "other"))) == 2
    assert [one.track for one in records_of(crop, frames(bed, [0, 0], None))] == [None, None]


def test_captures_far_apart_are_matched_by_place_despite_localisation_error():
    class Placed(Flowers):
        def observe(self, frame):
            found = super().observe(frame)
            return [
                replace(o, **placing.placed(frame, placing.point_behind(frame, o.box)))
                for o in found
            ]

    bed, rng = flower_bed(20), np.random.default_rng(0)
    captures = [
        facing_a_wall(bed[:, left : left + 600].copy(), left / 1000 + rng.uniform(-0.025, 0.025))
        for left in range(0, 1401, 350)
    ]
    assert sum(len(Placed().observe(one)) for one in captures) > 28
    assert len(records_of(Placed(), captures)) == 20


def test_a_camera_that_stands_still_gives_each_record_once_without_ending():
    crop, color = Flowers(), flower_bed(2, 600)
    runs, settled = Runs(crop), []
    for second in range(1, 20):
        frame = Capture(color, info=CaptureInfo(id=str(second), recording="live", time=second))
        settled.append(len(runs.add(frame, crop.observe(frame)).settled))
    assert (settled.index(2), sum(settled), runs.finish()) == (6, 2, [])
