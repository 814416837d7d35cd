"""Point clouds in PCD and PLY files."""

from pathlib import Path

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import CaptureInfo, LoneCloud, content_id
from greenhouse_inspector.core.errors import InputError, blaming

CLOUD_SUFFIXES = (".pcd", ".ply")
MAX_CLOUD_MEGABYTES = 200


def read_cloud(path: Path, elevation_deg: float = 90.0) -> LoneCloud:
    # The readers raise whatever their parsing trips over.
    with blaming(path, Exception):
        if path.stat().st_size > MAX_CLOUD_MEGABYTES * 1e6:
            raise InputError(f"larger than the limit of {MAX_CLOUD_MEGABYTES} MB for one plant")
        points, colors = _read_pcd(path) if path.suffix.lower() == ".pcd" else _read_ply(path)
    points = points.astype(np.float32).reshape(-1, 3)
    real = np.isfinite(points).all(axis=1) & points.any(axis=1)
    points, colors = points[real], None if colors is None else colors[real]
    info = CaptureInfo(id=content_id(points, colors, np.array(elevation_deg, float)))
    return LoneCloud(points, colors, elevation_deg, info, str(path))


def _read_pcd(path: Path) -> tuple[Array, Array | None]:
    from pypcd4 import PointCloud

    cloud = PointCloud.from_path(path)
    if cloud.pc_data.size != cloud.points:
        raise InputError(f"cut off: {cloud.pc_data.size} of {cloud.points} points are there")
    packed = [cloud.pc_data[name] for name in ("rgb", "rgba") if name in cloud.fields]
    colors = np.array(packed[0], ndmin=1).view(np.uint8).reshape(-1, 4)[:, :3] if packed else None
    return cloud.numpy(("x", "y", "z")), colors


def _read_ply(path: Path) -> tuple[Array, Array | None]:
    from trimesh.exchange.ply import load_ply

    with path.open("rb") as file:
        cloud = load_ply(file, skip_materials=True)
    colors = cloud.get("vertex_colors")
    if colors is not None and colors.dtype.kind == "f":
        colors = np.rint(colors * 255)
    return cloud.get("vertices", np.empty(0)), None if colors is None else colors[:, 2::-1].astype(
        np.uint8
    )
