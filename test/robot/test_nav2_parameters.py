import json
from xml.etree import ElementTree

import pytest
import yaml

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.robot.description import expand
from greenhouse_inspector.robot.nav2 import nav2_parameters
from greenhouse_inspector.robot.settings import HardwareSettings


def parameters(release, controller="mppi", hardware=None, **options):
    return nav2_parameters(
        release, controller, read_site(), hardware or HardwareSettings(), **options
    )


@pytest.mark.parametrize("release", ["humble", "jazzy"])
@pytest.mark.parametrize("controller", ["mppi", "dwb"])
def test_the_base_may_slide_and_never_spins(release, controller):
    found = parameters(release, controller, namespace="r2")
    text, given = (
        yaml.safe_dump(found),
        {n: v.get(n, v)["ros__parameters"] for n, v in found.items()},
    )
    assert not set("$&*") & set(text)
    assert given["velocity_smoother"]["max_velocity"][:2] == [0.5, 0.3]
    assert given["controller_server"]["min_y_velocity_threshold"] < 0.01
    assert json.loads(given["local_costmap"]["footprint"])[0] == [0.315, 0.275]
    assert given["global_costmap"]["obstacle_layer"]["scan"]["topic"] == "/r2/scan"
    assert ("/" in given["planner_server"]["GridBased"]["plugin"]) == (release == "humble")
    tree = ElementTree.parse(given["bt_navigator"]["default_nav_to_pose_bt_xml"])
    assert not {"Spin", "BackUp"} & {node.tag for node in tree.iter()}
    assert ("BTCPP_format" in tree.getroot().attrib) == (release == "jazzy")


def test_a_ranger_is_steered_and_a_users_changes_come_last(tmp_path):
    (tmp_path / "mine.yaml").write_text("controller_server: {FollowPath: {vx_max: 0.3}}")
    ranger = HardwareSettings(base="ranger_mini_v2")
    found = parameters("jazzy", hardware=ranger, changes=[tmp_path / "mine.yaml"])
    follow = found["controller_server"]["ros__parameters"]["FollowPath"]
    assert (follow["motion_model"], follow["vx_max"], follow["vx_min"]) == ("DiffDrive", 0.3, -0.5)
    with pytest.raises(InputError, match="not for mppi on kilted"):
        parameters("kilted")


def test_every_body_has_a_possible_inertia_and_a_collision_shape():
    model = ElementTree.fromstring(expand(HardwareSettings(arm_plugin="maker/Arm"), gazebo=True))
    bodies = [link for link in model.findall("link") if link.find("visual") is not None]
    for link in bodies:
        moments = sorted(float(link.find("inertial/inertia").get(f"i{a}{a}")) for a in "xyz")
        assert 0 < moments[2] <= moments[0] + moments[1]
        assert link.find("collision") is not None
    assert len(bodies) == 11
    assert len(model.findall("ros2_control/joint")) == 5
