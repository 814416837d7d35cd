import pytest

from greenhouse_inspector.core.observation import numbered
from greenhouse_inspector.crops.lettuce.paper import paper_traits
from test.scenes import Bed

reference = pytest.importorskip(
    "benchmarks.reference", reason="Open3D does not import here", exc_type=ImportError
)


@pytest.mark.parametrize(("width", "elevation"), [(0.1, 0), (0.25, 0), (0.2, 40), (0.3, 90)])
def test_the_paper_preset_agrees_with_open3d_and_scipy_within_one_per_cent(
    lettuce, width, elevation
):
    capture = Bed(width=width).capture(elevation)
    found = lettuce.segmenter(capture.color, 0.4)
    assert found
    for instance in found:
        expected = reference.reference_traits(
            capture.color,
            capture.depth,
            capture.camera,
            numbered([instance], capture.color.shape) > 0,
        )
        ours = paper_traits(capture, instance)
        assert {name: ours[name] for name in expected} == pytest.approx(expected, rel=0.01)
