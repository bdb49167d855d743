from dataclasses import replace
from datetime import datetime

import openpyxl
import pytest

from covel_desktop.contract.errors import CovelError
from tests.bench.cases.case_files import TEXT, check, pairs, problems, write_workbook

ROWS = [["text", "intent"], ["守卫", "talk"]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cases.xlsx"


def test_the_sheet_with_the_columns_is_read(path):
    write_workbook(path, Empty=[], Notes=[["Read me"]] * 5, Cases=ROWS)
    assert pairs(check(path)) == [("守卫", 0)]


def test_between_two_fitting_sheets_the_user_chooses(path):
    write_workbook(path, Old=ROWS, New=[ROWS[0], ["Hi", "fight"]])
    with pytest.raises(CovelError, match="More than one of its sheets"):
        check(path)
    with pytest.raises(CovelError, match="no sheet named “Newer”"):
        check(path, replace(TEXT, sheet="Newer"))
    assert pairs(check(path, replace(TEXT, sheet="New"))) == [("Hi", 1)]


def test_rows_keep_their_numbers_away_from_the_corner(path):
    cells = {"C3": "Title", "C5": "text", "D5": "intent", "C6": "Hi", "D6": "talk", "C9": "Ho"}
    assert check(write_workbook(path, cells, Cases=[])).cases.facts.rows.tolist() == [6, 9]


def test_cells_read_as_the_spreadsheet_shows_them(path):
    texts = [42, 0.1 + 0.2, True, "007", " a\nb ", datetime(2024, 5, 1, 9, 30)]
    write_workbook(path, Cases=[["text", "anger", "rude"], *([text, 2, False] for text in texts)])
    shown = ["42", "0.3", "TRUE", "007", " a\nb ", "2024-05-01 09:30:00"]
    assert pairs(check(path), "anger") == [(text, 2) for text in shown]
    assert pairs(check(path), "rude") == [(text, 0) for text in shown]


def test_an_error_in_a_label_is_not_taken_for_a_blank(path):
    cells = {"B2": "text", "C2": "intent", "B3": "Hi", "C3": "#N/A", "B4": "Ho", "C4": "talk"}
    write_workbook(path, cells, Other=[["#REF!"] * 4] * 4, Cases=[])
    assert problems(check(path)) == {3: "intent: “#N/A” is not one of: talk, fight, other."}


def test_a_merged_label_counts_for_each_of_its_cases(path):
    write_workbook(path, Cases=[[], *([None, *row] for row in [*ROWS, ["Hi"], [], ["Ho"]])])
    book = openpyxl.load_workbook(path)
    for cells in ("C3:C5", "A1:A9", "K3:K4"):
        book.active.merge_cells(cells)
    book.save(path)
    assert pairs(check(path)) == [("守卫", 0), ("Hi", 0), ("Ho", -1)]


def test_a_stray_cell_is_named(path):
    assert list(problems(check(write_workbook(path, {"H900": "x"}, Cases=ROWS)))) == [900]
    with pytest.raises(CovelError, match="as far as cell XFD1048576"):
        check(write_workbook(path, {"XFD1048576": "x"}, Cases=ROWS))


def test_an_empty_workbook(path):
    write_workbook(path, Cases=[])
    for mapping in (TEXT, replace(TEXT, sheet="Cases")):
        with pytest.raises(CovelError, match="It is empty"):
            check(path, mapping)
