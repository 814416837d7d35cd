"""These need the train extra: `make test-training`."""

import cv2
import numpy as np
import pytest

from greenhouse_inspector.core.model_card import read_card
from test.orchards import YELLOW, flower_bed
from test.running import greenhouse, records

pytest.importorskip("torch", reason="needs the train extra")


@pytest.fixture
def beds(tmp_path):
    """Each bed is labelled twice: with boxes in three stages, and with masks in three sizes."""
    for number in range(6):
        bed = np.roll(flower_bed(1, 400), 20 * number, axis=1)
        mask = cv2.inRange(bed, YELLOW, YELLOW) // 255
        for name in ("boxes/images", "boxes/labels", "sizes/images", "sizes/masks"):
            (tmp_path / name).mkdir(parents=True, exist_ok=True)
        for name in ("boxes", "sizes"):
            cv2.imwrite(str(tmp_path / f"{name}/images/{number}.jpg"), bed)
        cv2.imwrite(str(tmp_path / f"sizes/masks/{number}.png"), mask * (1 + number % 3))
        (tmp_path / f"boxes/labels/{number}.txt").write_text(
            f"{number % 3} {0.5 + number / 20} .25 .06 .1"
        )
    (tmp_path / "boxes/data.yaml").write_text("names: [unripe, half-ripe, ripe]")
    (tmp_path / "sizes/classes.txt").write_text("background\nsmall\nmedium\nlarge")
    return tmp_path


def test_training_resumes_writes_its_card_and_runs_anywhere(beds):
    for steps, start in ((2, 0), (3, 2)):
        trained = greenhouse(
            "train", "strawberry", "boxes", "--arch", "yolov8n", "--steps", steps, cwd=beds
        )
        assert f"from step {start}" in trained.stderr, trained.stderr
    card = read_card(beds / "runs/model", "strawberry", "boxes")
    assert card.classes == ("unripe", "half_ripe", "ripe")
    assert (card.command.endswith("--steps 3"), "boxes, all" in card.scores) == (True, True)
    using = "--model", "runs/model", "--json"
    assert (
        records(greenhouse("evaluate", "strawberry", "boxes", *using, cwd=beds))[-1]["labelled"]
        == 2
    )
    assert (beds / "runs/evaluate/boxes-worst-1.png").is_file()
    assert (
        greenhouse("analyze", "boxes/images", "--crop", "strawberry", *using, cwd=beds).returncode
        == 0
    )
    assert (
        "not canopy"
        in greenhouse("analyze", "boxes/images", "--crop", "canopy", *using, cwd=beds).stderr
    )


def test_folds_on_the_papers_size_labels(beds):
    arguments = "--folds", 2, "--arch", "ppliteseg-stdc1", "--steps", 1, "--json"
    rows = records(greenhouse("evaluate", "canopy", "sizes", *arguments, cwd=beds))
    folds = [row for row in rows if row["study"] == "folds" and row["measure"] == "iou"]
    assert [row["class"] for row in folds] == ["small", "medium", "large", "all"]
