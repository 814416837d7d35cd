"""`analyze` on the usual input and on ten times as much. A ratio of 0.1 or more is in step."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import trimesh
from pypcd4 import Encoding, PointCloud

from benchmarks.lettuce import scene
from benchmarks.measuring import DATA, Row, row
from greenhouse_inspector.core.capture_files import write_capture
from greenhouse_inspector.core.cloud_files import read_cloud
from greenhouse_inspector.core.pictures import read_picture

# The child reports its own peak: its resource usage would count this process's memory too.
_REPORTING = """
import atexit, os
from benchmarks.processes import megabytes
from greenhouse_inspector.cli.main import main
atexit.register(lambda: print(megabytes(os.getpid(), "VmHWM")))
main()
"""
Make = Callable[[Path, int], Path]


def run() -> Iterator[Row]:
    capture, cloud = (
        scene(3, 4, 0.19, 0.22),
        read_cloud(max((DATA / "lettuce-clouds/clouds").iterdir())),
    )

    def photo(folder: str) -> Make:
        def make(stem: Path, times: int) -> Path:
            picture = read_picture(max((DATA / folder / "images/val").iterdir()))
            size = np.rint(np.array([1732, 1155]) * times**0.5).astype(int).tolist()
            cv2.imwrite(str(path := stem.with_suffix(".jpg")), cv2.resize(picture, size))
            return path

        return make

    def large_capture(folder: Path, times: int) -> Path:
        assert capture.camera
        camera = capture.camera.scaled((2 * times) ** 0.5)
        size = camera.width, camera.height
        depth = np.round(cv2.resize(capture.depth, size, interpolation=cv2.INTER_NEAREST), 3)
        write_capture(
            replace(capture, color=cv2.resize(capture.color, size), depth=depth, camera=camera),
            folder,
        )
        return folder

    def many_captures(folder: Path, times: int) -> Path:
        write_capture(capture, folder / "0")
        for number in range(1, 20 * times):
            shutil.copytree(folder / "0", folder / str(number), copy_function=os.link)
        return folder

    def points(form: Encoding | str) -> Make:
        def make(stem: Path, times: int) -> Path:
            rng = np.random.default_rng(0)
            chosen = rng.integers(0, len(cloud.points), 200_000 * times)
            xyz = np.float32(cloud.points[chosen] + rng.normal(0, 0.002, (len(chosen), 3)))
            rgb = np.asarray(cloud.colors)[chosen, ::-1]
            if not isinstance(form, Encoding):
                trimesh.PointCloud(xyz, rgb).export(path := stem.with_suffix(".ply"), encoding=form)
                return path
            fields = np.column_stack([xyz, PointCloud.encode_rgb(rgb)])
            PointCloud.from_xyzrgb_points(fields).save(path := stem.with_suffix(".pcd"), form)
            return path

        return make

    cases: dict[str, tuple[str, Make]] = {
        "a capture of 2 megapixels": ("lettuce", large_capture),
        "20 captures": ("lettuce", many_captures),
        "200,000 points, binary PCD": ("lettuce", points(Encoding.BINARY)),
        "200,000 points, compressed PCD": ("lettuce", points(Encoding.BINARY_COMPRESSED)),
        "200,000 points, ascii PCD": ("lettuce", points(Encoding.ASCII)),
        "200,000 points, binary PLY": ("lettuce", points("binary")),
        "200,000 points, ascii PLY": ("lettuce", points("ascii")),
        "lettuce, 2 megapixels": ("lettuce", photo("lettuce-rafts")),
        "canopy, 2 megapixels": ("canopy", photo("vine-canopy")),
        "strawberry, 2 megapixels": ("strawberry", photo("strawberry-ripeness")),
        "pests, 2 megapixels": ("pests", photo("strawberry-disease")),
        "apple, 2 megapixels": ("apple", photo("apple-defects")),
    }
    for name, (crop, make) in cases.items():
        with tempfile.TemporaryDirectory() as folder:
            costs = [_cost(make(Path(folder, f"x{times}"), times), crop) for times in (1, 10)]
        for unit, usual, tenfold in zip(("s", "MB"), *costs, strict=True):
            yield row(f"{name}: ten times that, and that", tenfold, unit, usual)


def _cost(path: Path, crop: str) -> tuple[float, float]:
    command = [sys.executable, "-c", _REPORTING, "analyze", str(path), "--crop", crop, "--json"]
    start = time.perf_counter()
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    return time.perf_counter() - start, float(printed.splitlines()[-1])
