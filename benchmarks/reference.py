"""The paper's steps, written plainly with Open3D and SciPy: the peer for speed and for values."""

import cv2
import numpy as np
import open3d
from scipy.spatial import ConvexHull, Delaunay

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.camera import Camera
from greenhouse_inspector.crops.lettuce import paper


def reference_traits(color: Array, depth: Array, camera: Camera, mask: Array) -> dict[str, float]:
    """`mask` is the size of the picture."""
    _, _, width, height = cv2.boundingRect(mask.astype(np.uint8))
    margin = max(2, round(paper.GROWTH * max(width, height)))
    grown = cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 3) <= margin
    blue, green, red = cv2.split(color.astype(np.int16))
    plant = grown & ((green > paper.GREEN) | (2 * green - red - blue > paper.EXCESS_GREEN))
    plant &= (depth >= paper.DEPTH_WINDOW[0]) & (depth <= paper.DEPTH_WINDOW[1])

    geometry = open3d.geometry
    rgbd = geometry.RGBDImage.create_from_color_and_depth(
        geometry.Image(color),
        geometry.Image(depth * plant),
        depth_scale=1,
        convert_rgb_to_intensity=False,
    )
    lens = open3d.camera.PinholeCameraIntrinsic(
        camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy
    )
    cloud = geometry.PointCloud.create_from_rgbd_image(rgbd, lens)
    labels = np.array(cloud.cluster_dbscan(paper.CLUSTER_RADIUS, paper.CLUSTER_MIN_POINTS))
    if not (labels >= 0).any():
        return {}
    largest = labels == np.bincount(labels[labels >= 0]).argmax()
    points, colors = np.asarray(cloud.points)[largest], np.asarray(cloud.colors)[largest]

    x, y, _ = points.T
    corners = points[Delaunay(points[:, :2]).simplices]
    b, g, r = (colors / colors.sum(axis=1, keepdims=True)).mean(axis=0)
    return {
        "height": y.max() - y.min(),
        "crown_width": x.max() - x.min(),
        "mean_height": _mean_span(x, y),
        "mean_width": _mean_span(y, x),
        "projected_area": np.abs(
            np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2]
        ).sum()
        / 2,
        "hull_volume": ConvexHull(points).volume,
        "point_count": len(points),
        "exg": 2 * g - r - b,
        "exgr": 2 * g - r - b - (1.4 * r - g),
        "mexg": 1.262 * g - 0.884 * r - 0.311 * b,
        "vdvi": (2 * g - r - b) / (2 * g + r + b),
        "ngrdi": (g - r) / (g + r),
    }


def _mean_span(across: Array, along: Array) -> float:
    slices = np.digitize(across, np.linspace(across.min(), across.max(), 11)[1:-1])
    return float(np.mean([np.ptp(along[slices == i]) for i in np.unique(slices)]))
