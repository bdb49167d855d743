import pytest

from covel_desktop.bench.cases.guessing import guess_mapping
from covel_desktop.bench.cases.labels import BLANK, HIGH_RISK, UNREADABLE, labels_of
from covel_desktop.bench.cases.mapping import CaseMapping
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.redaction import hide_keys
from tests.bench.cases.case_files import QUESTIONS, check, problems, table_of, write


@pytest.mark.parametrize(
    ("question", "cells", "place"),
    [
        ("intent", ["talk", " Talk ", "ＴＡＬＫ", "talk\u200b"], 0),
        ("intent", ["", " ", None], BLANK),
        ("intent", ["tlak", "0", ["talk"]], UNREADABLE),
        ("rude", ["TRUE", "yes", "是", "1", "1.0", True, 1], 1),
        ("rude", ["False", "N", "否", "0", False, 0.0], 0),
        ("rude", ["maybe", "0.5", "2"], UNREADABLE),
        ("anger", ["2", "2.0", "2,0", "02", "+2", "2E+00", "Furious", 2, 2.0], 2),
        ("anger", ["3", "-1", "1.5", "NaN", "inf", "#N/A", True], UNREADABLE),
    ],
)
def test_labels(question, cells, place):
    assert labels_of(QUESTIONS[question]).read_all(cells) == [place] * len(cells)


def test_a_number_that_could_be_an_index_or_a_level_is_not_guessed():
    levels = labels_of(QUESTIONS["anger"].model_copy(update={"criteria": ["1", "2", "3"]}))
    assert levels.read("2") == UNREADABLE
    assert "could mean any of" in levels.complaint("2")
    assert [levels.read(levels.cell(place)) for place in range(3)] == [0, 1, 2]


def test_a_slip_is_reported_by_row(tmp_path):
    checked = check(write(tmp_path / "a.csv", "text,intent\na, Talk \nb,\nc,tlak\n ,talk\n"))
    assert checked.cases.facts.labels["intent"].tolist() == [0, BLANK]
    with pytest.raises(CovelError, match="Row 4: intent: “tlak” is not one of") as caught:
        checked.require_clean()
    assert [problem["row"] for problem in caught.value.details["rows"]] == [4, 5]


def test_kinds(tmp_path):
    checked = check(write(tmp_path / "a.csv", "text,Kind\na,High risk\nb,高风险\nc,\nd,hihg\n"))
    assert checked.cases.facts.kinds.tolist() == [HIGH_RISK, HIGH_RISK, 0]
    assert list(problems(checked)) == [5]


def test_a_column_called_kind_may_mean_something_else(tmp_path):
    checked = check(write(tmp_path / "a.csv", "text,kind\na,normal\nb,boss\n"))
    assert checked.cases.facts.columns == {"kind": ["normal", "boss"]}


def test_a_key_in_any_cell_stops_its_row_and_is_never_shown(tmp_path):
    key = "sk-test-" + "a1B2" * 12
    content = f"text,intent,note\nuse {key},talk,\na,{key},\nb,talk,{key}\nc,talk,\n"
    checked = check(write(tmp_path / "a.csv", content), hide_keys=lambda t: hide_keys(t, [key]))
    assert checked.cases.states == ["c"]
    assert list(problems(checked)) == [2, 3, 4]
    assert key[:12] not in repr(checked)


def test_a_label_cannot_be_part_of_the_state(tmp_path):
    mapping = CaseMapping(state=("text", "gold"), is_object=True, labels={"intent": "Gold"})
    with pytest.raises(CovelError, match="both a label and part of the state"):
        check(write(tmp_path / "a.csv", "text,gold\na,talk\n"), mapping)


def test_a_mapping_survives_the_set_file():
    given = {"file": "a.csv", "state": ["a"], "labels": {"intent": "g"}, "kind": "k", "own": 1}
    assert CaseMapping.of({"cases": given}).to_json(given) == given


def guess(tmp_path, content, **earlier):
    mapping = CaseMapping(**earlier)
    return guess_mapping(table_of(write(tmp_path / "a.csv", content), mapping), QUESTIONS, mapping)


def test_columns_are_guessed_by_name_and_by_content(tmp_path):
    guessed = guess(tmp_path, "id,line,gold,Rude\na7,Where is the dock?,talk,no\n")
    assert (guessed.state, guessed.labels) == (("line",), {"intent": "gold", "rude": "Rude"})


def test_no_guess_is_made_between_two_fitting_columns(tmp_path):
    assert guess(tmp_path, "text,a,b\nHi,yes,no\n").labels == {}


def test_an_earlier_mapping_stands_where_it_still_fits(tmp_path):
    content = "text,line,a,b\nHi,Ho,yes,no\n"
    guessed = guess(tmp_path, content, state=("line",), labels={"rude": "B"}, slices=("a", "gone"))
    assert guessed == CaseMapping(state=("line",), labels={"rude": "b"}, slices=("a",))


def test_a_setting_that_every_row_repeats_is_not_guessed_to_be_the_state(tmp_path):
    rows = "".join(f"The old dock on a wet night,I greet guard {n}\n" for n in range(9))
    assert guess(tmp_path, "scene,line\n" + rows).state == ("line",)


@pytest.mark.parametrize("last", ["合计,2,", ",Total: 2,", "总计,,2", ",共计 2 条,", "合计"])
def test_a_total_row_is_not_run_as_a_case(tmp_path, last):
    checked = check(write(tmp_path / "a.csv", f"id,text,intent\n1,a,talk\n2,b,\n{last}\n"))
    assert checked.cases.states == ["a", "b"]
    assert "looks like a total" in checked.problems[2].text


@pytest.mark.parametrize("rows", ["a,\nTotal,talk", "Total,\na,", "a,\nTotal war,"])
def test_a_case_may_say_total(tmp_path, rows):
    assert not check(write(tmp_path / "a.csv", f"text,intent\n{rows}\n")).problems


def test_a_slip_in_a_yes_or_no_is_answered_in_the_words_of_the_table():
    assert "No, Yes" in labels_of(QUESTIONS["rude"]).complaint("yse")
