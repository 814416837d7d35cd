"""Runs the docs' shell blocks as they are written, page by page, among the files that they name."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import openpyxl
import pytest

from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.records.reading import of_patrol, patrols
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.occupancy import site_grid, write_map
from test.running import ROOT

pytestmark = pytest.mark.slow
PAGES = [
    "README.md",
    "CONTRIBUTING.md",
    *(f"docs/{p.name}" for p in sorted(ROOT.glob("docs/*.md"))),
]
# What cannot run here, and what tests it in its stead.
ELSEWHERE = {
    r"sudo|rosdep|source|.*colcon": "needs a robot's ROS",
    r"ros2 launch": "test_nav2.py",
    r"pip install|.*--crop flowers": "test_install.py and test_plugin.py",
    r"greenhouse train strawberry": "test_crop_training.py",
    r"greenhouse (site save-map|route mark .*--click)": "test_operating.py, which plays RViz",
    r"greenhouse hand-eye": "test_hand_eye.py, which renders the board",
    r".*benchmarks": "no test is timed",
}
DONE = set()  # so that a demo on two pages runs once
SERVERS = {
    r".*greenhouse up": "Running ",
    r".*greenhouse console": "The console is at",
    r".*listen.py": "",
}


def commands_of(page):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    return [line for line in (one.partition(" # ")[0].strip() for one in lines) if line]


@pytest.fixture(scope="module")
def desk(tmp_path_factory, data):
    """A user's folder. The README's commands, which come first, fill its `runs`."""
    folder = tmp_path_factory.mktemp("desk")
    (folder / ".venv").symlink_to(sys.prefix)
    links = {
        "examples": ROOT / "examples",
        "config": ROOT / "config",
        "row.mp4": data / "strawberry-video/row.mp4",
    }
    links |= {"my-captures": data / "lettuce-rgbd", "captures": data / "lettuce-rgbd"}
    links |= {
        "photos": data / "lettuce-photos/side-view",
        "my-pictures": data / "strawberry-ripeness",
    }
    for name, target in links.items():
        (folder / name).symlink_to(target)
    shutil.copy(resource("config/params.yaml"), folder / "r1.yaml")
    shutil.copytree(resource("models/strawberry"), folder / "my-model")
    heading, *rows = (data / "lettuce-clouds/measured.csv").read_text().splitlines()
    (folder / "weighed").mkdir()
    (folder / "weighed/measured.csv").write_text("\n".join([heading, *rows[::13]]))
    for row in rows[::13]:
        [cloud] = (data / "lettuce-clouds/clouds").glob(f"{row.partition(',')[0]}.*")
        shutil.copy(cloud, folder / "weighed")
    shutil.copy(cloud, folder / "plant.pcd")
    (folder / "token.txt").write_text("sixteen-characters")
    (folder / "notes.txt").write_text("2026-07-02 Hail in block A.\n")
    (folder / "weather.csv").write_text("date,tmin,tmax,rain\n2026-04-20,-3,9,0\n")
    write_sheet(folder / "spray-log.xlsx", [["date", "product"], ["2026-05-01", "captan"]])
    return folder


def write_sheet(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)


def prepare(desk, page, request):
    """Lays out what a page takes for granted, and gives what stands for its placeholders."""
    typed = {"greenhouse console": "greenhouse console --port 0", "0.0.0.0": "127.0.0.1"}
    if page in ("docs/console.md", "docs/weight.md"):
        shutil.rmtree(desk / "greenhouse-data", ignore_errors=True)
        store = Store(
            shutil.copytree(desk / "runs/season", desk / "greenhouse-data") / "results.sqlite"
        )
        last = patrols(store)[0]["patrol"]
        weighed = [one for one in of_patrol(store, last) if "fresh_weight" in one["traits"]][::10]
        rows = [[one["plant"], 1300 * one["traits"]["fresh_weight"]["value"]] for one in weighed]
        write_sheet(desk / "weights.xlsx", [["plant", "weight (g)"], *rows])
        typed |= {"--patrol ID": f"--patrol {last}"}
    if page == "docs/console.md":
        typed |= {
            "postgresql://grower@barn/greenhouse": request.getfixturevalue("postgres").new_url()
        }
    if page == "docs/weight.md":
        shutil.rmtree(desk / "my-model")
        typed |= {"lettuce weighed/": "lettuce weighed/ --quick"}  # or it renders for minutes
    if page == "docs/robot.md":
        shutil.copy(resource("config/site.yaml"), desk / "site.yaml")
        write_map(site_grid(read_site()), desk / "map.yaml")
    if page in ("docs/operating.md", "docs/ros.md"):
        shutil.rmtree(desk / "greenhouse-data", ignore_errors=True)
    return typed


def serve(command, ready, log, **options):
    with log.open("w") as output:
        server = subprocess.Popen(
            command, stdout=output, stderr=output, start_new_session=True, **options
        )
    deadline = time.monotonic() + 90
    while ready not in log.read_text() and server.poll() is None and time.monotonic() < deadline:
        time.sleep(0.2)
    return server


def stop(server):
    """The example subscriber, being bare rclpy, can hang on its way out."""
    for how in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(server.pid, how)
            server.wait(20)


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)])
def test_the_commands_of_a_page_work(page, desk, request, tmp_path):
    typed = prepare(desk, page, request)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    with ExitStack() as running:
        for written in commands_of(page):
            line = written.removesuffix("&")
            for placeholder, value in typed.items():
                line = line.replace(placeholder, value)
            if any(re.match(pattern, line) for pattern in ELSEWHERE):
                continue
            if " demo " in line and line.removeprefix(".venv/bin/") in DONE:
                continue
            DONE.add(line.removeprefix(".venv/bin/"))
            if line.startswith("export "):
                name, _, environment[name] = line.removeprefix("export ").partition("=")
                continue
            # CI itself runs the Makefile's targets.
            command = ["bash", "-c", re.sub(r"^make ", f"make --dry-run -C {ROOT} ", line)]
            if (
                ready := next((text for p, text in SERVERS.items() if re.match(p, line)), None)
            ) is None:
                result = subprocess.run(
                    command, capture_output=True, text=True, cwd=desk, env=environment, timeout=900
                )
                assert result.returncode == 0, (written, result.stderr)
            else:
                log = tmp_path / f"{time.monotonic()}.log"
                running.callback(
                    stop, server := serve(command, ready, log, cwd=desk, env=environment)
                )
                assert (server.poll(), ready in log.read_text()) == (None, True), (
                    written,
                    log.read_text(),
                )
