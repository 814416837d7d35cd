import shutil

import cv2
import numpy as np
import pytest

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.vision import session
from greenhouse_inspector.vision.yolo import STRIDES, Segmenter, decode, letterbox

MODEL = resource("models/lettuce-seg")


def outputs_for(tensor, copies=1):
    """What a perfect network would answer for the one white shape in its input."""
    white = tensor[0, :, :, 0] > 200
    cover = cv2.resize(
        np.where(tensor[0, :, :, 1] > 0, 0, tensor[0, :, :, 0]) / np.float32(255),
        None,
        fx=0.25,
        fy=0.25,
        interpolation=cv2.INTER_AREA,
    )
    x, y, width, height = cv2.boundingRect(np.uint8(white))
    heads = []
    for stride in STRIDES:
        cells = np.array(white.shape) // stride
        sides, logits = (
            np.full((*cells, 4, 16), -30, np.float32),
            np.full((*cells, 1), -9, np.float32),
        )
        for shift in range(copies * (stride == 16)):
            column, row = (x + width // 2) // stride + shift, (y + height // 2) // stride
            reach = np.abs(
                np.array([x, y, x + width, y + height]) / stride
                - np.tile([column + 0.5, row + 0.5], 2)
            )
            sides[row, column] = np.log(
                np.maximum(1 - np.abs(np.arange(16) - reach[:, None]), 1e-9)
            )
            logits[row, column] = 3 - shift
        heads += [sides.reshape(*cells, 64), logits, np.ones((*cells, 1), np.float32)]
    return [*heads, (cover - 0.5)[..., None]]


@pytest.mark.parametrize("size", [(1280, 720), (848, 480), (641, 479), (479, 641), (5472, 3648)])
def test_a_known_disc_comes_back_within_a_pixel(size):
    centre, radius = (round(0.7 * size[0]), round(0.6 * size[1])), min(size) // 8
    picture = cv2.circle(np.zeros((*size[::-1], 3), np.uint8), centre, radius, (255, 0, 0), -1)
    tensor, scale = letterbox(picture)
    [disc] = decode(outputs_for(tensor, copies=2), ["disc"], scale, picture.shape, 0.5)
    rows, columns = np.nonzero(disc.mask)
    assert (columns.mean() + disc.box[0], rows.mean() + disc.box[1]) == pytest.approx(centre, abs=1)
    assert len(rows) == pytest.approx(np.pi * radius**2, rel=0.03)
    assert disc.score == pytest.approx(1 / (1 + np.exp(-3)))


@pytest.mark.parametrize("shape", [(1, 1), (3, 4000), (480, 640)])
def test_blank_pictures_of_any_shape_hold_nothing(lettuce, shape):
    assert lettuce.outlines(np.full((*shape, 3), 200, np.uint8)) == []


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_the_provider_really_in_use_is_reported(monkeypatch):
    real = session.onnxruntime.get_available_providers()
    if "CUDAExecutionProvider" in real:
        pytest.skip("this machine has a GPU")
    monkeypatch.setattr(
        session.onnxruntime, "get_available_providers", lambda: ["TensorrtExecutionProvider", *real]
    )
    assert Segmenter(MODEL, "lettuce").session.provider == "CPU"


def test_a_damaged_or_foreign_model_is_refused(tmp_path):
    folder = shutil.copytree(MODEL, tmp_path / "model")
    with pytest.raises(InputError, match="for lettuce, not apple"):
        Segmenter(folder, "apple")
    for weights in folder.glob("*.onnx"):
        weights.write_bytes(weights.read_bytes()[:-9])
    with pytest.raises(InputError, match="onnx: damaged"):
        Segmenter(folder, "lettuce")
