import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull, Delaunay
from scipy.spatial.distance import pdist
from sklearn.cluster import DBSCAN

from greenhouse_inspector.vision import clouds

seeds = st.integers(0, 10**6)


def blobs(seed):
    rng = np.random.default_rng(seed)
    return np.vstack(
        [
            rng.uniform(0, 0.08, (1500, 3)),
            rng.uniform(0.15, 0.19, (300, 3)),
            rng.uniform(-0.3, -0.05, (30, 3)),
        ]
    )


@given(seeds)
def test_both_clusterings_agree_with_scikit_learn(seed):
    points = blobs(seed)
    labels = DBSCAN(eps=0.012, min_samples=10).fit_predict(points)
    expected = labels == np.bincount(labels[labels >= 0]).argmax()
    np.testing.assert_array_equal(clouds.largest_exact_cluster(points, 0.012, 10), expected)
    assert np.mean(clouds.largest_cluster(points, 0.012, 10) == expected) > 0.99


@given(seeds, st.floats(-500, 500))
def test_outline_and_delaunay_areas_agree_with_scipy_anywhere_on_the_map(seed, offset):
    xy = np.random.default_rng(seed).uniform(0, 0.2, (300, 2))
    xy = xy[np.hypot(*(xy - 0.1).T) > 0.05]
    corners = xy[Delaunay(xy).simplices]
    a, b = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    areas = np.abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / 2
    short = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1) <= 0.04
    rim = clouds.outline(xy + offset)
    assert clouds.polygon_area(rim) == pytest.approx(ConvexHull(xy).volume, rel=1e-4)
    assert clouds.polygon_area(rim) == pytest.approx(areas.sum(), rel=1e-4)
    assert clouds.longest_chord(rim) == pytest.approx(pdist(xy).max(), rel=1e-4)
    assert clouds.delaunay_area(xy + offset, 0.04) == pytest.approx(areas[short].sum(), rel=0.01)


def test_the_mean_span_of_a_right_triangle_is_that_of_its_ten_steps():
    x, y = np.mgrid[0:1:500j, 0:1:500j].reshape(2, -1)
    assert clouds.mean_span(x[y <= x], y[y <= x]) == pytest.approx(0.55, abs=0.005)
