import math
from types import SimpleNamespace as Of

import pytest

from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.core.transform_tree import TransformTree


def link(time, parent, child, x, yaw=0.0):
    stamp = Of(sec=int(time), nanosec=round(time % 1 * 1e9))
    turn = Of(x=0, y=0, z=math.sin(yaw / 2), w=math.cos(yaw / 2))
    moved = Of(translation=Of(x=x, y=0, z=0), rotation=turn)
    return Of(
        transforms=[
            Of(header=Of(stamp=stamp, frame_id=parent), child_frame_id=child, transform=moved)
        ]
    )


@pytest.fixture
def tree():
    tree = TransformTree()
    tree.add(link(0, "base_link", "lens", 1), static=True)
    for time, x, yaw in ((10, 0, 0), (10.2, 2, 0.2), (10.4, 4, 0.4)):
        tree.add(link(time, "odom", "base_link", x, yaw), static=False)
    return tree


def test_a_moving_camera_is_placed_at_the_pictures_own_time(tree):
    pose, world = tree.in_world("lens", 10.1)
    assert world == "odom"
    assert FloorPose.of(pose) == pytest.approx((1 + math.cos(0.1), math.sin(0.1), 0.1))


def test_a_stale_link_gives_no_pose_and_no_other_world(tree):
    assert tree.in_world("lens", 11) is None
    tree.add(link(10.3, "map", "odom", 5), static=False)
    assert tree.in_world("lens", 10.3)[1] == "map"
    tree.add(link(10.6, "odom", "base_link", 6), static=False)
    assert tree.in_world("lens", 10.6) is None
