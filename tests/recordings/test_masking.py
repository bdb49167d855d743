import json
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from covel_desktop.contract.errors import CovelError
from covel_desktop.gateway import Home
from covel_desktop.recordings.reading import parse_fixture
from covel_desktop.recordings.recording import Event
from covel_desktop.recordings.replay import replay
from covel_desktop.recordings.saving import save
from tests.recordings.recorded import (
    CHAT,
    REFUND,
    RESPONSES,
    TEXT_PROTOCOLS,
    asked_prompt,
    closed,
    home_at,
    judged,
    questions,
    record,
    task,
)
from tests.support.homes import EVALUATION_PROTOCOLS, KEY, TYPESAFE
from tests.support.servers import Response

PROMPT = asked_prompt("Who is there?", 99)
EMAIL = "alice.wonder@example.com"


def chunk(delta, finish=None):
    return json.dumps({"choices": [{"delta": delta, "finish_reason": finish}]})


def with_deltas(recording, deltas):
    """The same call, had the server sent these."""
    data = [*map(chunk, deltas), chunk({}, "stop"), "[DONE]"]
    events = tuple(Event(0, "", one) for one in data)
    return replace(recording, response=replace(recording.response, events=events))


def output_of(shown):
    """As a replay of the file gives it."""
    replayed = replay(parse_fixture(shown.text))
    assert (shown.refusal, replayed.mismatch, replayed.request_change) == ("", "", "")
    return replayed.actual.output


@pytest.mark.parametrize("faults", [[], ["repeat"], ["unknown_event"]])
@pytest.mark.parametrize("protocol", TEXT_PROTOCOLS)
def test_a_word_split_over_events(simulated, mask, protocol, faults):
    reply = {"text": f"To {EMAIL}, now", "reasoning": f"She said {EMAIL.upper()}"}
    asked = asked_prompt(f"Write to {EMAIL}", 99)
    recording = simulated(protocol, asked, {"reply": reply, "faults": faults})
    assert mask(recording).suggestions[0] == EMAIL
    shown = mask(recording, EMAIL)
    assert output_of(shown).replace("*", "") == "To , now"
    assert not any(piece in shown.text.lower() for piece in ("alice", "wonder", "examp", "le.com"))
    assert (shown.suggestions, shown.notes, shown.recording.masked_words) == ([], [], 1)


@pytest.mark.parametrize("protocol", TEXT_PROTOCOLS)
def test_the_protocols_own_words_stay(simulated, mask, protocol):
    words = ["text", "stop", "delta", "type", "DONE", "object", "true", "response", "order", "1"]
    reply = {"json": {"text": "Stop the text, true to type.", "approve": True}}
    shown = mask(simulated(protocol, task(), {"reply": reply}), *words)
    assert json.loads(output_of(shown)) == {"****": "**** the ****, **** to ****.", "approve": True}
    assert shown.notes[-1].startswith("Left where it is part of the structure: text")


@pytest.mark.parametrize("protocol", TEXT_PROTOCOLS)
def test_a_tools_arguments_are_masked_but_not_its_name(simulated, mask, protocol):
    rule = {
        "name": "Named",
        "then": {"argument": "lookup_order.order_id", "in": {"input": "state"}},
    }
    call = {"name": "lookup_order", "arguments": {"order_id": "A-1041"}}
    asked = task(written=REFUND | {"rules": [rule]})
    shown = mask(simulated(protocol, asked, {"reply": {"tool_calls": [call]}}), "a-1041", "order")
    assert output_of(shown) == 'lookup_order({"*****_id":"******"})'


@pytest.mark.parametrize("protocol", [*EVALUATION_PROTOCOLS, *TEXT_PROTOCOLS])
def test_names_and_numbers_in_what_was_asked(simulated, mask, protocol):
    state = {"张三": {"role": "Alice", "type": "Alice", "phone": 13812345678}, "李四": "Bob"}
    asked = {"Alice": {"type": "choice", "criteria": {"张三": "Alice's friend", "other": None}}}
    recording = simulated(
        protocol, (judged if protocol in TEXT_PROTOCOLS else questions)(state, asked)
    )
    words = ["张三", "李四", "Alice", "13812345678"]
    shown = mask(recording, *words)
    assert '"**"' in output_of(shown)
    assert not any(word in shown.text for word in words)
    assert shown.recording.asked["state"] == {
        "**": {"role": "*****", "type": "*****", "phone": 99999999999},
        "***": "Bob",
    }


