import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

from greenhouse_inspector.core.crop import crop_named
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.nodes.settings import NodeSettings
from test.running import GREENHOUSE, greenhouse, records


def processes_naming(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            found += (
                [process.name] if str(folder).encode() in (process / "cmdline").read_bytes() else []
            )
    return found


def until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
    return condition()


def test_the_demo_patrols_eight_stops_through_the_nodes(tmp_path):
    *plants, summary = records(
        greenhouse("demo", "--mode", "single", "--json", "--seed", 5, "--out", tmp_path)
    )
    assert (summary["ros"], summary["stops"], summary["stops_done"], len(plants)) == (True, 8, 8, 8)
    assert summary["plants_measured"] == summary["plants_expected"]
    assert summary["height_rmse"] < 0.007
    assert summary["width_rmse"] < 0.012
    assert "stand-in" in summary["navigator"]
    assert len(list(tmp_path.glob("overlays/*.jpg"))) == 8
    assert len((tmp_path / "plants.csv").read_text().splitlines()) > 8
    assert not processes_naming(tmp_path)


def test_the_default_demo_surveys_the_reference_site(tmp_path):
    *plants, summary = records(greenhouse("demo", "--json", "--seed", 6, "--out", tmp_path))
    assert (summary["ros"], summary["stops_done"], len(plants)) == (True, 8, 240)
    assert summary["plants_measured"] >= 0.98 * summary["plants_expected"]
    assert summary["height_rmse"] < 0.007


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_interrupting_the_demo_leaves_no_process(tmp_path, stop):
    command = [*GREENHOUSE, "demo", "--out", tmp_path]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as demo:
        assert until(lambda: any(tmp_path.glob("patrols/*")), 120)
        os.killpg(demo.pid, stop)
        assert "Traceback" not in demo.communicate(timeout=30)[1]
    assert until(lambda: not processes_naming(tmp_path), 0 if stop == signal.SIGINT else 15)


def test_a_misspelt_parameter_stops_the_start_with_the_nearest_name(tmp_path):
    (tmp_path / "params.yaml").write_text("/**: {ros__parameters: {view: {elevation_degs: 30}}}")
    result = greenhouse("up", "--params", tmp_path / "params.yaml", "--data", tmp_path)
    assert result.returncode == 1
    assert "did you mean 'elevation_deg'" in result.stderr
    assert not processes_naming(tmp_path)


def test_the_shipped_parameter_file_holds_the_defaults():
    given = yaml.safe_load(resource("config/params.yaml").read_text())["/**"]["ros__parameters"]
    settings = NodeSettings.model_validate(given)
    assert settings.model_copy(update={"sections": {}}) == NodeSettings()
    assert len(settings.sections) == 4
    for name, section in settings.sections.items():
        assert crop_named(name).settings_from(section) == crop_named(name).Settings()
