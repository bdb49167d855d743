"""A task as it is written, the request that it makes, and models that cannot take it."""

import json
from dataclasses import replace

import pytest

from covel_desktop.contract.chat import PROMPT_VERSION, ChatRequest, Format, Tool
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.questions import RequestError
from covel_desktop.contract.validation import dotted
from covel_desktop.gateway import Home
from covel_desktop.home.abilities import Abilities
from covel_desktop.structured.task_work import TaskWork
from covel_desktop.structured.tasks import Task
from tests.structured.replies import closed, holding, work
from tests.support.homes import CHAT, table, write_home

SCHEMA = closed(ok={"type": "boolean"}, items={"items": closed(price={})}, **{"a.b": {}})
TOOL = {"name": "roll", "parameters": closed(sides={})}


def rule(**condition):
    return {"rules": [{"name": "A rule", "then": condition}]}


@pytest.mark.parametrize(
    ("written", "place"),
    [
        ({"schema": []}, "schema"),
        ({"schema": holding(a={"type": 5})}, "schema.properties.a.type"),
        ({"schema": holding(should_refuse={"type": "boolean"})}, "schema.properties.should_refuse"),
        ({"schema": holding(**{f"f{n}": {"enum": [1]} for n in range(201)})}, "schema"),
        ({"promt": "{{state}}"}, "promt"),
        ({"prompt": "The same for all."}, "prompt"),
        ({"tuned": {"a": {"prompt": "The same for all."}}}, "tuned.a.prompt"),
        ({"tuned": {"a": {"format": "text"}}}, "tuned.a.format"),
        ({"reasoning": True}, "reasoning"),
        ({"maxOutputTokens": 0}, "maxOutputTokens"),
        ({"temperature": 3}, "temperature"),
        ({"tools": [TOOL, TOOL]}, "tools[1]"),
        ({"tools": [TOOL | {"name": "none"}]}, "tools[0].name"),
        ({"tools": [TOOL | {"name": "two words"}]}, "tools[0].name"),
        ({"tools": [TOOL | {"parameters": {}}]}, "tools[0].parameters.type"),
        ({"citations": {"field": "cited", "input": "a"}}, "citations"),
        ({"exactFields": ["ok"]}, "exactFields"),
        ({"exactFields": ["gone"]}, "exactFields"),
        ({"refusal": {"field": "gone", "is": 1}}, "refusal"),
        ({"rules": [{"name": "A rule", "then": []}]}, "rules[0].then"),
        (rule(field="ok"), "rules[0].then[0]"),
        (rule(field="ok", input="a", has=1), "rules[0].then[0]"),
        (rule(field="ok", equals=1), "rules[0].then[0].equals"),
        (rule(field="ok", above="many"), "rules[0].then[0]"),
        (rule(field="items.prize", above=1), "rules[0]"),
        (rule(field="ok", has={"field": "gone"}), "rules[0]"),
        (rule(argument="rest.sides", above=1), "rules[0]"),
        (rule(argument="roll.side", above=1), "rules[0]"),
    ],
)
def test_an_error_names_its_place(written, place):
    with pytest.raises(RequestError) as caught:
        Task.of({"schema": SCHEMA, "tools": [TOOL]} | written)
    assert dotted(caught.value.place) == f"task.{place}"


@pytest.mark.parametrize("given", [None, [], "a task", {}, {"schema": SCHEMA, "system": "\ud800"}])
def test_what_is_no_task(given):
    with pytest.raises(RequestError, match=r"^task"):
        Task.of(given)


def test_paths_may_pass_through_lists_and_hold_dots():
    paths = ["items.price", "a.b"]
    assert Task.of({"schema": SCHEMA, "exactFields": paths}).exact_fields == paths


def test_inputs_are_checked_against_the_columns():
    written = {"schema": SCHEMA, "prompt": "{{ 问题 }} {{state}}"} | rule(input="order.id", has=1)
    task = Task.of(written)
    assert task.columns == ["问题", "order"]
    task.check_inputs(["问题", "order"], is_object=True)
    with pytest.raises(RequestError, match=r"task\.rules\[0\]: “order\.id” is not part"):
        task.check_inputs(["问题"], is_object=True)
    with pytest.raises(RequestError, match=r"task\.prompt: “问题” is not part"):
        task.check_inputs(["问题"], is_object=False)


@pytest.mark.parametrize(
    ("prompt", "state", "filled"),
    [
        ("<{{state}}>", "a {{state}} \\1 {0}", "<a {{state}} \\1 {0}>"),
        ("{{a}}|{{b}}", {"a": "{{b}}", "b": "{{a}}"}, "{{b}}|{{a}}"),
        ("{{state}}", {"门": [1, True]}, '{"门":[1,true]}'),
        ("{{state}}", {"state": "Ohio", "a": 1}, "Ohio"),
        ("{{ my column }}{{state.a.b}}", {"my column": 0, "a": '{"b": false}'}, "0false"),
        ("[{{a}}]", {"a": None}, "[]"),
        ('{"a":{"b":{{a}}}} {{"c": 1}} {a}', {"a": 1}, '{"a":{"b":1}} {{"c": 1}} {a}'),
    ],
)
def test_placeholders(prompt, state, filled):
    request = work(prompt=prompt, system=prompt).request(state)
    assert (request.prompt, request.system) == (filled, filled)


@pytest.mark.parametrize("format", Format)
def test_each_format_says_the_schema_one_way(format):
    request = work(SCHEMA, format, system="Be brief.", tools=[TOOL]).request("Hello")
    assert (request.version, request.tools) == (PROMPT_VERSION, (Tool(description="", **TOOL),))
    assert request.json_mode == (format is Format.JSON)
    if format is Format.SCHEMA:
        assert (request.schema, request.system) == (SCHEMA, "Be brief.")
    else:
        assert (request.schema, json.loads(request.system.splitlines()[-1])) == (None, SCHEMA)


def test_tuning_changes_only_its_own_candidate():
    task = Task.of({"schema": SCHEMA, "reasoning": "low", "tuned": {"a": {"reasoning": 2000}}})
    requests = [TaskWork(task.tuned_for(name), Format.SCHEMA).request("") for name in "ab"]
    assert [request.reasoning for request in requests] == [2000, "low"]


@pytest.mark.parametrize(
    ("wish", "said"),
    [
        ({"schema": SCHEMA}, "without structured output"),
        ({"tools": (Tool(description="", **TOOL),)}, "Tool calls"),
        ({"reasoning": "low"}, "Reasoning"),
        ({"max_tokens": 101}, "at most 100 tokens"),
    ],
)
def test_only_what_a_model_is_known_to_lack_is_refused(folder, wish, said):
    known = table("http://localhost", CHAT, features=["streaming"], maxOutputTokens=100)
    home = Home.read(
        write_home(folder, {"a": known, "b": table("http://localhost", CHAT, model="b")})
    )
    limited, unknown = (Abilities.of(home, home.purposes[name].model, name) for name in "ab")
    plain = ChatRequest("hi", 100, json_mode=True, reasoning="none")
    limited.require(plain, "a")
    unknown.require(replace(plain, **wish), "b")
    with pytest.raises(CovelError, match=said):
        limited.require(replace(plain, **wish), "a")
