from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covel_desktop.contract.jsontext import compact_json, pretty_json
from covel_desktop.playground import json_view
from covel_desktop.playground.documents import (
    MOST_QUESTIONS,
    from_document,
    to_document,
    to_request,
    wording,
)
from covel_desktop.playground.draft import Draft, DraftError, QuestionDraft, Row, Spot, Value
from covel_desktop.playground.question_sets import examples
from tests.support.drafts import CHOICE, draft_of
from tests.support.strategies import json_values

ASKS = QuestionDraft("ok", "boolean", Value("?"))

names = st.text(min_size=1, max_size=5)
filled = st.one_of(
    st.text(min_size=1, max_size=8).filter(str.strip).map(Value),
    st.just(Value(kind="null")),
    json_values.map(lambda value: Value(pretty_json(value), "json")),
)
values = filled | st.just(Value())
question_drafts = st.builds(
    QuestionDraft,
    names,
    st.sampled_from(["choice", "score", "boolean"]),
    values,
    st.lists(st.builds(Row, names, values), max_size=4, unique_by=lambda row: row.name).map(tuple),
    st.lists(st.builds(Row, st.just(""), filled), max_size=4).map(tuple),
    st.permutations(["true", "false"]).flatmap(
        lambda sides: st.tuples(*(st.builds(Row, st.just(side), values) for side in sides))
    ),
)
drafts = st.builds(
    Draft, values, st.lists(question_drafts, max_size=4, unique_by=lambda q: q.name).map(tuple)
)


def described(criteria, kind):
    fields = {"type": st.just(kind), "instructions": json_values, "criteria": criteria}
    return st.fixed_dictionaries(fields, optional={"note": json_values}).map(
        lambda one: {key: one[key] for key in [*fields, "note"] if key in one}
    )


documents = st.fixed_dictionaries(
    {
        "state": json_values,
        "questions": st.dictionaries(
            names,
            described(st.dictionaries(names, json_values, max_size=4), "choice")
            | described(st.lists(json_values, max_size=4), "score")
            | described(
                st.dictionaries(st.sampled_from(["false", "true"]), json_values, min_size=1),
                "boolean",
            ),
            max_size=3,
        ),
    },
    optional={"cases": json_values, "x-mine": json_values},
).flatmap(lambda one: st.permutations(list(one.items())).map(dict))


@given(drafts)
def test_forms_to_json_to_forms_loses_nothing(draft):
    text = json_view.as_json_text(draft)
    assert json_view.with_json_text(draft, text) == (draft, None)
    # Nor does it lean on remembering the forms: the text alone says it all, in order.
    afresh, fault = json_view.with_json_text(Draft(), text)
    assert (json_view.as_json_text(afresh), fault) == (text, None)
    assert [one.name for one in afresh.questions] == [one.name for one in draft.questions]


@given(documents)
def test_json_to_forms_to_json_loses_nothing(document):
    assert compact_json(to_document(from_document(document))) == compact_json(document)


@pytest.mark.parametrize("name", examples())
def test_example_survives_the_forms(name):
    example = examples()[name]
    assert to_request(example.draft).model_dump_json() == example.request.model_dump_json()


def test_unused_rows_are_dropped_and_blanks_become_null():
    choice = QuestionDraft("a", options=(Row(), Row("x"), Row()))
    levels = tuple(Row("", Value(text)) for text in ("low", "high", " "))
    questions = to_request(Draft(questions=(choice, QuestionDraft("b", "score", levels=levels))))
    first, second = questions.questions.values()
    assert (first.instructions, first.criteria, second.criteria) == (
        None,
        {"x": None},
        ["low", "high"],
    )


@pytest.mark.parametrize(
    ("question", "spot"),
    [
        (ASKS, Spot("name", 1)),
        (replace(ASKS, name=""), Spot("name", 1)),
        (QuestionDraft("q", "boolean"), Spot("instructions", 1)),
        (QuestionDraft("q"), Spot("rows", 1)),
        (QuestionDraft("q", options=(Row("a"), Row("a"))), Spot("rows", 1, 1)),
        (QuestionDraft("q", options=(Row("", Value("lost?")),)), Spot("rows", 1, 0)),
        (QuestionDraft("q", "score", levels=(Row(), Row("", Value("b")))), Spot("value", 1, 0)),
        (QuestionDraft("q", options=(Row("a", Value("[1,", "json")),)), Spot("value", 1, 0, 3)),
    ],
)
def test_error_points_at_its_field(question, spot):
    with pytest.raises(DraftError) as caught:
        to_request(Draft(questions=(ASKS, question)))
    assert caught.value.spot == spot


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ('"Which?",', '"Which?"', 7, "line 7"),
        ('"choice"', '"pick"', 5, "choice, score or boolean"),
        ('"b": "Second"', '"a": "Second"', 9, "twice"),
        ('"state"', '"State"', 1, "missing"),
    ],
)
def test_unreadable_json_is_kept_beside_the_forms_and_its_line_named(old, new, line, words):
    draft = draft_of({"q": CHOICE})
    text = json_view.as_json_text(draft).replace(old, new)
    kept, fault = json_view.with_json_text(draft, text)
    assert kept == replace(draft, unread_json=text)
    assert json_view.as_json_text(kept) == text
    assert (fault.line, words in fault.message) == (line, True), fault


def test_huge_state_stays_out_of_the_json_view_and_survives_an_edit_there():
    draft = draft_of({"q": CHOICE}, "字" * 400_000)
    text = json_view.as_json_text(draft)
    edited, _ = json_view.with_json_text(draft, text.replace("Which?", "What?"))
    assert len(text) < 300
    assert (edited.state, edited.questions[0].instructions.text) == (draft.state, "What?")


def test_too_many_questions_are_refused():
    text = compact_json({"state": "", "questions": dict.fromkeys(range(MOST_QUESTIONS + 1), 1)})
    assert "at most 1000" in json_view.with_json_text(Draft(), text)[1].message


def test_wording_changes_only_with_what_is_sent():
    draft = draft_of({"q": CHOICE})
    hidden = draft.with_question(0, replace(draft.questions[0], levels=(Row("", Value("x")),)))
    swapped = draft.with_question(0, draft.questions[0].with_rows(draft.questions[0].rows[::-1]))
    assert wording(hidden) == wording(draft) != wording(swapped)
