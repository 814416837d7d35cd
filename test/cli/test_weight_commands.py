import numpy as np
import pytest

from greenhouse_inspector.records.store import Store
from test.running import greenhouse, records
from test.scenes import dome_on_tray, write_pcd


@pytest.fixture
def weighed(tmp_path):
    """Domes of one density, well above lettuce's."""
    rng, rows = np.random.default_rng(0), ["Plant;Fresh weight (g)"]
    (tmp_path / "set").mkdir()
    for number in range(30):
        radius, height = rng.uniform(0.07, 0.13), rng.uniform(0.08, 0.15)
        write_pcd(
            dome_on_tray(radius, height, 1500, seed=number), tmp_path / "set" / f"p{number}.pcd"
        )
        rows.append(
            f"P{number};{2 / 3 * np.pi * radius**2 * height * 70_000:.1f}".replace(".", ",")
        )
    (tmp_path / "set/measured.csv").write_text("\n".join(rows))
    return tmp_path / "set"


def test_a_calibration_is_adopted_and_recomputing_keeps_the_earlier_values(weighed, tmp_path):
    out = tmp_path / "out"
    before = records(greenhouse("analyze", weighed, "--out", out, "--json"))
    [result] = records(greenhouse("calibrate", weighed / "measured.csv", "--data", out, "--json"))
    assert result["adopted"]
    assert result["after"]["rmse"] < result["before"]["rmse"] / 2
    assert len(list(out.glob("calibrations/*.png"))) == 1
    assert greenhouse("recompute", "--data", out).returncode == 0
    stored = [one.record() for one in Store(out / "results.sqlite").observations(revisions=True)]
    assert stored[:30] == before
    assert stored[30:] == records(greenhouse("analyze", weighed, "--out", out, "--json"))
    assert stored[30]["traits"]["fresh_weight"] != before[0]["traits"]["fresh_weight"]


def test_a_chosen_architecture_is_trained_and_used(weighed, tmp_path):
    assert (
        greenhouse(
            "train", "lettuce", weighed, "--arch", "linear", "--quick", "--out", tmp_path / "m"
        ).returncode
        == 0
    )
    write_pcd(dome_on_tray(0.1, 0.12, 1500, seed=99), tmp_path / "new.pcd")
    [plant] = records(
        greenhouse("analyze", tmp_path / "new.pcd", "--weight-model", tmp_path / "m", "--json")
    )
    assert plant["traits"]["fresh_weight"]["value"] == pytest.approx(
        2 / 3 * np.pi * 0.1**2 * 0.12 * 70, rel=0.08
    )


def test_evaluate_runs_the_papers_study_and_ours(weighed, tmp_path):
    rows = records(
        greenhouse("evaluate", "lettuce", weighed, "--quick", "--json", "--out", tmp_path / "plots")
    )
    paper = {(row["model"], row["inputs"]): row["r2"] for row in rows if row["study"] == "paper"}
    assert len(paper) == 12
    assert paper["linear", "morphology"] > 0.9 > paper["linear", "indices"]
    assert next(row["r2"] for row in rows if row.get("model") == "default") > 0.9
    assert len(list((tmp_path / "plots").glob("*.png"))) == 2
