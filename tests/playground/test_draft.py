import shutil

import pytest

from covel_desktop.playground.draft import Draft, DraftError, Option, QuestionDraft
from covel_desktop.playground.question_sets import examples
from covel_desktop.storage.preferences import Preferences
from tests.support.homes import FIXTURES

ASKS = QuestionDraft(name="ok", type="boolean", instructions="?")


@pytest.mark.parametrize("name", examples())
def test_example_survives_the_form(name):
    request = examples()[name].request
    assert Draft.of(request).to_request().model_dump_json() == request.model_dump_json()


def test_unused_rows_are_dropped_and_blanks_become_null():
    choice = QuestionDraft(name=" a ", options=[Option(), Option(name="x"), Option()])
    score = QuestionDraft(name="b", type="score", levels=["low", "high", " "])
    questions = Draft(questions=[choice, score]).to_request().questions
    assert (questions["a"].instructions, questions["a"].criteria) == (None, {"x": None})
    assert questions["b"].criteria == ["low", "high"]


@pytest.mark.parametrize(
    ("question", "field", "row"),
    [
        (ASKS, "name", None),
        (ASKS.model_copy(update={"name": " "}), "name", None),
        (QuestionDraft(name="q", type="boolean"), "instructions", None),
        (QuestionDraft(name="q"), "criteria", None),
        (QuestionDraft(name="q", options=[Option(name="a"), Option(name="a ")]), "criteria", 1),
        (QuestionDraft(name="q", options=[Option(description="lost?")]), "criteria", 0),
        (QuestionDraft(name="q", type="score", levels=["a", "", "c"]), "criteria", 1),
    ],
)
def test_error_points_at_its_field(question, field, row):
    with pytest.raises(DraftError) as caught:
        Draft(questions=[ASKS, question]).to_request()
    assert (caught.value.question, caught.value.field, caught.value.offset) == (1, field, row)


def test_format_1_keeps_opening(tmp_path):
    shutil.copytree(FIXTURES / "data-format-1", tmp_path / "data")
    draft, preferences = Draft.load(), Preferences.load()
    assert draft.to_request().state == {"台词": "我向守卫问路。"}
    assert (draft.target, draft.questions[0].levels) == ("model:builtin", ["low", "high"])
    assert (preferences.language, preferences.theme) == ("zh_CN", "dark")


def test_damaged_draft_is_set_aside_not_overwritten(tmp_path):
    Draft(state="precious").save()
    saved = tmp_path / "data" / "draft.json"
    saved.write_bytes(saved.read_bytes()[:-5])
    assert Draft.load() is None
    Draft().save()
    assert b"precious" in next(saved.parent.glob("draft.unreadable-*")).read_bytes()
