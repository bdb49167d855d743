import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covel_desktop.bench.cases.checking import check_cases
from covel_desktop.bench.cases.mapping import CaseMapping, lay_out
from covel_desktop.bench.cases.saving import cases_path, save_cases
from covel_desktop.bench.cases.table import Table
from covel_desktop.bench.cases.worksheet import Worksheet, with_state_added
from covel_desktop.contract.errors import CovelError
from covel_desktop.playground.desk import CaseEdits
from tests.bench.cases.case_files import (
    QUESTIONS,
    TEXT,
    check,
    pairs,
    problems,
    table_of,
    write,
    write_workbook,
)

PLAIN = "text,intent\nHi,talk\nHo,talk\n"
RECORDS = [{"text": "守卫", "intent": "talk"}, {"text": "Ho", "intent": "talk"}]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
RELABEL = {0: {"intent": "other"}}


def opened(path, edits=None):
    return Worksheet(table_of(path), edits or CaseEdits(), TEXT)


def edited(path, changes):
    return opened(path, opened(path).with_cells(changes))


def checked(sheet):
    return check_cases(sheet.flattened(), TEXT, QUESTIONS, str)


def save(sheet, path, mapping=TEXT):
    """Returns the file that now has the cases, having seen that it reads back the same."""
    mapping, set_path = replace(mapping, file=path.name), str(path.parent / "set.json")
    before = check_cases(sheet.flattened(), mapping, QUESTIONS, str)
    mapping = save_cases(sheet, mapping, before.layout, set_path)
    after = check(cases_path(set_path, mapping), mapping)
    assert after.cases.states == before.cases.states
    assert after.cases.facts.labels_changed_from(before.cases.facts) == 0
    assert after.cases.facts.columns == before.cases.facts.columns
    return cases_path(set_path, mapping)


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "a.csv", PLAIN)


def test_edits_lie_over_the_file(path):
    sheet = edited(path, {1: {"intent": "fight"}, 2: {"text": "New"}})
    sheet = opened(path, sheet.without([0]))
    assert pairs(checked(sheet)) == [("Ho", 1), ("New", -1)]
    assert [sheet.number(0), sheet.number(1)] == [3, 4]
    assert sheet.is_edited(0, "intent")
    assert not sheet.is_edited(0, "text")
    assert path.read_text() == PLAIN


def test_typing_the_old_value_undoes_an_edit(path):
    assert not edited(path, RELABEL).with_cells({0: {"intent": "talk"}})


def test_a_new_column_needs_a_new_name(path):
    assert opened(path, opened(path).with_column("note")).names == ["text", "intent", "note"]
    with pytest.raises(CovelError, match="Two columns"):
        opened(path).with_column(" Intent")


def test_edits_follow_their_states_when_the_file_changes_outside(path):
    edits = opened(path).with_cells({0: {"intent": "other"}, 1: {"intent": "fight"}})
    write(path, "Intent,Text\ntalk,First\ntalk,Second\ntalk,Hi\n")
    assert pairs(checked(opened(path, edits))) == [
        ("First", 0),
        ("Second", 0),
        ("Hi", 2),
        ("Ho", 1),
    ]


def test_a_removal_never_moves_to_another_case(path):
    edits = opened(path).without([0])
    write(path, "text,intent\nHo,talk\n")
    assert pairs(checked(opened(path, edits))) == [("Ho", 0)]


def test_a_state_cut_short_is_mended_by_typing_it_and_not_by_a_label(path):
    write(path, "text,intent\nWell, well,talk\n")
    sheet = edited(path, RELABEL)
    assert list(problems(checked(sheet))) == [2]
    with pytest.raises(CovelError, match="Row 2"):
        save(sheet, path)
    sheet = opened(path, sheet.with_cells({0: {"text": "Well, well"}}))
    assert pairs(check(save(sheet, path))) == [("Well, well", 2)]


def test_a_state_from_the_playground_is_added_once(path):
    edits = with_state_added(CaseEdits(), TEXT, "New")
    assert checked(opened(path, edits)).cases.states == ["Hi", "Ho", "New"]
    with pytest.raises(CovelError, match="already been added"):
        with_state_added(edits, TEXT, "New")
    with pytest.raises(CovelError, match="exactly these names"):
        with_state_added(edits, replace(TEXT, is_object=True), "Text")


