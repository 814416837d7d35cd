import cv2
import numpy as np
import pytest
import trimesh
from PIL import Image
from pypcd4 import Encoding

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.inputs import find_inputs, read_frames
from greenhouse_inspector.core.workspace import output_folder
from test.scenes import dome_on_tray, write_pcd

CLOUD = dome_on_tray(count=300)
COLOR = np.random.default_rng(0).integers(0, 256, (48, 64, 3), dtype=np.uint8)


@pytest.mark.parametrize(
    "form", [Encoding.ASCII, Encoding.BINARY, Encoding.BINARY_COMPRESSED, "ascii", "binary"]
)
def test_every_form_of_a_cloud_reads_alike(tmp_path, form):
    if isinstance(form, Encoding):
        path = write_pcd(CLOUD, tmp_path / "a.PCD", encoding=form)
    else:
        trimesh.PointCloud(CLOUD.points, CLOUD.colors[:, ::-1]).export(
            path := tmp_path / "a.ply", encoding=form
        )
    if form is Encoding.ASCII:  # as PCL writes it: the colour's bits as a whole number
        header = path.read_text().partition("DATA ascii")[0].replace("TYPE F F F F", "TYPE F F F U")
        packed = CLOUD.colors.astype(int) @ (1, 256, 65536)
        path.write_text(
            header
            + "DATA ascii\n"
            + "".join(
                f"{x} {y} {z} {c}\n" for (x, y, z), c in zip(CLOUD.points, packed, strict=True)
            )
        )
    [cloud] = read_frames(path)
    np.testing.assert_allclose(cloud.points, CLOUD.points, atol=1e-6)
    np.testing.assert_array_equal(cloud.colors, CLOUD.colors)


def test_a_cut_off_cloud_is_refused(tmp_path):
    path = write_pcd(CLOUD, tmp_path / "a.pcd")
    path.write_bytes(path.read_bytes()[:-1600])
    with pytest.raises(InputError, match=r"a\.pcd"):
        list(read_frames(path))


def test_a_photo_is_turned_by_its_exif(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(COLOR).save(tmp_path / "салат 1.jpg", exif=exif)
    assert next(read_frames(tmp_path / "салат 1.jpg")).color.shape == (64, 48, 3)


def test_a_picture_past_the_limit_is_refused(tmp_path):
    Image.new("1", (9000, 8000)).save(tmp_path / "vast.png")
    with pytest.raises(InputError, match="limit of 64 megapixels"):
        list(read_frames(tmp_path / "vast.png"))


def test_folders_give_captures_whole_and_skip_our_own_pictures(tmp_path):
    output_folder(tmp_path / "overlays")
    for name in ("c/color.png", "c/depth.png", "p/a.JPG", "p/a.txt", "p/._a.JPG", "overlays/x.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "p" / "loop").symlink_to(tmp_path)
    assert find_inputs([tmp_path]) == [tmp_path / "c", tmp_path / "p/a.JPG"]


def test_a_video_gives_each_frame(tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "a.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 5, (64, 48))
    for shade in (0, 100, 200):
        video.write(np.full_like(COLOR, shade))
    video.release()
    assert [frame.color.mean() for frame in read_frames(tmp_path / "a.avi")] == pytest.approx(
        [0, 100, 200], abs=3
    )
