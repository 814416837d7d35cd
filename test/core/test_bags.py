import cv2
import numpy as np
import pytest
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from greenhouse_inspector.core.depth import to_metres, to_millimetres
from greenhouse_inspector.core.inputs import find_inputs, read_frames
from test.running import greenhouse, records
from test.scenes import MIDDLE, plain_bed, plain_capture

TYPES = get_typestore(Stores.ROS2_JAZZY)


def make(kind, *fields):
    return TYPES.types[kind.replace("/", "/msg/")](*fields)


def header(second, frame="optical"):
    return make("std_msgs/Header", make("builtin_interfaces/Time", second, 0), frame)


def image(second, pixels, encoding, compressed):
    if not compressed:
        data = pixels.view(np.uint8).ravel()
        return make(
            "sensor_msgs/Image",
            header(second),
            *pixels.shape[:2],
            encoding,
            0,
            pixels[0].nbytes,
            data,
        )
    is_depth, png = encoding == "16UC1", cv2.imencode(".png", pixels)[1].ravel()
    form = "16UC1; compressedDepth png" if is_depth else "rgb8; png compressed bgr8"
    return make(
        "sensor_msgs/CompressedImage", header(second), form, np.pad(png, (12 * is_depth, 0))
    )


def messages(second, compressed):
    """The depth of the second moment is lost."""
    capture = plain_capture()
    camera, pose, k = capture.camera, capture.info.pose, capture.camera.matrix.ravel()
    shift, turn = (
        make("geometry_msgs/Vector3", *pose.position),
        make("geometry_msgs/Quaternion", *pose.orientation),
    )
    link = make(
        "geometry_msgs/TransformStamped",
        header(second, "map"),
        "optical",
        make("geometry_msgs/Transform", shift, turn),
    )
    yield "/tf", make("tf2_msgs/TFMessage", [link])
    roi = make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    lens = camera.height, camera.width, "", np.zeros(0), k, k, np.zeros(12), 0, 0, roi
    yield "/camera/color/camera_info", make("sensor_msgs/CameraInfo", header(second), *lens)
    yield (
        "/camera/color/image_raw" + "/compressed" * compressed,
        image(second, capture.color, "bgr8", compressed),
    )
    if second != 2:
        depth = image(second, to_millimetres(capture.depth), "16UC1", compressed)
        yield "/camera/depth/image_raw" + "/compressedDepth" * compressed, depth


def write_bag(path, storage, compressed, zstd=None):
    writer = Writer(path, version=9, storage_plugin=storage)
    if zstd:
        writer.set_compression(zstd, CompressionFormat.ZSTD)
    with writer as bag:
        topics = {
            name: bag.add_connection(name, m.__msgtype__, typestore=TYPES)
            for name, m in messages(1, compressed)
        }
        for second in (1, 2, 3):
            for order, (name, message) in enumerate(messages(second, compressed)):
                bag.write(
                    topics[name],
                    second * 10**9 + order,
                    TYPES.serialize_cdr(message, message.__msgtype__),
                )
    return path


@pytest.mark.parametrize("storage", [StoragePlugin.SQLITE3, StoragePlugin.MCAP])
@pytest.mark.parametrize("form", ["raw", "compressed images", "zstd", "no metadata"])
def test_a_bag_pairs_colour_with_the_depth_of_its_moment(tmp_path, storage, form):
    zstd = CompressionMode.FILE if form == "zstd" else None
    bag = write_bag(tmp_path / "my bag", storage, form == "compressed images", zstd)
    if form == "no metadata":  # as when the recorder was killed
        (bag / "metadata.yaml").unlink()
    frames, capture = list(read_frames(*find_inputs([tmp_path]))), plain_capture()
    assert [(one.info.time.second, one.camera) for one in frames] == [
        (1, capture.camera),
        (3, capture.camera),
    ]
    np.testing.assert_array_equal(frames[0].color, capture.color)
    np.testing.assert_array_equal(frames[0].depth, to_metres(to_millimetres(capture.depth)))


def test_a_bags_transforms_put_its_plants_on_the_map(tmp_path):
    found = records(
        greenhouse("analyze", write_bag(tmp_path / "bag", StoragePlugin.MCAP, True), "--json")
    )
    true = plain_bed().plants[MIDDLE]
    plant = min(found, key=lambda one: np.linalg.norm(one["position"] - true.middle))
    assert (plant["frame"], plant["position"]) == ("map", pytest.approx(true.middle, abs=0.015))
    assert plant["traits"]["height"]["value"] == pytest.approx(true.height, abs=0.007)
