"""The package as a user gets it: outside the checkout, with no ROS and no torch."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from test.running import ROOT, greenhouse, records
from test.scenes import dome_on_tray, write_pcd

UV = Path(sys.executable).with_name("uv")
_OTHER_ENVIRONMENTS = ("PYTHONPATH", "LD_LIBRARY_PATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")


@pytest.mark.skipif(
    not (UV.exists() and (ROOT / ".git").exists()), reason="needs uv and a git checkout"
)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_demo_and_analyze_work_when_installed(tmp_path, source):
    clean = {name: value for name, value in os.environ.items() if name not in _OTHER_ENVIRONMENTS}

    def uv(*arguments):
        subprocess.run([UV, "--quiet", *arguments], check=True, cwd=tmp_path, env=clean)

    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        shutil.copytree(
            ROOT,
            tmp_path / "source",
            ignore=shutil.ignore_patterns(".*", "runs", "build", "*.egg-info"),
        )
        uv("build", "--wheel", "source", "--out-dir", ".")
        [package] = tmp_path.glob("*.whl")
        shutil.rmtree(tmp_path / "source")
    uv("venv", "--python", sys.executable, "venv")
    uv(
        "pip",
        "install",
        "--python",
        "venv",
        "--constraint",
        ROOT / "requirements/pins.txt",
        package,
    )
    assert not [
        path
        for name in ("rclpy", "torch", "open3d")
        for path in tmp_path.glob(f"venv/lib/*/*/{name}")
    ]
    installed = {"command": [tmp_path / "venv/bin/greenhouse"], "cwd": tmp_path, "env": clean}

    demo = greenhouse("demo", "--stops", 2, "--json", **installed)
    summary = records(demo)[-1]
    assert "ROS 2 is not installed" in demo.stderr
    assert (summary["ros"], summary["stops_done"], summary["plants_measured"]) == (
        False,
        2,
        summary["plants_expected"],
    )
    write_pcd(dome_on_tray(), tmp_path / "plant.pcd")
    found = records(greenhouse("analyze", "plant.pcd", "runs/demo", "--json", **installed))
    assert sum("fresh_weight" in record["traits"] for record in found) > 10
    assert "make setup" in greenhouse("patrol", "status", **installed).stderr
