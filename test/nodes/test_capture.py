"""The capture node, fed by drivers that this test plays."""

from types import SimpleNamespace

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TransformStamped
from greenhouse_interfaces.action import Capture
from sensor_msgs.msg import CameraInfo, Image, JointState
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray

from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.capture_files import read_capture
from greenhouse_inspector.core.depth import to_metres
from greenhouse_inspector.nodes import feeds
from greenhouse_inspector.nodes.actions import Client
from greenhouse_inspector.nodes.graph import INSPECTION
from greenhouse_inspector.nodes.messages import camera_info_of, header_of, image_of

RNG = np.random.default_rng(0)
COLOR, MILLIMETRES = (
    RNG.integers(0, 256, (48, 64, 3), dtype=np.uint8),
    RNG.integers(500, 1500, (48, 64), dtype=np.uint16),
)
MILLIMETRES[0, :3] = 0
METRES = to_metres(MILLIMETRES)
METRES[0, :2] = np.nan, np.inf
USUAL = {
    "color": (COLOR, "bgr8"),
    "depth": (MILLIMETRES, "16UC1"),
    "padding": 0,
    "frame": "optical",
    "lag": 0,
    "moving": False,
    "tf_lag": 0,
}


def padded(array, encoding, header, padding):
    image = image_of(
        np.pad(array.reshape(len(array), -1), ((0, 0), (0, padding))), encoding, header
    )
    image.width = array.shape[1]
    return image


@pytest.fixture(scope="module")
def capture(start, client, folder):
    graph = start(
        [node for node in INSPECTION if node.name in ("capture", "detector")],
        **{"timeouts.answer": 2},
    )
    drivers = SimpleNamespace(**USUAL)
    kinds = {
        "joint_states": JointState,
        "tf": TFMessage,
        feeds.COLOR_INFO: CameraInfo,
    } | dict.fromkeys((feeds.COLOR, feeds.DEPTH, feeds.DETAIL), Image)
    publishers = client.on_executor(
        lambda: {topic: client.create_publisher(kind, topic, 5) for topic, kind in kinds.items()}
    )

    def publish():
        now = client.seconds()
        header = header_of(now, "optical")
        messages = {
            "joint_states": JointState(
                name=["lift", "shoulder", "elbow", "pan", "tilt"],
                position=[now % 1 * drivers.moving] * 5,
            ),
            "tf": TFMessage(
                transforms=[
                    TransformStamped(
                        header=header_of(now - drivers.tf_lag, "map"), child_frame_id="optical"
                    )
                ]
            ),
            feeds.COLOR_INFO: camera_info_of(Camera(64, 48, 60, 60, 32, 24), header),
            feeds.COLOR: padded(*drivers.color, header, drivers.padding),
            feeds.DEPTH: padded(
                *drivers.depth, header_of(now - drivers.lag, drivers.frame), drivers.padding
            ),
            feeds.DETAIL: image_of(np.full((96, 128, 3), 99, np.uint8), "rgb8", header),
        }
        for topic, message in messages.items():
            publishers[topic].publish(message)

    client.on_executor(lambda: client.every(0.1, publish))
    action = client.on_executor(lambda: Client(client, Capture, "capture"))

    def take(**changes):
        vars(drivers).update(USUAL | changes)
        client.wait(lambda start=client.seconds(): client.seconds() > start + 0.3, "")  # noqa: B008
        succeeded, result = action.call(Capture.Goal(), graph.check, 30)
        return folder / "captures" / result.capture if succeeded else result.error_msg

    return take


@pytest.mark.parametrize(
    "form", [{}, {"color": (COLOR[..., ::-1], "rgb8"), "depth": (METRES, "32FC1"), "padding": 6}]
)
def test_every_encoding_gives_the_same_capture(capture, form):
    folder = capture(**form)
    kept = read_capture(folder)
    np.testing.assert_array_equal(kept.color, COLOR)
    np.testing.assert_array_equal(kept.depth, to_metres(MILLIMETRES))
    assert (kept.thermal, kept.info.humidity) == (None, None)
    assert (folder / "detail.jpg").is_file()


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"frame": "depth_optical"}, "depth_registration:=true"),
        ({"depth": (MILLIMETRES[::2, ::2], "16UC1")}, "align_depth.enable:=true"),
        (
            {"color": (COLOR, "yuv422")},
            "/camera/color/image_raw and /camera/depth/image_raw: encoding 'yuv422'",
        ),
        ({"lag": 30}, "no picture taken after the arm settled came on /camera/depth/image_raw"),
        ({"moving": True}, "after the arm settled"),
        ({"tf_lag": 30}, "no fresh transform from map to optical"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(capture, folder, fault, words):
    before = set(folder.glob("captures/*"))
    assert words in capture(**fault)
    assert set(folder.glob("captures/*")) == before


def test_the_detector_says_on_diagnostics_why_it_finds_nothing(capture, client):
    capture(frame="depth_optical")
    heard = client.collect(DiagnosticArray, "/diagnostics", 10)
    client.collect(Detection2DArray, "detections", 1)
    status = client.wait(lambda: heard[-1] if heard else None, "no diagnostics").status[0]
    assert (status.name, status.level) == ("/detector", status.ERROR)
    assert "depth_registration:=true" in status.message
