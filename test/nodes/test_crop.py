"""The crop node, on replayed files and on a live camera."""

import os
import time
from collections import Counter
from contextlib import contextmanager

import cv2
import pytest
from greenhouse_interfaces.msg import PhenotypeArray
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.core.pictures import pictures_in
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.nodes.feeds import COLOR
from greenhouse_inspector.nodes.graph import inspection
from greenhouse_inspector.nodes.messages import header_of, image_of
from greenhouse_inspector.nodes.processes import Graph
from greenhouse_inspector.nodes.qos import KEPT
from greenhouse_inspector.records.store import Store
from test.orchards import flower_bed, write_pan
from test.running import greenhouse, records


@contextmanager
def running(client, folder, crops, **parameters):
    nodes = [node for node in inspection(crops) if node.crop or node.name == "recorder"]
    with Graph(nodes, {"data": folder} | parameters, folder / "logs") as graph:
        client.wait_for_nodes([node.name for node in nodes], graph.check)
        yield Store(Workspace(folder).database)
    client.wait(lambda: not client.count_publishers("/phenotypes"), "the nodes did not leave")


def stored(client, store, count):
    return client.wait(
        lambda: len(found := list(store.observations())) >= count and found,
        "too few were stored",
        timeout=30,
    )


def summary(one):
    return (
        one["crop"],
        one["capture"],
        one["index"],
        one["label"],
        one["box"],
        sorted(one["traits"]),
        one["flags"],
    )


@pytest.mark.parametrize(
    ("crop", "folder"),
    [
        ("canopy", "vine-canopy"),
        ("strawberry", "strawberry-ripeness"),
        ("pests", "strawberry-disease"),
        ("apple", "apple-orchard"),
        ("apple", "apple-defects"),
    ],
)
def test_real_pictures_reach_phenotypes_and_the_store(client, data, tmp_path, crop, folder):
    paths = pictures_in(data / folder / "images/val")[::12][:4]
    expected = records(greenhouse("analyze", *paths, "--crop", crop, "--json"))
    with running(client, tmp_path, [crop], **{f"{crop}.threads": 1}) as store:
        heard = records(greenhouse("replay", *paths, "--data", tmp_path, "--json"))
        kept = [one.record() for one in stored(client, store, len(expected))]
    assert expected
    assert [*map(summary, heard)] == [*map(summary, expected)] == [*map(summary, kept)]


def test_an_outside_crop_counts_a_replayed_video_beside_another(
    client, flowers_package, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", flowers_package["PYTHONPATH"])
    video = write_pan(flower_bed(5, 1000), tmp_path / "bed.mp4")
    (broken := tmp_path / "broken.png").write_bytes(b"no picture")
    with running(client, tmp_path, ["flowers", "canopy"]) as store:
        client.wait(lambda: client.count_publishers("/phenotypes") == 2, "a crop did not start")
        result = greenhouse("replay", video, broken, "--data", tmp_path, "--json", env=os.environ)
        flowers = [one for one in records(result, status=1) if one["crop"] == "flowers"]
        assert [one["track"] for one in flowers] == [1, 2, 3, 4, 5]
        client.wait(
            lambda: Counter(one.crop for one in store.observations())["flowers"] == 5, "not stored"
        )
    assert result.stderr.count("broken.png: ") == 2


def test_a_live_camera_is_followed_on_its_newest_frame(
    client, flowers_package, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", flowers_package["PYTHONPATH"])
    bed, heard = flower_bed(4, 900), client.collect(PhenotypeArray, "phenotypes", KEPT)
    detections = client.collect(Detection2DArray, "detections", 50)
    camera = client.on_executor(lambda: client.create_publisher(Image, COLOR, 1))

    def show(left):
        camera.publish(
            image_of(bed[:, left : left + 320].copy(), "bgr8", header_of(100 + left / 1000, "lens"))
        )

    def worked_on(left):
        return any(
            round(1000 * seconds(one.header.stamp)) == 100_000 + left for one in list(detections)
        )

    with running(client, tmp_path, ["flowers"], live=True) as store:
        client.wait(lambda: camera.get_subscription_count() > 0, "it did not subscribe", timeout=60)
        for left in range(0, 580, 20):
            client.wait(lambda left=left: worked_on(left) or show(left), "no detections came")
        assert sorted(one.track for one in stored(client, store, 4)) == [1, 2, 3, 4]
        assert {one.id for message in list(detections) for one in message.detections} >= set("1234")
        assert {message.source for message in list(heard) if message.crop == "flowers"} >= {
            f"/{COLOR}"
        }

        bed, before = cv2.resize(bed, (2400, 2000)), len(detections)
        for left in range(1000, 1300):
            show(left)
        time.sleep(0.2)
        client.wait(lambda: worked_on(1299) or show(1299), "the newest frame was never reached")
        assert len(detections) - before < 250
