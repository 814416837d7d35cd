import csv
import io
import json
import threading
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import cv2
import numpy as np
import pytest
import trimesh
from fastapi.testclient import TestClient

from greenhouse_inspector.console.app import Chores, make_app
from greenhouse_inspector.console.greenhouse import Greenhouse
from greenhouse_inspector.console.guard import Guard
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.records.store import Store
from test.console.conftest import BENCH
from test.running import greenhouse

TOKEN = "a token long enough"
PAGES = (
    "/",
    "/summary",
    "/outlook",
    "/harvest",
    "/alerts",
    "/patrols",
    "/calibration",
    "/report.html",
)


class Robot:
    def __init__(self):
        self.heard = []

    def start(self, orders):
        self.heard.append(orders.mode)

    def obey(self, command):
        self.heard.append(command)


def open_console(folder, host="127.0.0.1", token=None):
    here = Greenhouse(Store(folder / "results.sqlite"), Workspace(folder), {"r1": Robot()})
    client = TestClient(
        make_app(here, Guard(host, token)), "http://localhost:8000", follow_redirects=False
    )
    return here, client


@pytest.fixture
def here(folder):
    here, here.client = open_console(folder)
    return here


def a_plant(client):
    return next(filter(None, client.get("/api/map").json()["plant"]))


def test_every_page_shows_on_an_empty_store(tmp_path):
    _, client = open_console(tmp_path)
    assert {client.get(path).status_code for path in (*PAGES, "/api/map", "/api/forecast")} == {200}
    assert client.get("/plant?id=A-r1-c1").status_code == 404


def test_names_and_notes_stay_text_on_every_page(here):
    client = here.client
    event = {
        "kind": "harvest",
        "bench": BENCH,
        "columns": [8, 8],
        "note": "</td><script>x</script>",
    }
    assert client.post("/api/events", json=event).status_code == 201
    answers = [client.get(path) for path in PAGES]
    answers += [client.get("/plant", params={"id": name}) for name in (a_plant(client), BENCH)]
    for answer in answers:
        assert "<img src=x" not in answer.text
        assert "<script>x" not in answer.text
    assert "&lt;script&gt;x" in client.get("/harvest").text
    assert all(
        line.startswith("\"'=") for line in client.get("/pick-list.csv").text.splitlines()[1:]
    )


def test_a_plant_has_three_weeks_of_history_pictures_and_a_cloud(here):
    client, name = here.client, a_plant(here.client)
    history = client.get("/api/plant", params={"id": name}).json()
    assert len(history) == 21
    last = history[-1]
    for kind in ("close", "thermal", "overlay"):
        answer = client.get(
            f"/api/pictures/{kind}.jpg", params={n: last[n] for n in ("capture", "crop", "index")}
        )
        assert cv2.imdecode(np.frombuffer(answer.content, np.uint8), 1).std() > 15
    cloud = trimesh.load(
        io.BytesIO(client.get("/api/cloud.ply", params={"id": name}).content), "ply"
    )
    assert cloud.vertices[:, 2].max() - 1 == pytest.approx(
        last["traits"]["height"]["value"], abs=0.015
    )
    assert (
        client.get("/api/pictures/close.jpg?capture=../..&crop=lettuce&index=0").status_code == 404
    )


def test_the_api_is_described_and_pages_by_since(here):
    client, found, since = here.client, [], 0
    assert "/api/measurements" in client.get("/api/openapi.json").json()["paths"]
    while (page := client.get("/api/measurements", params={"since": since, "limit": 50}).json())[
        "measurements"
    ]:
        found, since = found + page["measurements"], page["since"]
    exported = list(
        csv.DictReader(client.get("/api/export.csv").content.decode("utf-8-sig").splitlines())
    )
    assert len({(one["place"], one["round"]) for one in found}) == len(exported) == 21 * 32