def test_escapes_and_numbers_in_the_models_json(simulated, mask):
    schema = closed(who={"enum": ["张三😀"]}, note={"type": "string"}, phone={"type": "integer"})
    written = r'{"who":"\u5F20三\ud83d\ude00","note":"a\/b \"Al\"\nick","phone":13812345678}'
    recording = simulated(CHAT, task(written={"schema": schema}))
    split = with_deltas(recording, [{"content": sign} for sign in written])
    shown = mask(split, "张三😀", "a/b", '"Al"', "nick", "13812345678")
    assert json.loads(output_of(shown)) == {
        "who": "***",
        "note": "*** ****\n***",
        "phone": 99999999999,
    }


def test_interleaved_tool_calls_and_overlapping_words(simulated, mask):
    pieces = [(0, '{"a":"Ann L'), (1, '{"b":"Lee'), (0, 'ee Smith"}'), (1, ' Smith"}')]
    deltas = [{"tool_calls": [{"index": n, "function": {"arguments": text}}]} for n, text in pieces]
    shown = mask(with_deltas(simulated(CHAT, PROMPT), deltas), "Ann Lee", "Lee Smith")
    assert output_of(shown) == '({"a":"*************"})\n({"b":"*********"})'


def test_a_mask_that_changes_the_outcome_is_refused(simulated, mask, folder, tmp_path):
    schema = closed(mail={"type": "string", "pattern": "^[a-z.]+@"})
    recording = simulated(
        RESPONSES, task(written={"schema": schema}), {"reply": {"json": {"mail": EMAIL}}}
    )
    with pytest.raises(CovelError, match=r"Expected completed, but got failed \(schema\)"):
        save(mask(recording, EMAIL), tmp_path / "a.ndjson", Home.read(folder), may_replace=True)
    assert not (tmp_path / "a.ndjson").exists()


def test_suggestions_and_a_word_that_is_not_there(simulated, mask):
    personal = ["13812345678", "11010519491231002X", "+44 20 7946 0958", "(555) 010-0199", EMAIL]
    state = "电话{}，身份证{}\n{}\n{}邮箱{}。 Not 2027-01-04, 0.13812345678 or 1799067789000."
    shown = mask(simulated(CHAT, judged(state.format(*personal))), "Nobody", " ")
    assert shown.suggestions == personal
    assert shown.notes == ["Not found in the exchange: Nobody"]


STRAY = "sk-" + "stray0123456789" * 2
ECHOES = {
    "in an error": (TYPESAFE, Response(401, {"error": {"message": f"Bad {KEY}", "code": KEY}})),
    "as a name": (TYPESAFE, Response(200, {KEY: 1, "model": KEY}, {"retry-after": KEY})),
    "escaped": (TYPESAFE, Response(200, '{"a":"' + KEY.replace("-", r"\u002D") + '"}')),
    "in pieces": (
        CHAT,
        Response(
            200,
            f"event: {KEY}\ndata: {KEY}\n\n"
            + "".join(f"data: {chunk({'content': sign})}\n\n" for sign in f"{KEY} {STRAY}"),
            {"content-type": f"text/event-stream; key={KEY}"},
        ),
    ),
}


@pytest.mark.parametrize("echo", ECHOES)
def test_a_planted_key_is_never_written(serve, folder, mask, echo):
    protocol, response = ECHOES[echo]
    server, state = serve(response), {KEY: f"My keys are {KEY} and {STRAY}"}
    home, model = home_at(folder, f"{server.url}/{KEY}/v1?key={KEY}", protocol)
    shown = mask(record(home, model, (judged if protocol == CHAT else questions)(state)))
    assert KEY in server.requests[0].headers["authorization"]
    everything = shown.text + output_of(shown)
    assert "planted" not in everything
    assert "0123456789" not in everything


NAMES = st.sampled_from(["Zoë Q", "张三", 'O"Neil', "a/b\\c", "😀x", EMAIL])
FILLER = st.text(st.sampled_from('kw 码\n\r\t"\\{}[]:,*\u2028\x85\ufeff🐉'), max_size=12)


@pytest.fixture
def structured(simulated):
    return simulated(CHAT, task())


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(NAMES, FILLER, FILLER, st.booleans(), st.lists(st.integers(1, 9), min_size=1))
def test_round_trip(structured, mask, name, before, after, is_escaped, sizes):
    written = json.dumps({"text": before + name + after, "approve": True}, ensure_ascii=is_escaped)
    pieces = []
    while written:
        size = sizes[len(pieces) % len(sizes)]
        pieces.append({"content": written[:size]})
        written = written[size:]
    recording = with_deltas(structured, pieces)
    assert json.loads(output_of(mask(recording)))["text"] == before + name + after
    shown = mask(recording, name)
    assert parse_fixture(shown.text) == shown.recording
    assert len(shown.text.splitlines()) == len(pieces) + 6
    text = json.loads(output_of(shown))["text"]
    assert (len(text), text[len(before) :][: len(name)]) == (
        len(before + name + after),
        "*" * len(name),
    )
    assert text.endswith(after)
