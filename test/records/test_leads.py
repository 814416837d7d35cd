from datetime import date, datetime, timedelta, timezone

import openpyxl
import pytest

from benchmarks.leads import CASES, understood
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.records.leads.diary import Diary
from greenhouse_inspector.records.leads.weather import spells
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.vision.sentences import SentenceEncoder
from test.running import greenhouse, records

NOTES = """Orchard diary 2026
# 2026
Feb 3: hard frost, -8
22 April 2026 - Full bloom
24 April: Frost this morning, flowers browned in the hollow
2026-06-10
- no hail this week
- mowed
2026-06-18 Hail for ten minutes in block A
2026-07-02 Hail hit block B
2026-10-20 Hailstorm after the harvest
"""


@pytest.fixture(scope="module")
def text_model():
    try:
        SentenceEncoder()
    except InputError as error:
        pytest.skip(str(error))


def read(path, content):
    path.write_text(content, "utf-8")
    (diary := Diary()).read(path, 2026)
    return diary


@pytest.mark.parametrize(
    "content",
    [
        "date,tmin,tmax\n2026-04-23,1,9\n2026-04-24,-2.5,10\n",
        "\ufeffStation 4\r\n\r\nDate;Min temp (°C);Max temp (°C)\r\n"
        "23.04.2026;1;9\r\n\r\n24.04.2026;-2,5;10\r\n",
        "DAY\tLow (F)\tHigh (F)\n4/23/26\t33.8\t48\n4/24/26\t27.5\t50\n",
        "timestamp,temperature\n2026-04-24 04:00,\u22122.5\n2026-04-24 14:00,10\n",
    ],
)
def test_weather_as_people_save_it_gives_the_same_spell(tmp_path, content):
    [spell] = spells(read(tmp_path / "weather.csv", content).readings)
    assert (spell.cause, spell.first, spell.quote) == ("frost", date(2026, 4, 24), "down to -2.5 C")


def test_notes_and_a_workbook_give_dated_entries(tmp_path):
    entries = read(tmp_path / "notes.txt", NOTES).entries
    assert [(str(one.day), one.where) for one in entries[2:5]] == [
        ("2026-04-24", "notes.txt:5"),
        ("2026-06-10", "notes.txt:7"),
        ("2026-06-10", "notes.txt:8"),
    ]
    book = openpyxl.Workbook()
    for row in (
        ["Date", "Block", "Work", "kg"],
        [date(2026, 5, 2), "A", "Captan", 2],
        [None, "B", "Mowed"],
    ):
        book.active.append(row)
    book.save(tmp_path / "log.xlsx")
    (diary := Diary()).read(tmp_path / "log.xlsx", 2026)
    assert [(one.day.day, one.block, one.text) for one in diary.entries] == [
        (2, "A", "Captan"),
        (2, "B", "Mowed"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("w.csv", "date,tmax\n2026-07-01,95", "line 2: .*Fahrenheit"),
        ("w.csv", "date,rain\n2026-07-01,lots", "line 2: rain 'lots' is not a number"),
        ("w.csv", "date,rain\n04/05/2026,3", "day or the month first"),
        ("n.txt", "It hailed.", "nothing in it is dated"),
    ],
)
def test_unclear_records_are_refused(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / name, content)


def test_denials_and_routine_work_are_no_leads(text_model):
    quiet = [line for line, causes in CASES["building"].items() if not causes]
    assert "no hail this week" in quiet
    assert not any(understood(quiet))


def test_leads_are_of_the_block_the_season_and_the_kind(text_model, tmp_path):
    seen = {
        "source": "c",
        "capture": "c",
        "crop": "apple",
        "label": "apple",
        "traits": {"row": Value("A", "word")},
    }
    seen["time"] = datetime(2026, 9, 15, tzinfo=timezone.utc)
    Store(Workspace(tmp_path).database).add(
        [
            Observation(index=n, flags=(flag,), **seen)
            for n, flag in enumerate(["damaged", "damaged", "misshapen"])
        ]
    )
    (tmp_path / "notes.txt").write_text(NOTES)
    days = (date(2026, 5, 1) + timedelta(n) for n in range(40))
    (tmp_path / "weather.csv").write_text(
        "date,leaf wetness (h)\n" + "".join(f"{d},{20 * (d.day in (20, 21))}\n" for d in days)
    )
    sprays = "".join(f"2026-{day},Sprayed captan\n" for day in ("04-20", "05-01", "06-01", "06-12"))
    (tmp_path / "log.csv").write_text("date,work\n" + sprays)
    damaged, misshapen = records(
        greenhouse(
            "leads", "notes.txt", "weather.csv", "log.csv", "--data", ".", "--json", cwd=tmp_path
        )
    )
    assert (damaged["anomaly"], damaged["block"], damaged["fruit"]) == ("damaged", "A", 2)
    assert damaged["leads"][0]["record"] == "Hail for ten minutes in block A"
    assert {(one["cause"], one["from"]) for one in damaged["leads"][1:]} == {
        ("wetness", "2026-05-20"),
        ("missed_spray", "2026-05-01"),
        ("frost", "2026-04-24"),
    }
    assert [one["where"] for one in misshapen["leads"]] == ["notes.txt:5", "notes.txt:9"]
