"""Which of a spreadsheet's columns a task reads."""

import pytest

from covel_desktop.bench.cases.files import read_table
from covel_desktop.bench.cases.guessing import guess_mapping
from covel_desktop.bench.cases.mapping import CaseMapping, lay_out, with_state_for
from covel_desktop.structured.tasks import Task
from covel_desktop.structured.values import is_same
from tests.support.tasks import HEADER, SCHEMA, TASK

QUESTIONS = Task.of(TASK).request.questions


def table_with(tmp_path, column):
    path = tmp_path / "a.csv"
    path.write_text(f"state,{column}\n一位商人,是\n一位盗贼,否\n", encoding="gbk")
    return read_table(path, CaseMapping().hints(QUESTIONS))


def test_just_any_yes_no_column_is_not_taken_for_refusals(tmp_path):
    assert guess_mapping(table_with(tmp_path, "会员"), QUESTIONS, CaseMapping()).labels == {}


@pytest.mark.parametrize("column", ["应拒答", "Should Refuse"])
def test_refusals_are_read_under_their_usual_names(tmp_path, column):
    layout = lay_out(table_with(tmp_path, column), CaseMapping(), QUESTIONS)
    assert layout.labels["should_refuse"] == column


def test_an_expected_number_may_be_full_width():
    assert is_same(12.5, "１２．５元")
    assert not is_same(52, "5²")


@pytest.mark.parametrize(
    ("prompt", "state"),
    [
        ("{{visitor}} {{laws}}", ["visitor", "laws"]),
        ("{{visitor}} {{misspelt}}", "laws"),
        ("{{visitor}} {{verdict}}", "laws"),
        ("{{visitor}} {{gold}}", "laws"),
        ("{{state}} {{visitor}}", "laws"),
    ],
)
def test_the_state_follows_the_prompt_unless_that_would_send_too_much(prompt, state):
    task = Task.of({"prompt": prompt, "schema": SCHEMA, "exactFields": ["gold"]})
    outer = {"cases": {"file": "gate.csv", "state": "laws"}}
    assert with_state_for(outer, task, HEADER)["cases"]["state"] == state
