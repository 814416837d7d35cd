"""A patrol whose camera, transforms or clock fail, on drivers that this test plays."""

import time
from types import SimpleNamespace

import numpy as np
import pytest
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionServer, CancelResponse
from rclpy.task import Future
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.core.capture_files import read_capture
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.nodes import feeds
from greenhouse_inspector.nodes.graph import INSPECTION
from greenhouse_inspector.nodes.messages import (
    camera_info_of,
    header_of,
    image_of,
    link_of,
    stamp_of,
)
from greenhouse_inspector.nodes.processes import private_domain
from greenhouse_inspector.robot.description import BASE_FRAME
from greenhouse_inspector.robot.orders import Orders
from greenhouse_inspector.robot.route import Route, Stop, View
from test.nodes.robots import robot_in

VIEW = View(lens=(1, 0.3, 1.9), heading_deg=90, tilt_deg=60)
ONE_STOP = Orders(route=Route(stops=[Stop(name="a", at=(1, 0, 0), views=[VIEW])]))
WORKING = {"pictures": True, "frozen": (), "tf": True, "arrives": True}
NODES = [node for node in INSPECTION if node.name in ("patrol", "arm", "capture")]
QUICK = {"hardware.arm": False, "timeouts.answer": 3.0, "patrol.patience": 6.0}


class Drivers(SimpleNamespace):
    def __init__(self, client):
        super().__init__(**WORKING, offset=0.0, cancels=0, goal=None, images={})
        self.rng = np.random.default_rng(0)
        kinds = {
            "tf": TFMessage,
            "/clock": Clock,
            feeds.COLOR_INFO: CameraInfo,
            feeds.COLOR: Image,
            feeds.DEPTH: Image,
        }
        self.topics = {name: client.create_publisher(kind, name, 5) for name, kind in kinds.items()}
        self.server = ActionServer(
            client,
            NavigateToPose,
            "navigate_to_pose",
            self.drive,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )
        client.every(0.05, self.tick)

    async def drive(self, handle):
        self.goal = handle, (ended := Future())
        await ended
        self.cancels += handle.is_cancel_requested
        handle.canceled() if handle.is_cancel_requested else handle.succeed()
        return NavigateToPose.Result()

    def tick(self):
        now = time.time() + self.offset
        self.topics["/clock"].publish(Clock(clock=stamp_of(now)))
        if self.goal:
            handle, ended = self.goal
            handle.publish_feedback(NavigateToPose.Feedback())
            if self.arrives or handle.is_cancel_requested:
                self.goal = ended.set_result(None)
        if self.tf:
            base = link_of(now, "map", BASE_FRAME, FloorPose(1, 0, 0).matrix())
            lens = link_of(now, BASE_FRAME, "optical", np.eye(4))
            self.topics["tf"].publish(TFMessage(transforms=[base, lens]))
        new = {
            feeds.COLOR: (self.rng.integers(1, 256, (48, 64, 3), np.uint8), "bgr8"),
            feeds.DEPTH: (self.rng.integers(500, 1500, (48, 64), np.uint16), "16UC1"),
        }
        self.images |= {topic: image for topic, image in new.items() if topic not in self.frozen}
        if self.pictures:
            header = header_of(now, "optical")
            self.topics[feeds.COLOR_INFO].publish(
                camera_info_of(Camera(64, 48, 60, 60, 32, 24), header)
            )
            for topic, image in self.images.items():
                self.topics[topic].publish(image_of(*image, header))


@pytest.fixture(scope="module")
def rig(tmp_path_factory, domain):
    with robot_in(tmp_path_factory.mktemp("sensors"), nodes=NODES, **QUICK) as robot:
        drivers = robot.client.on_executor(lambda: Drivers(robot.client))
        assert robot.finish(robot.start(ONE_STOP)).outcomes[0].outcome == "done"
        yield robot, drivers


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"pictures": False}, "nothing came on /camera/color/image_raw"),
        ({"frozen": [feeds.COLOR]}, "/camera/color/image_raw is frozen on one frame"),
        ({"frozen": [feeds.DEPTH]}, "/camera/depth/image_raw is frozen on one frame"),
        ({"tf": False}, "no fresh transform from map to base_link"),
    ],
)
def test_the_patrol_waits_says_why_and_goes_on_once_the_part_is_back(rig, fault, words):
    robot, drivers = rig
    vars(drivers).update(WORKING | fault)
    time.sleep(0.5)
    before, ending = robot.captures(), robot.start(ONE_STOP)
    robot.until(lambda: robot.status.state == "waiting", "it did not wait")
    assert words in robot.status.reason
    assert robot.captures() == before
    vars(drivers).update(WORKING)
    [outcome] = robot.finish(ending).outcomes
    assert (outcome.outcome, set(outcome.captures)) == ("done", robot.captures() - before)


def test_transforms_that_go_stale_stop_a_drive_and_in_the_end_the_patrol(rig):
    robot, drivers = rig
    vars(drivers).update(WORKING | {"arrives": False})
    ending = robot.start(ONE_STOP)
    robot.until(lambda: bool(drivers.goal), "it did not set off")
    drivers.tf = False
    reason, [outcome], _ = robot.finish(ending)
    assert "no fresh transform from map to base_link" in reason
    assert (outcome.outcome, drivers.cancels, drivers.goal) == ("failed", 1, None)


def test_a_clock_that_jumps_either_way_costs_no_stop_and_misdates_no_capture(tmp_path):
    with private_domain(), robot_in(tmp_path, nodes=NODES, use_sim_time=True, **QUICK) as robot:
        drivers = robot.client.on_executor(lambda: Drivers(robot.client))
        for offset in (3600, -86400):
            drivers.pictures, ending = False, robot.start(ONE_STOP)
            robot.until(lambda: robot.status.state == "capturing", "it did not arrive")
            drivers.offset, drivers.pictures, jumped = offset, True, time.time() + offset
            [outcome] = robot.finish(ending).outcomes
            taken = read_capture(robot.workspace.captures / outcome.captures[0]).info.time
            assert jumped <= taken.timestamp() <= time.time() + offset
