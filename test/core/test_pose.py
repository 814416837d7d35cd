import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from greenhouse_inspector.core.pose import apply, from_quaternion, from_xyz_rpy


@given(st.tuples(*[st.floats(-4, 4)] * 3))
def test_angles_and_quaternions_turn_points_as_scipy_does(rpy):
    rotation, shift, points = Rotation.from_euler("xyz", rpy), (1, 2, 3), np.eye(4, 3)
    for pose in (from_xyz_rpy(shift, rpy), from_quaternion(shift, rotation.as_quat())):
        np.testing.assert_allclose(apply(pose, points), rotation.apply(points) + shift, atol=1e-12)