IN_PLACE = {
    "plain.csv": PLAIN,
    "excel.csv": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "gbk.csv": PLAIN.replace("Hi", "我向守卫打听码头怎么走。").encode("gbk"),
    "unended.csv": PLAIN.replace(",", ";").strip(),
    "quoted.csv": '"text","intent"\n"Hi","talk"\n',
    "formula.csv": PLAIN.replace("Ho", "=1+1"),
    "tabs.tsv": PLAIN.replace(",", "\t"),
    "lines.jsonl": LINES,
    "windows.jsonl": LINES.replace("\n", "\r\n"),
    "nulls.jsonl": LINES + '{"text": "Hm", "intent": null}\n',
    "sparse.jsonl": LINES + '{"text": "Hm"}\n',
    "dumped.json": json.dumps(RECORDS, indent=2),
}
COPIED = {
    "title.csv": ("My cases\n\n" + PLAIN, RELABEL),
    "gap.csv": (PLAIN + "\nHm,talk\n", RELABEL),
    "odd-quotes.csv": (PLAIN.replace("Ho", '"Ho"'), RELABEL),
    "wrapped.json": (json.dumps({"version": 1, "cases": RECORDS}), RELABEL),
    "needs-a-guard.csv": (PLAIN.replace("Ho", "- Ho"), {0: {"text": "=1+1"}}),
    "needs-a-bom.csv": (PLAIN, {0: {"text": "守卫"}}),
    "needs-json.csv": (PLAIN, {2: {"text": {"line": "Hi"}}}),
    "needs-unicode.csv": (
        PLAIN.replace("Ho", "Un café noir").encode("cp1252"),
        {0: {"text": "守"}},
    ),
}


@pytest.mark.parametrize("name", IN_PLACE)
def test_in_place_only_the_edited_cell_changes(tmp_path, name):
    path = write(tmp_path / name, IN_PLACE[name])
    before = path.read_bytes()
    assert save(edited(path, RELABEL), path) == path
    assert path.read_bytes() == before.replace(b"talk", b"other", 1)


@pytest.mark.parametrize("name", COPIED)
def test_otherwise_a_copy_is_made(tmp_path, name):
    content, changes = COPIED[name]
    path = write(tmp_path / name, content)
    before = path.read_bytes()
    assert save(edited(path, changes), path).stem == f"{path.stem}.edited"
    assert path.read_bytes() == before


def test_a_workbook_is_copied_once_and_no_other_file_is_replaced(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", Cases=[["text", "intent"], ["守卫", "talk"]])
    before, other = path.read_bytes(), write(tmp_path / "a.edited.csv", "mine")
    copy = save(edited(path, RELABEL), path)
    assert save(edited(copy, {1: {"text": "Hi"}}), copy) == copy
    assert (path.read_bytes(), other.read_text()) == (before, "mine")


def test_a_file_that_changed_since_it_was_read_is_left_alone(path):
    sheet = edited(path, RELABEL)
    write(path, PLAIN + "Theirs,talk\n")
    assert save(sheet, path) != path
    assert path.read_text() == PLAIN + "Theirs,talk\n"


def test_a_read_only_file_is_left_alone(path):
    path.chmod(0o444)
    assert save(edited(path, RELABEL), path) != path
    assert path.read_text() == PLAIN


def test_a_cleared_cell_and_an_unused_new_row_are_saved_in_place(path):
    assert save(edited(path, {0: {"intent": None}, 2: {"text": ""}}), path) == path
    assert path.read_text() == "text,intent\nHi,\nHo,talk\n"


def test_a_json_column_outlives_its_last_value(tmp_path):
    path = write(tmp_path / "a.jsonl", LINES)
    mapping = replace(TEXT, labels={"intent": "intent"})
    save(edited(path, {0: {"intent": None}, 1: {"intent": None}}), path, mapping)
    save(opened(path, opened(path).without([0, 1])), path, mapping)


def test_a_missing_json_field_does_not_become_empty_text(tmp_path):
    path = write(tmp_path / "a.json", '[ {"text": "Hi", "scene": "gate"}, {"text": "Ho"} ]')
    save(edited(path, RELABEL), path, CaseMapping(state=("text", "scene"), is_object=True))


def test_a_first_file_opens_in_excel_as_text(tmp_path):
    edits = with_state_added(with_state_added(CaseEdits(), TEXT, "守卫"), TEXT, "=1+1")
    sheet = Worksheet(Table(), edits, TEXT)
    layout = lay_out(sheet.flattened(), TEXT, QUESTIONS)
    path = tmp_path / save_cases(sheet, TEXT, layout, str(tmp_path / "set.json")).file
    assert path.name == "set.cases.csv"
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert "\n'=1+1" in path.read_text("utf-8")
    assert check(path).cases.states == ["守卫", "=1+1"]


@settings(max_examples=120)
@given(
    st.sampled_from([*IN_PLACE]),
    st.dictionaries(
        st.integers(0, 3),
        st.dictionaries(
            st.sampled_from(["text", "note"]), st.text("=-'\",;\t\r\n a1守é😀", max_size=5)
        ),
    ),
    st.sets(st.integers(0, 1)),
)
def test_what_is_saved_reads_back_the_same(tmp_path_factory, name, changes, removed):
    path = write(tmp_path_factory.mktemp("saved") / name, IN_PLACE[name])
    before = path.read_bytes()
    sheet = opened(path, edited(path, changes).without(removed))
    assert save(sheet, path) == path or path.read_bytes() == before
