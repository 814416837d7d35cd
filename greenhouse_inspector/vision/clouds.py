"""Point-cloud geometry. Degenerate input gives zero, never an exception."""

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array

_MOST_CELLS_A_SIDE = 96


def bounds(points: Array) -> tuple[Array, Array]:
    # NumPy reduces a narrow array many times faster one column at a time.
    columns = points.T
    return np.array([c.min() for c in columns]), np.array([c.max() for c in columns])


def cell_numbers(points: Array, size: float, margin: int = 0) -> tuple[Array, tuple[int, ...]]:
    """Each point's flat index in a grid over the cloud, and that grid's shape."""
    low, high = bounds(points)
    shape = tuple(int(side / size) + 2 + 2 * margin for side in high - low)
    numbers = np.zeros(len(points), np.intp)
    for column, start, side in zip(points.T, low, shape, strict=True):
        numbers = numbers * side + ((column - start) / size).astype(np.intp) + margin
    return numbers, shape


def cell_means(numbers: Array, points: Array) -> Array:
    counts = np.bincount(numbers)
    used = np.flatnonzero(counts)
    return np.stack(
        [np.bincount(numbers, column)[used] / counts[used] for column in points.T], axis=1
    )


def largest_cluster(points: Array, radius: float, min_points: int) -> Array:
    """Which points are in DBSCAN's largest cluster, with neighbourhoods of 3x3x3 voxels.

    The block has the volume of a ball of `radius`. Counting on the grid needs no neighbour
    search, so the cost is linear in the points.
    """
    from scipy import ndimage

    if not len(points):
        return np.zeros(0, bool)
    low, high = bounds(points)
    size = max(radius * 0.54, float((high - low).max()) / _MOST_CELLS_A_SIDE)
    numbers, shape = cell_numbers(points, size, margin=1)
    counts = np.bincount(numbers, minlength=int(np.prod(shape))).astype(np.int32)
    steps = shape[1] * shape[2], shape[2], 1
    core = (_spread(counts, steps) >= min_points) & (counts > 0)
    labels, found = ndimage.label(core.reshape(shape), np.ones((3, 3, 3)))
    if not found:
        return np.zeros(len(points), bool)
    largest = np.bincount(labels.ravel()[numbers])[1:].argmax() + 1
    return np.asarray(_spread(labels.ravel() == largest, steps)[numbers])


def _spread(flat_grid: Array, steps: tuple[int, ...]) -> Array:
    """Sums over 3x3x3 blocks. The grid's empty margin keeps rows from running together."""
    for step in steps:
        summed = flat_grid.copy()
        summed[step:] += flat_grid[:-step]
        summed[:-step] += flat_grid[step:]
        flat_grid = summed
    return flat_grid


def largest_exact_cluster(points: Array, radius: float, min_points: int) -> Array:
    """The same by textbook DBSCAN, whose cost grows with the neighbours of each point."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import cKDTree

    count = len(points)
    first, second = cKDTree(points).query_pairs(radius, output_type="ndarray").T
    core = (
        np.bincount(first, minlength=count) + np.bincount(second, minlength=count) + 1 >= min_points
    )
    if not core.any():
        return core
    linked = core[first] & core[second]
    graph = coo_matrix(
        (np.ones(linked.sum(), bool), (first[linked], second[linked])), (count, count)
    )
    labels = connected_components(graph, directed=False)[1]
    inner = core & (labels == np.bincount(labels[core]).argmax())
    cluster = inner.copy()
    cluster[first[inner[second]]] = cluster[second[inner[first]]] = True
    return np.asarray(cluster)


def outline(xy: Array) -> Array:
    """The corners of the convex hull of (n, 2) points."""
    if not len(xy):
        return xy
    origin = xy[0]  # float32 loses millimetres far from the origin
    return np.asarray(cv2.convexHull(np.ascontiguousarray(xy - origin, np.float32))[:, 0] + origin)


def polygon_area(corners: Array) -> float:
    return cv2.contourArea((corners - corners[0]).astype(np.float32)) if len(corners) > 2 else 0.0


def centroid(corners: Array) -> Array:
    moments = cv2.moments((corners - corners[0]).astype(np.float32).reshape(-1, 1, 2))
    if moments["m00"] < 1e-9:
        return np.asarray(corners.mean(axis=0))
    return np.asarray(corners[0] + np.array([moments["m10"], moments["m01"]]) / moments["m00"])


def longest_chord(corners: Array) -> float:
    spots = corners[:, 0] + 1j * corners[:, 1]
    return float(np.abs(spots[:, None] - spots).max())


def hull_volume(points: Array) -> float:
    from scipy.spatial import ConvexHull, QhullError

    try:
        return float(ConvexHull(points).volume)
    except QhullError:
        return 0.0


def delaunay_area(xy: Array, longest_edge: float) -> float:
    """The area of the Delaunay triangles that have no edge over `longest_edge`."""
    scaled = (xy - bounds(xy)[0]) * 1000 + 1
    # OpenCV starts from a triangle around this rectangle; a roomy one keeps the rim's triangles.
    room = int(scaled.max()) + 2
    subdivision = cv2.Subdiv2D((-4 * room, -4 * room, 9 * room, 9 * room))
    subdivision.insert(scaled.astype(np.float32))
    corners = (
        np.asarray(subdivision.getTriangleList(), np.float32).reshape(-1, 6).view(np.complex64)
        / 1000
    )
    edges = corners - np.roll(corners, 1, axis=1)
    areas = np.abs((edges[:, 0] * edges[:, 1].conj()).imag) / 2
    return float(areas[np.abs(edges).max(axis=1, initial=0) <= longest_edge].sum())


def mean_span(across: Array, along: Array, slices: int = 10) -> float:
    """The mean extent of `along` within equal slices of `across`."""
    index = np.minimum((across - across.min()) / (np.ptp(across) or 1) * slices, slices - 1).astype(
        np.uint8
    )
    order = np.argsort(index, kind="stable")
    starts = np.flatnonzero(np.diff(index[order].astype(int), prepend=-1))
    ordered = along[order]
    return float(
        (np.maximum.reduceat(ordered, starts) - np.minimum.reduceat(ordered, starts)).mean()
    )


def densest_slab(values: Array, thickness: float) -> Array:
    """The values in the interval of that length which holds the most of them."""
    ordered = np.sort(values)
    ends = np.searchsorted(ordered, ordered + thickness, "right")
    start = int((ends - np.arange(len(ordered))).argmax())
    return ordered[start : ends[start]]


def point_spacing(points: Array) -> float:
    """The side of the square of surface that a typical point stands for."""
    from scipy.spatial import cKDTree

    neighbours = min(max(12, len(points) // 90), len(points) - 1)  # enough to see past clumps
    reach = cKDTree(points).query(points[:: len(points) // 100 + 1], [neighbours + 1])[0]
    return float(np.median(reach) * np.sqrt(np.pi / neighbours))
