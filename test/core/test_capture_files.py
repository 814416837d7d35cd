from dataclasses import replace

import cv2
import numpy as np
import pytest

from greenhouse_inspector.core import capture_files
from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.capture import Capture, CaptureInfo
from greenhouse_inspector.core.capture_files import read_capture, write_capture
from greenhouse_inspector.core.depth import to_metres
from greenhouse_inspector.core.errors import InputError

RNG = np.random.default_rng(0)
MILLIMETRES = RNG.integers(0, 2000, (48, 64), dtype=np.uint16)
CAPTURE = Capture(
    color=RNG.integers(0, 256, (48, 64, 3), dtype=np.uint8),
    depth=to_metres(MILLIMETRES),
    camera=Camera(64, 48, 60, 61, 32, 24, (0.1, -0.2, 0, 0, 0.01, 0.1, 0, 0)),
    thermal=np.full((8, 8), 29500, np.uint16),
    info=CaptureInfo(id="one", time="2027-01-02T10:14:03+01:00", humidity=0.7),
)


@pytest.fixture
def folder(tmp_path):
    write_capture(CAPTURE, tmp_path / "one")
    return tmp_path / "one"


@pytest.mark.parametrize("depth", [CAPTURE.depth, CAPTURE.depth * np.float32(1.0001)])
def test_a_capture_comes_back_exactly(tmp_path, depth):
    write_capture(replace(CAPTURE, depth=depth), tmp_path / "one")
    read = read_capture(tmp_path / "one")
    assert (read.camera, read.info) == (CAPTURE.camera, CAPTURE.info)
    assert read.info.time.hour == 9
    for ours, theirs in (
        (read.color, CAPTURE.color),
        (read.depth, depth),
        (read.thermal, CAPTURE.thermal),
    ):
        np.testing.assert_array_equal(ours, theirs)


def test_a_failed_write_leaves_nothing(tmp_path, monkeypatch):
    def disk_full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(capture_files, "write_camera", disk_full)
    with pytest.raises(InputError, match="one: No space left"):
        write_capture(CAPTURE, tmp_path / "one")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["depth.npy", "depth.tiff"])
def test_float_depth_with_any_kind_of_hole_reads_as_millimetres_do(folder, name):
    metres = CAPTURE.depth.copy()
    metres[0, :3] = np.nan, np.inf, -np.inf
    (folder / "depth.png").unlink()
    (np.save if name.endswith("npy") else cv2.imwrite)(str(folder / name), metres)
    expected = CAPTURE.depth.copy()
    expected[0, :3] = 0
    np.testing.assert_array_equal(read_capture(folder).depth, expected)


def edit(name, old, new):
    return lambda folder: (folder / name).write_text((folder / name).read_text().replace(old, new))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda f: cv2.imwrite(str(f / "depth.png"), MILLIMETRES[::2, ::2]),
            "depth is 32x24 .* depth_registration",
        ),
        (
            lambda f: cv2.imwrite(str(f / "depth.png"), CAPTURE.color),
            "depth.png: .* not a coloured preview",
        ),
        (
            lambda f: (f / "color.png").write_bytes((f / "color.png").read_bytes()[:500]),
            "color.png",
        ),
        (lambda f: (f / "color.png").unlink(), "no color.png"),
        (lambda f: (f / "camera.yaml").unlink(), "camera.yaml"),
        (edit("camera.yaml", "60.0", "0.0"), "camera.yaml: the intrinsics are zero"),
        (edit("camera.yaml", "60.0", ".nan"), "camera.yaml: the intrinsics are zero or not finite"),
        (edit("camera.yaml", "image_width: 64", "image_width: 66"), "intrinsics are for 66x48"),
        (edit("camera.yaml", "32.0", "62.0"), "for another size"),
        (
            edit("capture.json", '"humidity"', '"humidty"'),
            "capture.json: .*did you mean 'humidity'",
        ),
        (edit("capture.json", '"one"', '"../one"'), "capture.json: id"),
    ],
)
def test_damage_is_named(folder, damage, message):
    damage(folder)
    with pytest.raises(InputError, match=message):
        read_capture(folder)


def test_float_millimetres_are_refused():
    with pytest.raises(InputError, match="look like millimetres"):
        to_metres(MILLIMETRES.astype(np.float32))
