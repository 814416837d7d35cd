from dataclasses import replace

import numpy as np
import pytest

from greenhouse_inspector.core.camera import CalibrationFile
from greenhouse_inspector.core.capture import Placement, ThermalInfo
from greenhouse_inspector.core.pose import from_xyz_rpy
from greenhouse_inspector.sim.sensors import THERMAL_CAMERA, thermal_counts
from test.scenes import Bed, aimed, plain_capture, values


def test_a_small_imager_5_cm_off_axis_reads_the_cool_plant_not_the_warm_bench(lettuce):
    bed, imager, offset = Bed(width=0.09), THERMAL_CAMERA.scaled(0.25), from_xyz_rpy((0.05, 0, 0))
    capture = bed.capture()
    counts = thermal_counts(bed.renderer, bed.pose() @ offset, np.random.default_rng(0), imager)

    def celsius(pose):
        thermal = ThermalInfo(camera=CalibrationFile.of(imager), pose=Placement.of(pose))
        info = capture.info.model_copy(update={"thermal": thermal})
        return values(aimed(lettuce.observe(replace(capture, thermal=counts, info=info))))[
            "leaf_temperature"
        ]

    truth = bed.plants["A-r1-c2"].celsius
    assert celsius(offset) == pytest.approx(truth, abs=0.3)
    assert celsius(np.eye(4)) > truth + 1


@pytest.mark.parametrize(
    ("thermal", "flag"),
    [
        (None, "no_thermal"),
        (np.full((800, 1280), 120, np.uint8), "thermal_not_radiometric"),
        (np.full((800, 1280, 3), 120, np.uint8), "thermal_not_radiometric"),
        (np.full((120, 160), 29400, np.uint16), "thermal_not_registered"),
        (np.full((800, 1280), 8000, np.uint16), "implausible_temperature"),
    ],
)
def test_an_unusable_picture_costs_only_the_temperature(lettuce, thermal, flag):
    good = values(
        aimed(
            lettuce.observe(
                replace(plain_capture(), thermal=np.full((800, 1280), 29415, np.uint16))
            )
        )
    )
    assert good.pop("leaf_temperature") == pytest.approx(21)
    plant = aimed(lettuce.observe(replace(plain_capture(), thermal=thermal)))
    assert flag in plant.flags
    assert values(plant) == good
