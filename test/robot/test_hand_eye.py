import cv2
import numpy as np
import pytest

from greenhouse_inspector.core.capture import Capture, CaptureInfo
from greenhouse_inspector.core.capture_files import write_capture
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.robot.aiming import Reach
from greenhouse_inspector.robot.description import Description
from greenhouse_inspector.robot.hand_eye import stop_around
from greenhouse_inspector.robot.scara import Scara
from greenhouse_inspector.robot.settings import HardwareSettings, RobotSettings
from greenhouse_inspector.sim.mesh import boxes, join
from greenhouse_inspector.sim.render import Light, Renderer
from greenhouse_inspector.sim.sensors import COLOR_CAMERA
from test.running import greenhouse, records

TRUE_MOUNT = (0.012, -0.008, 0.015, 0.02, -0.03, 0.015)


def test_a_camera_that_sits_askew_is_found_from_rendered_views(tmp_path):
    site, robot = read_site(), RobotSettings()
    slot = site.slot("A-r1-c5")
    believed, true = (
        Scara(Description()),
        Scara(Description(HardwareSettings(camera_mount=TRUE_MOUNT))),
    )
    squares = np.argwhere(np.indices((10, 7)).sum(axis=0) % 2) - (4.5, 3)
    black = slot.position + np.insert(squares * 0.035, 2, 0.001, axis=1)
    paper = boxes(slot.position, (0.5, 0.4, 0.001), np.full(3, 0.9), 20, 0)
    renderer = Renderer(
        join([paper, boxes(black, (0.035, 0.035, 1e-4), np.zeros(3), 20, 0)]), Light()
    )
    stop, reach = stop_around(slot, site, believed), Reach(believed, site, robot.view, robot.arm)
    base = stop.pose.matrix()
    for number, view in enumerate(stop.views):
        joints = reach.to_view(view, np.array(robot.arm.folded), base)[0][-1]
        color = renderer.unlit(COLOR_CAMERA, base @ true.forward(joints)).color
        picture = np.uint8(255 * cv2.GaussianBlur(color, (0, 0), 0.8))
        info = CaptureInfo().seen_from(base @ believed.forward(joints), site)
        write_capture(Capture(picture, camera=COLOR_CAMERA, info=info), tmp_path / str(number))
    [found] = records(greenhouse("hand-eye", tmp_path, "--square", 0.035, "--json"))
    assert found["mount"][:3] == pytest.approx(TRUE_MOUNT[:3], abs=0.001)
    assert found["mount"][3:] == pytest.approx(TRUE_MOUNT[3:], abs=0.002)
    assert "better than" in greenhouse("hand-eye", tmp_path, "--square", 0.05).stderr

    wanted = np.linalg.inv(base) @ stop.views[0].matrix()
    reached = true.forward(true.inverse(wanted)[0])
    assert reached[:3, 2:] == pytest.approx(wanted[:3, 2:], abs=0.002)
