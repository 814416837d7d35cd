"""Identity and alerts on rendered pictures, through the real pipeline."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.lettuce import scene
from benchmarks.survey import season
from greenhouse_inspector.core.capture import Placement
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.core.site import Bench, Site
from greenhouse_inspector.records.reading import Standing
from greenhouse_inspector.records.store import Store
from test.sightings import START


@pytest.fixture(scope="module")
def bench_view():
    capture = scene(4, 6, 0.18, 0.2, elevation=65)
    return replace(capture, info=capture.info.model_copy(update={"time": START}))


def test_plants_keep_their_ids_over_patrols_with_growth_gaps_and_localisation_error():
    site = Site(benches=[Bench(name="A", centre=(2, 0.85), length=1.6, height=1, rows=4)])
    right, missing, *_ = season(site, seed=3, patrols=3)
    assert right["ours"] == 100
    assert missing["ours"] == 1


@pytest.mark.parametrize("error", [(0.07, 0, 2), (-0.05, 0.05, -2), (0, -0.07, 1)])
def test_a_picture_is_put_back_on_the_benchs_grid(lettuce, bench_view, error):
    pose = Placement.of(FloorPose.in_degrees(error).matrix() @ bench_view.info.pose.matrix())
    lost = replace(bench_view, info=bench_view.info.model_copy(update={"pose": pose}))
    true, found = ({one.box: one for one in lettuce.observe(c)} for c in (bench_view, lost))
    assert len(true) == 24
    for box, one in true.items():
        assert (found[box].slot, found[box].position) == (
            one.slot,
            pytest.approx(one.position, abs=0.006),
        )


@pytest.mark.parametrize(
    "light", [(1.5, 1.7, 1.8), (1.8, 2, 2.1), (2.2, 2.4, 2.5), (0.3, 0.3, 0.3), (1.1, 0.45, 1.3)]
)
@pytest.mark.parametrize("where", [np.s_[:, :], np.s_[280:520, 520:760]], ids=["all", "patch"])
def test_sun_shade_and_grow_lights_raise_no_paling_alert(
    lettuce, bench_view, tmp_path, light, where
):
    color = bench_view.color.copy()
    color[where] = np.clip(color[where] * np.array(light), 0, 255)
    store = Store(tmp_path / "results.sqlite")
    store.add(lettuce.observe(replace(bench_view, color=color)))
    assert not Standing(store).alerts["paling"].any()
