"""From a message into the nodes to the message that it leads to, across processes.

The peer is the same work as library calls in one process, so a ratio of 0.5 is twice that.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from geometry_msgs.msg import Twist
from greenhouse_interfaces.action import Capture as CaptureAction
from greenhouse_interfaces.msg import CaptureFile, PhenotypeArray
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, Image, LaserScan
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray

from benchmarks.commands import GREENHOUSE, start_up, took
from benchmarks.lettuce import scene
from benchmarks.measuring import DATA, Row, milliseconds, row
from benchmarks.processes import cpu_seconds, megabytes
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.capture_files import read_capture, write_capture
from greenhouse_inspector.core.crop import crop_named
from greenhouse_inspector.core.depth import to_millimetres
from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.core.inputs import read_frames
from greenhouse_inspector.core.settings import write_yaml
from greenhouse_inspector.core.site import Site
from greenhouse_inspector.crops.lettuce.crop import Lettuce
from greenhouse_inspector.nodes import feeds, graph
from greenhouse_inspector.nodes.actions import Client
from greenhouse_inspector.nodes.messages import camera_info_of, header_of, image_of, link_of
from greenhouse_inspector.nodes.operator import Operator, operator
from greenhouse_inspector.nodes.processes import Graph, private_domain
from greenhouse_inspector.nodes.qos import KEPT

_REPEATS = 12
_SETS = {
    "canopy": "vine-canopy",
    "strawberry": "strawberry-ripeness",
    "pests": "strawberry-disease",
    "apple": "apple-orchard",
}


def run() -> Iterator[Row]:
    yield from _whole_graph()
    for plants, shot in (("3", scene(1, 3, 0.2, 0.3)), ("32", scene(4, 8, 0.17, 0.2))):
        yield from _from_the_camera(shot, f"{plants} plants")
    yield from _other_crops()
    yield from _relays()


@contextmanager
def running(
    nodes: Sequence[graph.NodeSpec], site: Site | None = None, arm: bool = True
) -> Iterator[tuple[Graph, Operator, Path]]:
    with tempfile.TemporaryDirectory() as scratch, private_domain():
        os.environ.update(graph.large_messages())  # this process plays the camera
        given = {"data": (folder := Path(scratch)), "hardware.arm": arm}
        if site:
            write_yaml(site, given.setdefault("site", folder / "site.yaml"))  # type: ignore[arg-type]
        with Graph(nodes, given, folder / "logs") as started, operator() as client:
            client.wait_for_nodes([node.name for node in nodes], started.check)
            yield started, client, folder


def _heard(client: Operator, kind: Any, topic: str) -> "SimpleQueue[tuple[float, Any]]":
    heard: SimpleQueue[tuple[float, Any]] = SimpleQueue()
    client.on_executor(
        lambda: client.create_subscription(kind, topic, lambda m: heard.put((time.time(), m)), 10)
    )
    time.sleep(1)
    return heard


def _delay(send: Callable[[], object], heard: "SimpleQueue[tuple[float, Any]]") -> float:
    """The median, in milliseconds."""
    delays = []
    for _ in range(_REPEATS):
        time.sleep(0.1)
        while not heard.empty():
            heard.get()
        sent = time.time()
        send()
        delays.append(heard.get(timeout=60)[0] - sent)
    return 1000 * statistics.median(delays)


def _whole_graph() -> Iterator[Row]:
    began = time.perf_counter()
    with running((*graph.ROBOTS["builtin"], *graph.inspection(["lettuce"]))) as (started, _, _):
        yield row("start of nine nodes", time.perf_counter() - began, "s")
        pids = [process.pid for process in started.processes.values()]
        time.sleep(8)
        before = cpu_seconds(pids)
        time.sleep(10)
        yield row("idle, with the simulator", 10 * (cpu_seconds(pids) - before), "% of a core")
        yield row("memory when idle", sum(map(megabytes, pids)), "MB")
        floor = start_up("typer, rclpy.node, greenhouse_interfaces.msg")
        yield row(
            "patrol status",
            statistics.median(took(*GREENHOUSE, "patrol", "status") for _ in range(7)),
            "s",
            floor,
        )


def _from_the_camera(shot: Capture, size: str) -> Iterator[Row]:
    assert shot.camera
    assert shot.depth is not None
    assert shot.info.pose
    nodes = [node for node in graph.INSPECTION if node.name not in ("patrol", "arm")]
    with running(nodes, Site(benches=shot.info.benches), arm=False) as (
        started,
        client,
        folder,
    ):
        header, pose, frames = header_of(0, "optical"), shot.info.pose.matrix(), count()
        messages = {
            feeds.COLOR_INFO: camera_info_of(shot.camera, header),
            feeds.COLOR: image_of(shot.color, "bgr8", header),
            feeds.DEPTH: image_of(to_millimetres(shot.depth), "16UC1", header),
        }
        kinds = {
            "tf": TFMessage,
            feeds.COLOR_INFO: CameraInfo,
            feeds.COLOR: Image,
            feeds.DEPTH: Image,
        }
        topics = client.on_executor(
            lambda: {t: client.create_publisher(k, t, 2) for t, k in kinds.items()}
        )

        def drive() -> None:
            now, noise = time.time(), next(frames) % 256
            topics["tf"].publish(TFMessage(transforms=[link_of(now, "map", "optical", pose)]))
            messages[feeds.COLOR].data[0] = messages[feeds.DEPTH].data[0] = noise
            for topic, message in messages.items():
                message.header = header_of(now, "optical")
                if topics[topic].get_subscription_count():
                    topics[topic].publish(message)

        client.on_executor(lambda: client.every(1 / 15, drive))
        action = client.on_executor(lambda: Client(client, CaptureAction, "capture"))
        results, ages = _heard(client, PhenotypeArray, "phenotypes"), []
        for _ in range(_REPEATS):
            action.call(CaptureAction.Goal(), started.check, 30)
            when, message = results.get(timeout=60)
            ages.append(1000 * (when - seconds(message.header.stamp)))
            time.sleep(0.5)
        detections = _heard(client, Detection2DArray, "detections")
        found = [detections.get(timeout=60) for _ in range(3 * _REPEATS)][_REPEATS:]
        kept = read_capture(Path(message.source))
        started.stop(started.processes)

        crop, names = Lettuce(), count()

        def keep_and_measure() -> None:
            write_capture(kept, folder / f"copy-{next(names)}")
            crop.observe(kept)

        yield row(
            f"camera to phenotypes, {size}",
            statistics.median(ages),
            "ms",
            milliseconds(keep_and_measure),
        )
        age = statistics.median(1000 * (when - seconds(one.header.stamp)) for when, one in found)
        yield row(
            f"camera to detections, {size}", age, "ms", milliseconds(lambda: crop.locate(kept))
        )


def _other_crops() -> Iterator[Row]:
    for name, folder in _SETS.items():
        yield _crop_node(name, max((DATA / folder / "images/val").iterdir()))


def _crop_node(name: str, photo: Path) -> Row:
    with running([node for node in graph.inspection([name]) if node.crop]) as (_, client, _):
        files = client.on_executor(lambda: client.create_publisher(CaptureFile, "captures", KEPT))
        heard = _heard(client, PhenotypeArray, "phenotypes")
        delay = _delay(lambda: files.publish(CaptureFile(path=str(photo))), heard)
    crop = crop_named(name)()
    core = milliseconds(lambda: crop.observe(next(read_frames(photo))))
    return row(f"captures to phenotypes, {name}", delay, "ms", core)


def _relays() -> Iterator[Row]:
    """These compute next to nothing, so their peer is two hops of a message within one process."""
    scan = LaserScan(angle_increment=0.014, range_max=25.0, ranges=[3.0] * 900)
    relays = {
        "safety": (Twist(), "cmd_vel", "base/cmd_vel"),
        "odometry": (Odometry(), "base/odom", "odom"),
        "scan": (scan, "lidar/scan", "scan"),
    }
    with running((graph.SAFETY, graph.ODOMETRY, graph.SCAN), arm=False) as (
        _,
        client,
        _,
    ):
        time.sleep(3)

        def delay(message: Any, into: str, out: str) -> float:
            topic = client.on_executor(lambda: client.create_publisher(type(message), into, 5))
            return _delay(lambda: topic.publish(message), _heard(client, type(message), out))

        for name, (message, into, out) in relays.items():
            hop = delay(message, f"{name}/echo", f"{name}/echo")
            yield row(f"{into} to {out}", delay(message, into, out), "ms", 2 * hop)