def test_uploaded_weights_calibrate_the_stored_patrol(here):
    client = here.client
    before = client.get("/api/map").json()
    rows = [
        (plant, 1.4 * grams)
        for plant, grams in zip(before["plant"], before["value"], strict=True)
        if grams
    ]
    csv.writer(sheet := io.StringIO()).writerows([("Plant id", "Weight (g)"), *rows])
    answer = client.post("/api/calibration", files={"sheet": ("weights.csv", sheet.getvalue())})
    assert answer.json()["message"].startswith("Adopted")
    after = client.get("/api/map").json()
    assert sum(filter(None, after["value"])) / sum(filter(None, before["value"])) == pytest.approx(
        1.4, abs=0.05
    )
    refused = client.post("/api/calibration", files={"sheet": ("mine.csv", "a,b\n1,2")})
    assert refused.json()["detail"].startswith("mine.csv: no heading row")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "elsewhere.example:8000"}, 400),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403),
        ({"Origin": "http://localhost:8000", "Sec-Fetch-Site": "same-origin"}, 204),
    ],
)
def test_only_the_consoles_own_pages_can_move_the_robot(here, headers, status):
    assert here.client.post("/api/robots/r1/resume", headers=headers).status_code == status
    assert here.robots["r1"].heard == ["resume"] * (status == 204)


def test_any_other_address_needs_a_token(folder):
    for token in (None, "short"):
        with pytest.raises(InputError, match="needs a token"):
            Guard("0.0.0.0", token)
    here, client = open_console(folder, "0.0.0.0", TOKEN)
    assert client.get("/").headers["location"] == "/login"
    assert client.post("/api/robots/r1/start", json={}).status_code == 401
    assert client.post("/login", data={"token": "wrong"}).status_code == 401
    assert (
        client.get("/api/alerts", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    )
    assert not here.robots["r1"].heard
    assert TOKEN not in client.post("/login", data={"token": TOKEN}).headers["set-cookie"]
    assert client.post("/api/robots/r1/start", json={}).status_code == 204


def test_a_schedule_starts_one_patrol_on_its_days_and_never_late(here, folder):
    given = {"robot": "r1", "at": "06:00", "weekdays": [0, 1]}
    assert here.client.post("/api/schedules", json=given).status_code == 201
    restarted, _ = open_console(folder)
    monday = datetime(2027, 1, 4, 5, 59, 50)
    chores, heard = Chores(restarted, monday), restarted.robots["r1"].heard
    for seconds in (5, 20, 35, -3600, 20):
        chores.do(monday + timedelta(seconds=seconds))
    assert heard == ["survey"]
    for later in (timedelta(days=1, hours=3), timedelta(days=2, seconds=20)):
        chores.do(monday + later)
    assert heard == ["survey"]


def test_alerts_reach_a_webhook_once_even_if_it_was_down(here):
    bodies, statuses = [], iter([500, 200])

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(next(statuses))
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        here.client.put("/api/webhook", json={"url": f"http://127.0.0.1:{server.server_port}/hook"})
        chores = Chores(here, datetime.now())
        for _ in range(5):
            chores.do(datetime.now())
        server.shutdown()
    assert len(bodies) == 2
    assert len(bodies[1]["alerts"]) == len(here.client.get("/api/alerts").json()) > 0
    assert here.workspace.console.stat().st_mode & 0o077 == 0


def test_pictures_are_pruned_only_when_asked_and_records_stay(here, folder):
    captures, name = sorted(folder.glob("captures/*")), a_plant(here.client)
    assert greenhouse("prune", "--older-than", 1, "--yes", "--data", folder).returncode == 0
    with here.store.writing() as (connection, _):
        connection.exec_driver_sql("UPDATE analyses SET time = time - 200000, source = ''")
    assert greenhouse("prune", "--older-than", 1, "--data", folder, input="n\n").returncode == 1
    assert sorted(folder.glob("captures/*")) == captures
    assert greenhouse("prune", "--older-than", 1, "--yes", "--data", folder).returncode == 0
    assert not [*folder.glob("captures/*"), *folder.glob("overlays/*.jpg")]
    assert "not on the console" in here.client.get("/plant", params={"id": name}).text
