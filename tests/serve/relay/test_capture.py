import json

import pytest

from covel_desktop.bench.cases.checking import check_cases
from covel_desktop.bench.cases.files import read_table
from covel_desktop.bench.cases.mapping import CaseMapping
from covel_desktop.bench.cases.saving import cases_path, save_cases
from covel_desktop.bench.cases.worksheet import Worksheet
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.questions import parse_request
from covel_desktop.playground.desk import CaseEdits
from covel_desktop.playground.question_sets import open_set
from covel_desktop.serve.relay.capture import Capture
from tests.support.homes import KEY, ONE_QUESTION, THREE_QUESTIONS, everything_in
from tests.support.servers import Response
from tests.support.trials import post, trial_home


@pytest.fixture
def capture(tmp_path):
    return Capture(tmp_path / "cases", lambda: {KEY})


def arrive(capture, *states, questions=ONE_QUESTION):
    for state in states:
        capture.add(parse_request({"state": state, "questions": questions}))
    capture.write()


def on_the_bench(path):
    request, _, document = open_set(path)
    mapping = CaseMapping.of(document)
    table = read_table(cases_path(str(path), mapping), mapping.hints(request.questions))
    checked = check_cases(table, mapping, request.questions, str)
    checked.require_clean()
    return table, checked


def label_first(path, table, checked):
    """Gives the mapping that the bench would write into the set."""
    edits = Worksheet(table, CaseEdits(), checked.mapping).with_cells({0: {"shut": "true"}})
    sheet = Worksheet(table, edits, checked.mapping)
    return save_cases(sheet, checked.mapping, checked.layout, str(path))


def test_each_set_of_questions_gets_its_distinct_states_without_labels(capture):
    states = ["门关着\u2028\n", {"b": 1, "a": [None]}, ["x"]]
    arrive(capture, *states, *states)
    arrive(capture, "other", questions=THREE_QUESTIONS)
    first, second = capture.cases
    table, checked = on_the_bench(first)
    assert (table.names, checked.cases.states) == (["state"], states)
    assert open_set(second)[2]["questions"] == THREE_QUESTIONS
    assert (list(capture.cases.values()), capture.left_out) == ([3, 1], 0)


def test_what_cannot_be_a_case_is_left_out(capture):
    arrive(capture, None, " ", {}, "字" * 2**19, {"deep": [KEY]}, "kept")
    arrive(capture, "x", questions={"q": {"type": "boolean", "instructions": KEY}})
    assert (list(capture.cases.values()), capture.left_out) == ([1], 6)
    assert KEY.encode() not in everything_in(capture.folder)


def test_limits(capture, monkeypatch):
    monkeypatch.setattr("covel_desktop.serve.relay.capture.MOST_SETS", 1)
    monkeypatch.setattr("covel_desktop.serve.relay.captured_set.MOST_CASES", 2)
    arrive(capture, "a", "b", "c")
    arrive(capture, "d", questions=THREE_QUESTIONS)
    assert (list(capture.cases.values()), capture.left_out) == ([2], 2)


def test_labels_and_new_cases_share_one_file_across_trials(capture):
    arrive(capture, "甲", {"b": 1})
    (path,) = capture.cases
    assert label_first(path, *on_the_bench(path)).file == path.with_suffix(".jsonl").name
    arrive(capture, "甲", "乙")
    arrive(Capture(capture.folder, set), "乙", "丙")
    table, checked = on_the_bench(path)
    assert checked.cases.states == ["甲", {"b": 1}, "乙", "丙"]
    assert table.columns[1] == ["true", None, None, None]


def test_after_the_bench_saved_a_copy_a_new_set_takes_the_new_states(capture):
    arrive(capture, "a")
    (path,) = capture.cases
    stale = on_the_bench(path)
    arrive(capture, "b")
    moved = label_first(path, *stale)
    path.write_text(json.dumps(open_set(path)[2] | {"cases": moved.to_json()}))
    arrive(capture, "a", "c")
    labelled, sequel = (on_the_bench(one) for one in capture.cases)
    assert (labelled[0].columns[1], sequel[1].cases.states) == (["true"], ["c"])
    assert '"b"' in path.with_suffix(".jsonl").read_text()


def test_a_file_that_an_editor_left_without_a_line_end(capture):
    arrive(capture, "a")
    (path,) = capture.cases
    path.with_suffix(".jsonl").write_text('{"state": "a"}')
    arrive(capture, "b")
    assert on_the_bench(path)[1].cases.states == ["a", "b"]


def test_a_set_that_cannot_be_read_is_reported_and_left_alone(capture):
    arrive(capture, "a")
    (path,) = capture.cases
    path.write_text("{")
    arrive(capture, "b")
    assert (path.name in capture.in_words(), path.read_text()) == (True, "{")


def test_states_are_kept_only_when_asked_for_and_even_if_the_call_fails(
    relay, serve, folder, tmp_path
):
    trial_home(folder, serve(Response(500)).url, serve().url)
    for plan, state in (({}, "private"), ({"capture": tmp_path / "cases"}, "wanted")):
        trial = relay(**plan)
        post(trial.url, trial.token, state)
        trial.stop()
    assert [state in everything_in(tmp_path) for state in (b"private", b"wanted")] == [False, True]
    with pytest.raises(CovelError, match="keys"):
        relay(capture=folder / "keys.env")
