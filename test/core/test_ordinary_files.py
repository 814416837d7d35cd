"""Pictures, clouds, bags and YAML as people and their programs save them."""

import struct

import cv2
import numpy as np
import pytest
from PIL import Image

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.inputs import find_inputs, read_frames
from greenhouse_inspector.core.settings import read_yaml, write_yaml
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.robot.route import Route
from test.scenes import dome_on_tray, plain_capture, values

COLOR = np.random.default_rng(0).integers(0, 256, (48, 64, 3), dtype=np.uint8)
CLOUD = dome_on_tray(count=300)
PACKED = CLOUD.colors.astype(int) @ (1, 256, 65536)


def turned(path):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(COLOR[..., ::-1])).save(path, exif=exif, lossless=True)


PICTURES = {
    "with alpha.png": lambda path: Image.fromarray(COLOR[..., ::-1]).convert("RGBA").save(path),
    "16-bit.PNG": lambda path: cv2.imwrite(str(path), COLOR * np.uint16(257)),
    "16-bit.tif": lambda path: cv2.imwrite(str(path), COLOR * np.uint16(257)),
    "生菜 1.png": turned,
    "خس.webp": turned,
    "really a png.jpg": lambda path: Image.fromarray(COLOR[..., ::-1]).save(path, "PNG"),
}


@pytest.mark.parametrize("name", PICTURES)
def test_a_picture_reads_as_the_clean_one(tmp_path, name):
    PICTURES[name](tmp_path / name)
    [frame] = read_frames(*find_inputs([tmp_path]))
    np.testing.assert_array_equal(frame.color, COLOR)


def test_a_grey_photo_gives_outlines_and_no_colour_indices(lettuce, tmp_path):
    Image.fromarray(plain_capture().color[..., ::-1]).convert("L").save(tmp_path / "grey.png")
    found = lettuce.observe(*read_frames(tmp_path / "grey.png"))
    assert found
    assert all("no_colour" in one.flags and not values(one) for one in found)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".bmp", ".webp", ".avi", ".mkv"])
def test_a_file_that_is_cut_off_is_named(tmp_path, suffix):
    if (path := tmp_path / f"a{suffix}").suffix in (".avi", ".mkv"):
        video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 5, (64, 48))
        for _ in range(40):
            video.write(COLOR)
        video.release()
    else:
        Image.fromarray(COLOR).save(path)
    assert list(read_frames(path))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=f"a{suffix}: .*cut off"):
        list(read_frames(path))


def test_a_phones_photos_are_not_passed_over_in_silence(tmp_path):
    Image.fromarray(COLOR).save(tmp_path / "a.jpg")
    (tmp_path / "b.HEIC").touch()
    with pytest.raises(InputError, match="export them as JPEG"):
        list(read_frames(find_inputs([tmp_path])[1]))


def pcd(fields, sizes, types, rows, count=300, form="ascii"):
    ones = " ".join("1" for _ in fields.split())
    return (
        f"VERSION 0.7\nFIELDS x y z {fields}\nSIZE 4 4 4 {sizes}\nTYPE F F F {types}\n"
        f"COUNT 1 1 1 {ones}\nWIDTH {count}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\n"
        f"POINTS {count}\nDATA {form}\n{rows}"
    )


def ply(kind, rows, count=300):
    properties = [
        *(f"float {n}" for n in "xyz"),
        *(f"{kind} {n}" for n in ("blue", "green", "red")),
    ]
    listed = "".join(f"property {one}\n" for one in properties)
    return f"ply\nformat ascii 1.0\nelement vertex {count}\n{listed}end_header\n{rows}"


def rows(colors, scale=1):
    pairs = zip((CLOUD.points * scale).tolist(), colors.reshape(300, -1).tolist(), strict=True)
    return "".join(" ".join(map(str, point + color)) + "\n" for point, color in pairs)


CLOUDS = {
    "windows.pcd": "\ufeff" + pcd("rgb", "4", "U", rows(PACKED)).replace("\n", "\r\n"),
    "spaces.pcd": pcd("rgb", "4", "U", rows(PACKED).replace("\n", " \n")),
    "whole-floats.pcd": pcd("rgb", "4", "F", rows(PACKED)),
    "channels.pcd": pcd("b g r", "1 1 1", "U U U", rows(CLOUD.colors)),
    "millimetres.ply": ply("uchar", rows(CLOUD.colors, 1000)),
    "floats-to-1.ply": ply("float", rows(CLOUD.colors / 255)),
    "floats-to-255.ply": ply("float", rows(CLOUD.colors)),
    "16-bit.ply": ply("ushort", rows(CLOUD.colors * np.uint16(257))),
}


@pytest.mark.parametrize("name", CLOUDS)
def test_a_cloud_reads_as_the_clean_one(tmp_path, name):
    (tmp_path / name).write_bytes(CLOUDS[name].encode())
    [cloud] = read_frames(tmp_path / name)
    np.testing.assert_allclose(cloud.points, CLOUD.points, atol=1e-6)
    np.testing.assert_array_equal(cloud.colors, CLOUD.colors)


REFUSED = {
    "short.ply": (ply("uchar", rows(CLOUD.colors), 301).encode(), "300 of 301 points"),
    "vast.ply": (ply("uchar", "", 10**9).encode(), "limit of 20 million points"),
    "vast.pcd": (
        pcd("rgb", "4", "U", "", 10**8, "binary_compressed").encode()
        + struct.pack("II", 0, 16 * 10**8),
        "limit of 20 million points",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_cloud_that_is_short_or_past_the_limit_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes(REFUSED[name][0])
    with pytest.raises(InputError, match=REFUSED[name][1]):
        list(read_frames(tmp_path / name))


@pytest.mark.parametrize(("name", "limit"), [("a.png", 600), ("a.pcd", 200), ("site.yaml", 20)])
def test_a_file_past_its_limit_is_refused_unread(tmp_path, name, limit):
    with (tmp_path / name).open("wb") as file:
        file.truncate(10**11)
    with pytest.raises(InputError, match=f"limit of {limit} MB"):
        read_site(tmp_path / name) if name == "site.yaml" else list(read_frames(tmp_path / name))


def test_numbers_and_names_in_a_route_mean_what_was_typed(tmp_path):
    names = ["010", "1.10", "no", "1:30"]
    stops = "".join(f"- {{name: {name}, at: [1, 2, 045]}}\n" for name in names)
    (tmp_path / "route.yaml").write_text(f"stops:\n{stops}")
    route = read_yaml(Route, tmp_path / "route.yaml")
    assert [(stop.name, stop.at[2]) for stop in route.stops] == [(name, 45) for name in names]
    write_yaml(route, tmp_path / "route.yaml")
    assert read_yaml(Route, tmp_path / "route.yaml") == route


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("spacing: 0,2", "decimal point"),
        ("leg_inset: [0,05, 0,05]", "decimal comma"),
        ("planted: 01/12/2026", "written as 2027-01-31"),
        ("Aisle: left", "did you mean 'aisle'"),
        ("\taisle: left", "line 7: .*tab"),
    ],
)
def test_a_site_that_is_typed_otherwise_gets_its_cause(tmp_path, line, words):
    lines = ["- name: A", "centre: [1, 2]", "length: 2", "height: 1", "rows: 2", line]
    (tmp_path / "site.yaml").write_text("benches:\n" + "\n  ".join(lines))
    with pytest.raises(InputError, match=words):
        read_site(tmp_path / "site.yaml")
