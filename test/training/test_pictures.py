import cv2
import numpy as np
import pytest

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.observation import Instance
from greenhouse_inspector.training import examples
from greenhouse_inspector.training.lettuce_scores import LETTUCE, average_precision
from greenhouse_inspector.training.samples import Sampler
from greenhouse_inspector.training.sets.reading import read_set
from test.running import greenhouse

SQUARE = "0 0.2 0.2 0.7 0.2 0.7 0.7 0.2 0.7\n"


@pytest.fixture
def squares(tmp_path):
    picture = cv2.rectangle(
        np.full((200, 200, 3), 230, np.uint8), (40, 40), (140, 140), (30, 140, 70), -1
    )
    for split in ("train", "val"):
        for kind in ("images", "labels"):
            (tmp_path / "set" / kind / split).mkdir(parents=True)
        cv2.imwrite(str(tmp_path / "set/images" / split / "a.png"), picture)
        (tmp_path / "set/labels" / split / "a.txt").write_text(SQUARE)
    return tmp_path / "set"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("0 40 40 100 100", "shares of the picture"),
        ("3 .5 .5 .1 .1", "class '3'"),
        ("0 .5 .5", "expected a box"),
    ],
)
def test_a_bad_label_is_refused_with_file_and_line(squares, line, message):
    (squares / "labels/train/a.txt").write_text(SQUARE + line)
    with pytest.raises(InputError, match=f"a.txt, line 2: .*{message}"):
        read_set(squares, LETTUCE)


@pytest.mark.parametrize(("shift", "expected"), [(0, 1), (60, 0)])
def test_average_precision_of_a_known_answer(squares, shift, expected):
    found = Instance(
        "lettuce",
        0.9,
        (40 + shift, 40, 141 + shift if not shift else 200, 141),
        np.ones((101, 100 + (not shift)), bool),
    )
    assert (
        average_precision(read_set(squares, LETTUCE).held_out, lambda _: [found])["map50"]
        == expected
    )


def test_samples_keep_their_labels_on_their_plants(squares, tmp_path):
    photos = examples.photographed(tmp_path / "photos", read_set(squares, LETTUCE).train)
    sampler, rng = (
        Sampler(examples.rendered(tmp_path / "renders", 2), photos, []),
        np.random.default_rng(0),
    )
    assert {sampler.draw(128, rng, close=i % 2).owners.shape for i in range(30)} == {(128, 128)}
    for _ in range(20):
        color, owners = sampler._photo(photos[0].load(), 128, rng)
        coloured = np.ptp(color, axis=2) > 12
        assert (coloured & (owners > 0)).sum() > 0.85 * (coloured | (owners > 0)).sum()


def test_training_resumes_and_exports_a_model_that_analyze_runs(squares, tmp_path):
    pytest.importorskip("ultralytics", reason="needs the train extra")
    for steps in (2, 3):
        trained = greenhouse(
            "train", "lettuce", squares, "--steps", steps, "--scenes", 2, cwd=tmp_path
        )
        assert trained.returncode == 0, trained.stderr
        assert f"step {steps}:" in trained.stderr
    assert (
        greenhouse("analyze", squares / "images", "--model", tmp_path / "runs/model").returncode
        == 0
    )
