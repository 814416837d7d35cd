"""The console in headless Chromium, with the simulated robot on real nodes."""

import csv
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from greenhouse_inspector.nodes.processes import ros_available
from test.running import GREENHOUSE, greenhouse

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = "--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
PLANT_ON_MAP = "plantMap.pixel(plantMap.places[plantMap.data.plant.findIndex(Boolean)])"


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page, errors = browser.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert (errors, page.evaluate("window.pwned")) == ([], None)


@pytest.mark.skipif(not ros_available(), reason="needs ROS")
def test_a_grower_starts_a_patrol_watches_it_opens_a_plant_and_downloads(folder, page):
    command = [*GREENHOUSE, "console", "--sim", "--port", "0", "--data", folder]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as console:
        try:
            page.goto(re.search(r"http://\S+", console.stderr.readline())[0])
            state, slow = page.locator(".state"), {"timeout": 90_000}
            page.get_by_role("button", name="Start patrol").click(**slow)
            page.get_by_role("button", name="Emergency stop", exact=True).wait_for()
            expect(page.get_by_role("button", name="Pause")).to_be_visible(**slow)
            page.get_by_role("button", name="Pause").click()
            expect(page.locator(".reason")).to_contain_text("the operator paused", **slow)
            before = page.evaluate("plantMap.robots[0]")
            page.get_by_role("button", name="Resume").click()
            expect(page.locator(".reason")).to_contain_text("left", **slow)
            assert page.evaluate("plantMap.robots[0]") != before
            expect(state).to_have_text("finished", **slow)

            x, y = page.evaluate(PLANT_ON_MAP)
            page.locator("#map").click(position={"x": x, "y": y})
            expect(page.locator(".chart circle")).to_have_count(22)
            assert page.evaluate("[...document.images].every((image) => image.decode())")

            page.get_by_role("link", name="Harvest").click()
            page.get_by_label("Columns", exact=True).fill("1-2")
            page.get_by_role("button", name="Record").click()
            expect(page.get_by_text("columns 1 to 2")).to_be_visible()

            page.get_by_role("link", name="Patrols").click()
            with page.expect_download() as download:
                page.locator("tbody").get_by_role("link", name="CSV").first.click()
            rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
            assert len(rows) == 32
            assert sum(bool(row["fresh_weight (g)"]) for row in rows) > 24
        finally:
            console.terminate()


def test_the_report_draws_its_map_from_one_file(folder, page, tmp_path):
    file = tmp_path / "report.html"
    assert greenhouse("report", file, "--data", folder).returncode == 0
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(file.as_uri())
    expect(page.locator("#high")).to_contain_text(" g")
    assert asked == [file.as_uri()]
