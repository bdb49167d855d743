import json

import pytest
from hypothesis import given

from covel_desktop.contract.jsontext import JsonError, parse_json
from covel_desktop.contract.questions import RequestError, parse_request
from tests.support.homes import ONE_QUESTION
from tests.support.strategies import json_values


def nested(depth):
    value = "x"
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    "state",
    [3, True, {"a": [float("nan")]}, "\ud800", {"\udc00": 1}, {1: 2}, {"a": b""}, nested(5000)],
)
def test_bad_state(state):
    with pytest.raises(RequestError) as caught:
        parse_request({"state": state, "questions": ONE_QUESTION})
    assert caught.value.place == ("state",)


@pytest.mark.parametrize(
    ("question", "place", "words"),
    [
        ({"type": "Choice"}, (), "choice, score or boolean"),
        ({}, (), "choice, score or boolean"),
        ("text", (), "named fields"),
        ({"type": "boolean", "instructions": ""}, (), "what to ask"),
        ({"type": "boolean", "criteria": {"yes": "y"}}, ("criteria", "yes"), "true, false"),
        ({"type": "choice", "criteria": {"": None}}, ("criteria", ""), "name"),
        ({"type": "choice", "criteria": ["a", "b"]}, ("criteria",), "named fields"),
        ({"type": "score", "criteria": ["a", 2]}, ("criteria", 1), "bare number"),
        ({"type": "score", "criteria": ["a"]}, ("criteria",), "2 to 10 levels"),
    ],
)
def test_bad_question_is_named_with_its_place(question, place, words):
    with pytest.raises(RequestError) as caught:
        parse_request({"state": "", "questions": {"q": question}})
    assert caught.value.place == ("questions", "q", *place)
    assert words in caught.value.message


def test_missing_state_is_not_taken_for_null():
    with pytest.raises(RequestError, match="state"):
        parse_request({"State": "typo", "questions": ONE_QUESTION})


@given(json_values)
def test_json_survives_parsing_and_the_contract(value):
    request = parse_request(parse_json(json.dumps({"state": [value], "questions": ONE_QUESTION})))
    assert json.dumps(request.state) == json.dumps([value])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{\n "a": 1\n "b": 2}', "line 3, column 2"),
        ('{"a"：1}', "full-width"),
        ('{"a": 1,}', "comma"),
        ('{"a": 1, "a": 2}', "“a” appears twice"),
        ("[NaN]", "NaN"),
        ("[" * 100_000, "nested"),
        ("9" * 5000, "digits"),
    ],
    ids=range(7),
)
def test_json_errors_say_where_and_why(text, words):
    with pytest.raises(JsonError, match=words):
        parse_json(text)
