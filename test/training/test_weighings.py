from datetime import date, datetime

import openpyxl
import pytest

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.training.weighings import read_weighings

CLEAN = "plant,date,weight (g)\nA-r1-c1,2027-01-20,152.5\nA-r1-c2,2027-01-20,98\n"
EXPECTED = [
    ("A-r1-c1", {date(2027, 1, 20)}, pytest.approx(0.1525)),
    ("A-r1-c2", {date(2027, 1, 20)}, pytest.approx(0.098)),
]


def read(path, content=None):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(row.plant, row.dates, row.measured["fresh_weight"]) for row in read_weighings(path)]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace("152.5", "152,5"),
        CLEAN.replace(",", "\t").replace("2027-01-20", "20.01.2027"),
        CLEAN.replace("152.5", '"152,5"').replace("2027-01-20", "1/20/2027"),
        "Harvest, week 3\n\n"
        + CLEAN.replace("\nA", "\n,,\n\nA")
        + "A-r1-c3,2027-01-20,\nTotal,,250.5\n",
        CLEAN.replace("plant,date,weight (g)", "Plant ID, DATE , Fresh Weight [G]").replace(
            "98", "98 g"
        ),
        "Notes;Fresh_weight_kg;Slot;Date\nnice;0,1525;A-r1-c1;20 Jan "
        "2027\n;0,098;A-r1-c2;2027/01/20\n",
    ],
)
def test_sheets_as_people_save_them_read_alike(tmp_path, content):
    assert read(tmp_path / "weights.csv", content) == EXPECTED


@pytest.mark.parametrize("written", ["1,203.5", "1.203,5", "1 203,5", "1203.5"])
def test_grouped_thousands_are_read_where_they_can_mean_nothing_else(tmp_path, written):
    assert read(tmp_path / "a.csv", f"plant;weight g\na;{written}")[0][2] == pytest.approx(1.2035)


def test_a_workbook_reads_alike_from_whichever_sheet_has_the_weights(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Instructions"])
    sheet = book.create_sheet()
    for row in (
        ["Week 3"],
        [],
        ["Plant", "Date", "Weight g"],
        ["A-r1-c1", datetime(2027, 1, 20), 152.5],
        ["A-r1-c2", date(2027, 1, 20), 98],
    ):
        sheet.append([None, *row])
    book.save(tmp_path / "weights.xlsx")
    assert read(tmp_path / "weights.xlsx") == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace(" (g)", ""), "'weight' needs a unit"),
        (CLEAN.replace("(g)", "(kg)"), "line 2: .* check the unit"),
        (CLEAN.replace("weight (g)", "colour"), "fresh weight column"),
        (CLEAN.replace("152.5", "152,5"), "line 2 has more cells"),
        (CLEAN.replace("152.5", '"1,052"'), "line 2: .* may be 1.052 or 1052"),
        (CLEAN.replace("98", "heavy"), "line 3: .* not a positive number"),
        (CLEAN.replace("2027-01-20", "January"), "line 2: 'January' is not a whole date"),
        (CLEAN.replace("A-r1-c2", ""), "line 3: a weight with no plant"),
        (CLEAN.replace("plant", "Süd,plant").encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_doubtful_sheet_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=f"weights.csv.*{message}"):
        read(tmp_path / "weights.csv", content)
