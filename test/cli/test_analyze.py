import csv

import cv2
import numpy as np
import pytest

from greenhouse_inspector.core.capture_files import write_capture
from greenhouse_inspector.records.store import Store
from test.running import greenhouse, records
from test.scenes import dome_on_tray, plain_capture, write_pcd

FIELDS = (
    "source capture index time robot patrol crop label score slot track box mask "
    "mask_id position frame traits flags models"
)


@pytest.fixture
def inputs(tmp_path):
    folder = tmp_path / "in"
    write_capture(plain_capture(), folder / "capture")
    for name, picture in (
        ("monday", plain_capture().color),
        ("tuesday", plain_capture().color[:, ::-1]),
    ):
        (folder / name).mkdir()
        cv2.imwrite(str(folder / name / "[bold]bench.png"), picture)
    write_pcd(dome_on_tray(), folder / "plant.pcd")
    return folder


def test_records_follow_the_contract_and_masks_hold_their_ids(inputs, tmp_path):
    found = records(greenhouse("analyze", inputs, "--json", "--masks", tmp_path / "masks"))
    assert len(found) == 10
    assert all(list(record) == FIELDS.split() for record in found)
    assert len({record["mask"] for record in found if record["box"]}) == 3
    for record in (record for record in found if record["box"]):
        mask = cv2.imread(record["mask"], cv2.IMREAD_UNCHANGED)
        x, y, width, height = cv2.boundingRect(np.uint8(mask == record["mask_id"]))
        assert (mask.dtype, [x, y, x + width, y + height]) == (np.uint16, record["box"])
    photo = next(record for record in found if record["source"].endswith(".png"))
    assert (photo["position"], photo["time"], "height" in photo["traits"]) == (None, None, False)


def test_each_bad_input_gets_one_line_and_the_rest_are_done(inputs):
    (inputs / "cut.jpg").write_bytes(
        cv2.imencode(".jpg", plain_capture().color)[1].tobytes()[:30_000]
    )
    for name in ("junk.pcd", "junk.ply", "junk.mp4", "junk.mcap", "junk.png"):
        (inputs / name).write_text("junk")
    result = greenhouse("analyze", inputs, inputs / "absent", "--json")
    assert len(records(result, status=1)) == 10
    named = [line.partition(": ")[0].rpartition("/")[2] for line in result.stderr.splitlines()[:-1]]
    assert named == [
        "cut.jpg",
        "junk.mcap",
        "junk.mp4",
        "junk.pcd",
        "junk.ply",
        "junk.png",
        "absent",
    ]


def test_analysing_twice_stores_once_even_when_the_output_is_inside_the_input(inputs):
    for _ in range(2):
        result = greenhouse("analyze", inputs, "--out", inputs / "out")
        assert "[bold]bench.png" in result.stdout
    assert len(list(Store(inputs / "out/results.sqlite").observations(revisions=True))) == 10
    assert len(list((inputs / "out/overlays").glob("*.jpg"))) == 3
    assert greenhouse("export", inputs / "all.csv", "--data", inputs / "out").returncode == 0
    assert len(list(csv.DictReader((inputs / "all.csv").read_text("utf-8-sig").splitlines()))) == 10


def test_the_paper_preset_is_kept_as_its_own_revision(tmp_path):
    write_capture(plain_capture(), tmp_path / "capture")
    ours, theirs = (
        records(greenhouse("analyze", tmp_path / "capture", "--json", "--preset", p))[0]
        for p in ("default", "paper")
    )
    assert theirs["traits"]["point_count"]["value"] > 10 * ours["traits"]["point_count"]["value"]
    assert theirs["models"] != ours["models"]


@pytest.mark.parametrize(
    "call", [["analyze"], ["analyze", ".", "--crop", "kale"], ["demo", "--seed", "-1"], ["fly"]]
)
def test_a_wrong_call_exits_2(call):
    assert records(greenhouse(*call), status=2) == []
