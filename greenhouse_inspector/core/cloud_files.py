"""Point clouds in PCD and PLY files."""

import codecs
import re
from io import BytesIO
from pathlib import Path

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import CaptureInfo, LoneCloud, content_id
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.limits import MAX_CLOUD_MEGABYTES, check_points, check_size

CLOUD_SUFFIXES = (".pcd", ".ply")
_HEADER_BYTES = 65536
_COUNT = re.compile(rb"^(?:POINTS|element vertex) +(\d+)", re.MULTILINE)


def read_cloud(path: Path, elevation_deg: float = 90.0) -> LoneCloud:
    # The readers raise whatever their parsing trips over.
    with blaming(path, Exception):
        content = check_size(path, MAX_CLOUD_MEGABYTES).read_bytes().removeprefix(codecs.BOM_UTF8)
        if not (stated := _COUNT.search(content[:_HEADER_BYTES])):
            raise InputError("not a PCD or PLY cloud: no header says how many points it has")
        check_points(count := int(stated[1]))
        points, colors = (_read_pcd if path.suffix.lower() == ".pcd" else _read_ply)(content)
        if len(points := points.astype(np.float32).reshape(-1, 3)) < count:
            raise InputError(f"cut off: {len(points)} of {count} points are there")
    real = np.isfinite(points).all(axis=1) & points.any(axis=1)
    points, colors = points[real], None if colors is None else _eight_bit(colors[real])
    name, flags = content_id(points, colors, np.array(elevation_deg, float)), []
    if _is_in_millimetres(points):
        points, flags = points / np.float32(1000), ["read_as_millimetres"]
    return LoneCloud(
        points, colors, elevation_deg, CaptureInfo(id=name, flags=tuple(flags)), str(path)
    )


def _is_in_millimetres(points: Array) -> bool:
    """As a depth camera gives them. No plant is that far and that wide in metres or centimetres."""
    if not len(sample := points[:: len(points) // 2000 + 1]):
        return False
    width = np.ptp(np.percentile(sample[:, :2], (2, 98), axis=0), axis=0).max()
    return bool(300 < np.median(sample[:, 2]) < 3000 and width > 30)


def _eight_bit(colors: Array) -> Array:
    brightest = colors.max(initial=0)
    if colors.dtype.kind == "f" and brightest <= 1:
        colors = np.rint(colors * 255)
    return np.asarray(colors // 256 if brightest > 255 else colors, np.uint8)


def _read_pcd(content: bytes) -> tuple[Array, Array | None]:
    from pypcd4 import PointCloud

    if re.search(rb"^DATA ascii", content[:_HEADER_BYTES], re.MULTILINE):
        content = content.replace(b"\r", b"").replace(b" \n", b"\n")
    cloud = PointCloud.from_fileobj(BytesIO(content))  # type: ignore[unused-ignore, arg-type]
    points, fields = cloud.numpy(("x", "y", "z")), set(cloud.fields)
    if not (names := sorted(fields & {"rgb", "rgba"})):
        return points, cloud.numpy(("b", "g", "r")) if fields >= set("rgb") else None
    packed = np.array(cloud.pc_data[names[0]], ndmin=1)
    # PCL has written a colour's bits as a whole number, under a header that calls it a float.
    if (
        packed.dtype.kind == "f"
        and ((packed >= 0) & (packed < 2**24) & (np.floor(packed) == packed)).all()
    ):
        packed = packed.astype(np.uint32)
    return points, packed.view(np.uint8).reshape(-1, 4)[:, :3]


def _read_ply(content: bytes) -> tuple[Array, Array | None]:
    from trimesh.exchange.ply import load_ply

    cloud = load_ply(BytesIO(content), skip_materials=True, fix_texture=False)
    colors = cloud.get("vertex_colors")
    return cloud.get("vertices", np.empty(0)), None if colors is None else colors[:, 2::-1]
