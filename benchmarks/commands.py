"""Time and memory of the command line, as a user meets them."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import cv2

from benchmarks.lettuce import scene
from benchmarks.measuring import Row, row
from greenhouse_inspector.core.capture_files import write_capture

_CAPTURES = 200


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        root, capture = Path(scratch), scene(2, 5, 0.22, 0.24)
        write_capture(capture, root / "one")
        cv2.imwrite(str(root / "photo.jpg"), capture.color)
        cv2.imwrite(str(root / "large.jpg"), cv2.resize(capture.color, (5472, 3648)))
        for number in range(_CAPTURES):
            shutil.copytree(root / "one", root / "many" / str(number), copy_function=os.link)
        yield row("greenhouse --help", min(_run("--help")[0] for _ in range(5)), "s")
        for name, path in (
            ("photo", "photo.jpg"),
            ("20-megapixel photo", "large.jpg"),
            ("capture", "one"),
        ):
            yield row(
                f"analyze: first answer, {name}",
                min(_run("analyze", root / path, "--json")[0] for _ in range(3)),
                "s",
            )
        _, seconds, cpu, megabytes = _run("analyze", root / "many", "--json")
        yield row(f"analyze: {_CAPTURES} captures of 10 plants", _CAPTURES / seconds, "captures/s")
        yield row("analyze: cores kept busy", cpu / seconds, "cores")
        yield row("analyze: peak memory", megabytes, "MB")


def _run(*arguments: object) -> tuple[float, float, float, float]:
    """Seconds to the first line and to the end, CPU seconds, and peak megabytes."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "greenhouse_inspector", *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as child:
        first = peak = 0.0
        for _ in child.stdout or ():
            first = first or time.perf_counter() - start
            # The child's own figure: its resource usage would count this process's memory too.
            status = Path(f"/proc/{child.pid}/status").read_text().partition("VmHWM:")[2].split()
            peak = float(status[0]) / 1024 if status else peak
        usage = os.wait4(child.pid, 0)[2]
    return first, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak
