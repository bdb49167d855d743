"""Completeness, syntax, schema and domain, in that order; and citations and tool calls."""

import pytest

from covel_desktop.contract.chat import Format
from covel_desktop.gateway.call import outcome_of
from covel_desktop.gateway.failures import layer_of
from covel_desktop.structured.task_work import FINDINGS
from covel_desktop.structured.validators import Findings
from tests.structured.replies import closed, holding, rejection, reply, work

NUMBER = closed(n={"type": "number"})
SMALL = {"name": "Small", "class": "fact", "then": {"field": "n", "below": 10}}
ROLL = {"name": "roll", "parameters": NUMBER}
CITING = {"citations": {"field": "cited", "input": "state"}}


@pytest.mark.parametrize(
    ("given", "layer", "outcome", "fault", "parsed", "fits"),
    [
        (reply({"n": 1}, cut_short=True), "completeness", "incomplete", "performance", None, None),
        (reply('{"n": ', cut_short=True), "completeness", "incomplete", "performance", None, None),
        (
            reply("", ("no", ""), cut_short=True),
            "completeness",
            "incomplete",
            "performance",
            None,
            None,
        ),
        (reply('{"n": ', ("no", "")), "syntax", "failed", "format", False, None),
        (reply({"n": 99, "x": 1}, ("no", "")), "schema", "failed", "format", True, False),
        (reply({"n": 99}), "domain", "failed", "fact", True, True),
        (reply({"n": 99}, ("no", "")), "domain", "failed", "tool", True, True),
    ],
)
def test_the_first_layer_that_fails_is_named(given, layer, outcome, fault, parsed, fits):
    error = rejection(work(NUMBER, rules=[SMALL]), given)
    assert (layer_of(error), error.details["layer"], outcome_of(error)) == (layer, layer, outcome)
    found = error.findings
    assert (found.fault, found.parsed, found.fits, found.is_rejected) == (fault, parsed, fits, True)


def test_a_reply_that_passes():
    schema = holding(
        n={}, ok={"type": "boolean"}, deep=holding(mood={"enum": ["平静", 2]}), gone={"enum": ["a"]}
    )
    task = work(schema, rules=[SMALL], exactFields=["n"], refusal={"field": "ok", "is": False})
    result = task.read("", reply({"n": 1, "ok": False, "deep": {"mood": 2}}))
    assert {name: [*dict(one).values()][1] for name, one in result.answers.items()} == {
        "ok": 0,
        "deep.mood": "2",
        "expected_tool": "none",
        "should_refuse": 1,
    }
    assert result.provider_metadata[FINDINGS] == Findings(True, True, refuses=True, values={"n": 1})


@pytest.mark.parametrize("format", Format)
@pytest.mark.parametrize(
    "text",
    [
        *("", " ", "Yes.", 'Here: {"n": 1}', '{"n": 1} Done.', "{'n': 1}", '{"n": 1,}'),
        *('{"n": NaN}', '{"n": 1e999}', '{"n": 1, "n": 2}', '{"n": "\\ud800"}', '{"n"：1}'),
        pytest.param("[" * 500 + "]" * 500, id="deep"),
        pytest.param("```" + "\n" * 1000, id="endless block"),
    ],
)
def test_nothing_but_strict_json_passes(format, text):
    assert rejection(work(format=format), reply(text)).layer == "syntax"


@pytest.mark.parametrize("format", Format)
@pytest.mark.parametrize("text", ["```json\n{}\n```", " ```JSON \r\n\r\n{}\r\n```\n", "```\n{}```"])
def test_a_code_block_passes_only_where_nothing_demands_json(format, text):
    assert (rejection(work(format=format), reply(text)) is None) == (format is Format.PROMPT)


@pytest.mark.parametrize("text", ["null", "[]", '"a"', "1"])
def test_other_json_than_an_object(text):
    assert rejection(work(), reply(text)).layer == "schema"


@pytest.mark.parametrize("text", ["", "Let me roll."])
def test_a_reply_may_only_propose_tools(text):
    task = work(NUMBER, tools=[ROLL], rules=[SMALL], refusal={"field": "n", "isEmpty": True})
    result = task.read("", reply(text, ("roll", {"n": 20}), ("roll", {"n": 6})))
    assert result.answers["expected_tool"].choice == "roll"
    assert result.provider_metadata[FINDINGS] == Findings(tool_calls=2, valid_tool_calls=2)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (("Roll", {"n": 1}), "“Roll”, a tool that the task lacks"),
        (("", {"n": 1}), "a tool that the task lacks"),
        (("roll", ""), "n: This is required"),
        (("roll", {"n": "1"}), "n: This must be of the type"),
        (("roll", '{"n": '), "ends too early"),
        (("roll", '{"n": 1e999}'), "JSON cannot express"),
        (("roll", '{"n": 1, "\\ud800": 1}'), "broken Unicode"),
    ],
)
def test_a_wrong_tool_call(call, said):
    error = rejection(work(tools=[ROLL]), reply("", ("roll", {"n": 1}), call))
    assert (error.layer, error.findings.fault) == ("domain", "tool")
    assert (error.findings.tool_calls, error.findings.valid_tool_calls) == (2, 1)
    assert said in error.message


@pytest.mark.parametrize(
    "offered",
    [["P1-v2", "政策3"], '["P1-v2", "政策3"]', "见P1-v2：退款。另见第2政策3条", "p1-v2, 政策3."],
)
@pytest.mark.parametrize("invented", ["P1", "v2", "P1-v", "P1-v20", "政策30", ""])
def test_citations_must_have_been_offered(offered, invented):
    task, cited = work(**CITING), ["P1-v2", "政策3"]
    assert rejection(task, reply({"cited": cited}), offered) is None
    error = rejection(task, reply({"cited": [*cited, invented]}), offered)
    assert (error.layer, error.findings.fault) == ("domain", "citation")
    assert (error.findings.cited, error.findings.cited_existing) == (3, 2)


def test_citations_inside_objects():
    task = work(citations={"field": "claims.source", "input": "documents.id"})
    state = {"documents": [{"id": 1}, {"id": "b", "text": "c"}]}
    claims = [{"source": "1"}, {"source": ["b", "c"]}, {}]
    assert rejection(task, reply({"claims": claims}), state).cause.endswith("given: c.")
