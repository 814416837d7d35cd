import cv2
import numpy as np
import pytest
import trimesh
from PIL import Image
from pypcd4 import Encoding
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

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


@pytest.mark.parametrize("storage", [StoragePlugin.SQLITE3, StoragePlugin.MCAP])
def test_a_bag_pairs_colour_with_the_depth_of_its_moment(tmp_path, storage):
    store = get_typestore(Stores.ROS2_JAZZY)

    def make(kind, *fields):
        return store.types[kind.replace("/", "/msg/")](*fields)

    def messages(second):
        header = make("std_msgs/Header", make("builtin_interfaces/Time", second, 0), "optical")
        depth = np.full((48, 64), 1000 * second, np.uint16).view(np.uint8).ravel()
        k, roi = (
            np.array([60.0, 0, 32, 0, 60, 24, 0, 0, 1]),
            make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False),
        )
        yield (
            "color/camera_info",
            make(
                "sensor_msgs/CameraInfo",
                header,
                48,
                64,
                "",
                np.zeros(0),
                k,
                k,
                np.zeros(12),
                0,
                0,
                roi,
            ),
        )
        yield (
            "color/image_raw/compressed",
            make(
                "sensor_msgs/CompressedImage", header, "png", cv2.imencode(".png", COLOR)[1].ravel()
            ),
        )
        if second != 2:
            yield (
                "depth/image_raw",
                make("sensor_msgs/Image", header, 48, 64, "16UC1", 0, 128, depth),
            )

    with Writer(tmp_path / "bag", version=9, storage_plugin=storage) as bag:
        topics = {
            name: bag.add_connection(f"/camera/{name}", m.__msgtype__, typestore=store)
            for name, m in messages(1)
        }
        for second in (1, 2, 3):
            for order, (name, message) in enumerate(messages(second)):
                bag.write(
                    topics[name],
                    second * 10**9 + order,
                    store.serialize_cdr(message, message.__msgtype__),
                )
    [path] = find_inputs([tmp_path])
    frames = list(read_frames(path))
    assert [(f.info.time.second, f.depth[0, 0], f.camera.fx) for f in frames] == [
        (1, 1, 60),
        (3, 3, 60),
    ]
    np.testing.assert_array_equal(frames[0].color, COLOR)
