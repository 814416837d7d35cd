import math

import numpy as np
import pytest
import yourdfpy
from hypothesis import given, settings
from hypothesis import strategies as st

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import from_xyz_rpy, look_at
from greenhouse_inspector.robot.description import BASE_FRAME, CAMERA_FRAME, Description
from greenhouse_inspector.robot.faults import Refused
from greenhouse_inspector.robot.scara import Scara
from greenhouse_inspector.robot.settings import HardwareSettings

URDF = Description().text
ARM = Scara(Description())
joints = st.tuples(
    *(st.floats(low, high) for low, high in zip(ARM.lower, ARM.upper, strict=True))
).map(np.array)


@pytest.fixture(scope="module", params=["shipped", "other dimensions"])
def arms(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("urdf") / "robot.urdf"
    text = URDF
    if request.param != "shipped":
        text = text.replace('xyz="0.35 0 -0.05"', 'xyz="0.42 0 -0.02"').replace(
            'xyz="0.0 0.0 0.0" rpy', 'xyz="0.04 0.02 0.03" rpy'
        )
        text = text.replace('xyz="0 0 -0.07"', 'xyz="0.01 -0.03 -0.07"')
    path.write_text(text)
    return Scara(Description(HardwareSettings(urdf=path))), yourdfpy.URDF.load(
        str(path), load_meshes=False
    )


@settings(max_examples=400)
@given(joints)
def test_forward_agrees_with_another_library_and_inverse_undoes_it(arms, position):
    arm, reference = arms
    reference.update_cfg(dict(zip(arm.names, position, strict=True)))
    pose = reference.get_transform(CAMERA_FRAME, BASE_FRAME)
    np.testing.assert_allclose(arm.forward(position), pose, atol=1e-9)
    for solution in arm.inverse(pose):
        assert ((arm.lower <= solution) & (solution <= arm.upper)).all()
        np.testing.assert_allclose(arm.forward(solution), pose, atol=1e-5)


def test_the_workspace_is_the_papers():
    assert [
        ARM.forward(np.array([lift, 0, 0, 0, 0]))[2, 3] for lift in (ARM.lower[0], ARM.upper[0])
    ] == pytest.approx([0.9, 1.8])
    assert ARM.reach == pytest.approx(0.7)
    assert np.degrees(ARM.upper - ARM.lower)[3:] == pytest.approx([360, 180], abs=0.01)


def test_the_elbow_can_be_chosen():
    pose = look_at(np.array([0.3, 0.8, 1.1]), math.pi / 2, 0.7, 1.0)
    [left], [right] = ARM.inverse(pose, "left"), ARM.inverse(pose, "right")
    assert left[2] == pytest.approx(-right[2])
    assert left[2] > 0


@pytest.mark.parametrize(
    ("pose", "reason"),
    [
        (look_at(np.array([1.0, 0, 1.2]), 0, 0, 0), "reaches 0.70 m"),
        (look_at(np.array([0.3, 0, 1.9]), 0, 0, 0), "lift joint"),
        (look_at(np.array([-0.13, 0.01, 1.2]), 0, 0, 0), "joint would pass its limit"),
        (look_at(np.array([0.3, 0, 1.2]), 0, 0, 0) @ from_xyz_rpy((0, 0, 0), (0, 0, 0.2)), "roll"),
    ],
)
def test_a_pose_out_of_reach_is_refused_with_the_reason(pose, reason):
    with pytest.raises(Refused, match=reason):
        ARM.inverse(pose)


def test_another_kind_of_arm_is_refused(tmp_path):
    (tmp_path / "robot.urdf").write_text(URDF.replace('<axis xyz="0 1 0"/>', '<axis xyz="1 0 0"/>'))
    with pytest.raises(InputError, match="not a SCARA"):
        Scara(Description(HardwareSettings(urdf=tmp_path / "robot.urdf")))
