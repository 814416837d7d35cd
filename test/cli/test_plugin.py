"""A crop from another package, with no change to this one."""

import csv
import os

import cv2
import pytest

from test.orchards import flower_bed, write_pan
from test.running import greenhouse, records


@pytest.fixture
def installed(flowers_package):
    return {"env": os.environ | flowers_package}


def test_analyze_counts_films_stores_and_exports_it(installed, tmp_path):
    video = write_pan(flower_bed(9), tmp_path / "bed.mp4")
    arguments = "analyze", video, "--crop", "flowers", "--out", tmp_path / "out", "--json"
    assert [one["track"] for one in records(greenhouse(*arguments, **installed))] == list(
        range(1, 10)
    )
    assert len(records(greenhouse(*arguments, **installed))) == 9
    [film] = (tmp_path / "out/overlays").glob("*.mp4")
    assert cv2.VideoCapture(str(film)).get(cv2.CAP_PROP_FRAME_COUNT) == 106

    # A machine that does not have the package can still read what it stored.
    [row] = records(greenhouse("counts", "--data", tmp_path / "out", "--json"))
    assert (row["crop"], row["row"], row["count"]) == ("flowers", "bed.mp4", 9)
    assert greenhouse("export", tmp_path / "all.csv", "--data", tmp_path / "out").returncode == 0
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
        assert [float(one["cover"]) for one in csv.DictReader(file)] == pytest.approx(
            [0.0057] * 9, rel=0.2
        )
    assert greenhouse("report", tmp_path / "r.html", "--data", tmp_path / "out").returncode == 0
    assert "Flowers" in (tmp_path / "r.html").read_text()


def test_unknown_crops_and_settings_are_refused_with_the_nearest_name(tmp_path):
    result = greenhouse("analyze", tmp_path, "--crop", "strawbery")
    assert (result.returncode, "did you mean 'strawberry'" in result.stderr) == (2, True)
    (tmp_path / "p.yaml").write_text("/**: {ros__parameters: {canopy: {liters_per_m3: [1, 1, 1]}}}")
    result = greenhouse("analyze", tmp_path, "--crop", "canopy", "--params", tmp_path / "p.yaml")
    assert "did you mean 'litres_per_m3'" in result.stderr
