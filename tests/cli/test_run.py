"""`run`: what it sends, and what it makes of the answers."""

import io
import threading
import time
from collections import Counter

import pytest
from scipy import stats

from covel_desktop.contract.protocols import SIMULATED_MODEL
from tests.support.bench import (
    PRICED,
    Bench,
    by_state,
    changed,
    error,
    number_of,
    numbered,
    only,
    outcomes,
    saying,
)
from tests.support.homes import EVALUATION_PROTOCOLS, THREE_QUESTIONS
from tests.support.servers import DROP, Response, simulated


@pytest.fixture
def bench(tmp_path, serve, command):
    return Bench(tmp_path, serve, command)


@pytest.mark.parametrize("protocol", EVALUATION_PROTOCOLS)
def test_the_document_that_scripts_read(protocol, bench):
    bench.write_home(protocol)
    bench.write_set(THREE_QUESTIONS, state="text", labels={"intent": "gold"})
    bench.write_cases(
        [
            ["Text ", "gold", "heat", "shut"],
            ["我向守卫打听", " Talk ", "calm", "TRUE"],
            ["b", "fight", "2", "否"],
            ["c", "", "", ""],
        ]
    )
    document = bench.run()
    candidate, questions = only(document), only(document)["questions"]
    assert (document["run"], candidate["name"], candidate["models"]) == (
        "1",
        "evaluation",
        [SIMULATED_MODEL],
    )
    others = dict.fromkeys(["refused", "incomplete", "failed", "cancelled", "unknown"], 0)
    assert candidate["outcomes"] == {"completed": 3, **others}
    figures = {n: [q["n"], q["accuracy"], q["brier"], q["ece"]] for n, q in questions.items()}
    assert figures == {
        "intent": pytest.approx([2, 0.5, 0.68, 0.3]),
        "heat": pytest.approx([2, 0.5, 0.74, 0.2]),
        "shut": pytest.approx([2, 0.5, 0.4181, 0.41]),
    }
    assert candidate["usage"]["inputTokens"] == 3 * 290
    assert bench.runs("show", 1) == document


def test_latency_percentiles_are_of_the_stored_calls(bench):
    latency = only(bench.run("--repeats", 3))["latencySeconds"]
    seconds = [attempt["seconds"] for attempt in bench.attempts()]
    assert [*latency.values()] == pytest.approx(stats.scoreatpercentile(seconds, [50, 95]))


def test_several_candidates_keep_their_order_and_their_own_answers(bench):
    bench.answer_with(lambda r: saying(0.9 if r.body["model"] == "jev" else 0.1, r))
    document = bench.run("--model", "relay:rival", "--purpose", "evaluation")
    found = [(one["name"], one["questions"]["shut"]["accuracy"]) for one in document["candidates"]]
    assert found == [("relay:rival", 0.25), ("evaluation", 0.75)]
    assert set(Counter(bench.sent).values()) == {2}


@pytest.mark.parametrize("option", ["--purpose", "--model"])
def test_a_misspelt_candidate_gets_no_stand_in(option, bench):
    assert bench.run(option, "evalution", status=1)["error"]["code"] == "CONFIG_ERROR"
    assert not bench.sent


def test_repeats_are_really_asked_and_flips_counted(bench):
    def wavering(request):
        is_second = bench.sent.count(request.body["state"]) == 2
        return saying(0.1 if is_second and number_of(request) < 2 else 0.9, request)

    once = only(bench.run())["questions"]["shut"]
    bench.answer_with(wavering)
    thrice = only(bench.run("--repeats", 3, "--concurrency", 1))["questions"]["shut"]
    assert (len(bench.sent), thrice["n"], thrice["flipRate"]) == (24, 24, 0.25)
    assert (once["flipRate"], once["interval"]) == (None, thrice["interval"])


def test_there_is_no_fallback(bench):
    bench.write_home(fallback="other")
    bench.answer_with(error(500, x_should_retry="false"))
    assert outcomes(bench.run()) == {"failed": 8}
    assert {request.body["model"] for request in bench.server.requests} == {"jev"}


@pytest.mark.parametrize(
    ("state", "sent"), [("text", " 007\n"), (["npc", "text"], {"npc": "1.50", "text": " 007\n"})]
)
def test_only_the_state_columns_are_sent_and_as_written(state, sent, bench):
    bench.write_set(state=state, slices=["note"])
    bench.write_cases([["text", "npc", "shut", "note"], [" 007\n", "1.50", "是的", "private"]])
    bench.run()
    (request,) = bench.server.requests
    assert bench.sent == [sent]
    assert not any(word in str(request.body) for word in ("private", "是的"))


@pytest.mark.parametrize("row", [["b", "ture"], ["b", "true", "extra"], ["", "true"]])
def test_a_bad_row_stops_it_before_anything_is_sent(row, bench):
    bench.write_cases([*numbered(2), row])
    failure = bench.run(status=1)["error"]
    assert (failure["code"], failure["details"]["row"]) == ("CONFIG_ERROR", 4)
    assert (bench.sent, bench.runs()) == ([], {"runs": []})


@pytest.mark.parametrize(
    ("is_terminal", "typed", "calls"), [(False, "y\n", 0), (True, "\n", 0), (True, "y\n", 8)]
)
def test_spending_needs_a_yes(is_terminal, typed, calls, bench, command, monkeypatch):
    keyboard = io.StringIO(typed)
    keyboard.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stdin", keyboard)
    status, _, errors = command("run", bench.set)
    assert (status, len(bench.sent)) == (0 if calls else 1, calls)
    assert "8 calls" in errors


def test_concurrency_is_reached_and_never_passed(bench):
    together, at_once, seen = threading.Barrier(3, timeout=20), set(), []

    def crowded(request):
        at_once.add(number_of(request))
        seen.append(len(at_once))
        if number_of(request):
            together.wait()
            time.sleep(0.01)
        at_once.remove(number_of(request))
        return simulated(request)

    bench.write_cases(numbered(13))
    bench.answer_with(crowded)
    assert outcomes(bench.run("--concurrency", 3)) == {"completed": 13}
    assert max(seen) == 3


def test_the_rate_is_never_passed(bench):
    """A slow machine can only make this safer."""
    bench.write_cases(numbered(20))
    started = time.monotonic()
    bench.run("--rate", 50)
    for place, moment in enumerate(sorted(request.at for request in bench.server.requests)):
        assert moment - started >= (place - 1) / 50


def test_a_429_holds_back_the_next_call_and_is_no_failure(bench):
    bench.write_cases(numbered(2))
    bench.answer_with(error(429, retry_after_ms="100"), simulated)
    document = bench.run()
    first, *later = bench.server.requests
    assert (outcomes(document), only(document)["retries"]) == ({"completed": 2}, 1)
    assert min(request.at for request in later) >= first.at + 0.09


def test_each_way_to_end_has_its_outcome_and_layer(bench, monkeypatch):
    monkeypatch.setenv("COVEL_LLM_RETRY_DISABLED", "1")
    steps = [
        (simulated, "completed", None),
        (error(400, code="content_filter"), "refused", "provider"),
        (Response(200, '{"answers": {}}', stop_after=5), "incomplete", "transport"),
        (error(400, "The field `state` is too long."), "failed", "provider"),
        (DROP, "failed", "transport"),
        (Response(200, "{nonsense"), "failed", "syntax"),
        (lambda request: saying(1.5, request), "failed", "schema"),
        (simulated, "completed", None),
    ]
    bench.answer_with(*(step for step, _, _ in steps))
    figures = only(bench.run("--concurrency", 1))["questions"]["shut"]
    attempts = bench.attempts()
    found = [
        (a["outcome"], a["failures"][-1]["layer"] if a["failures"] else None) for a in attempts
    ]
    assert found == [step[1:] for step in steps]
    assert "is too long" in attempts[3]["failures"][0]["message"]
    assert attempts[5]["response"] == "{nonsense"
    assert (figures["n"], figures["accuracy"], figures["taskSuccess"]) == (2, 0.5, 1 / 8)


def test_when_the_only_case_fails_there_are_no_figures(bench, command):
    bench.write_cases(numbered(1))
    bench.answer_with(error(400))
    candidate = only(bench.run())
    figures = candidate["questions"]["shut"]
    assert [figures[name] for name in ("n", "accuracy", "brier", "ece")] == [0, None, None, None]
    assert (candidate["latencySeconds"]["p50"], candidate["costPerSuccess"]) == (None, None)
    assert "nothing to measure" in command("runs", "show", 1)[1]
    for suffix in ("csv", "jsonl", "html"):
        bench.export(suffix)


def test_a_change_of_version_is_flagged(bench, command):
    bench.answer_with(lambda r: changed(r, model="jev-2" if number_of(r) > 4 else "jev-1"))
    candidate = only(bench.run())
    assert (candidate["models"], candidate["versionChanged"]) == (["jev-1", "jev-2"], True)
    assert "changed during this run" in command("runs", "show", 1)[1]


def test_odd_text_from_a_server_is_stored(bench):
    def odd(request):
        response = changed(request, model="jev\ud800\x00")
        response.headers = {"x-request-id": "caf\xe9"}
        return response

    bench.answer_with(odd, error(400, "\udc00", x_request_id="\xff"), odd)
    assert outcomes(bench.run()) == {"completed": 7, "failed": 1}
    assert len(bench.attempts()) == 8
    bench.export("html")


def test_slices_come_worst_first_and_high_risk_apart(bench):
    rows = [
        [f"gate {n}", n >= 6, "zh" if n < 10 else "en", "high-risk" * (n < 2)] for n in range(20)
    ]
    bench.write_cases([["state", "shut", "language", "kind"], *rows])
    figures = only(bench.run())["questions"]["shut"]
    worst = figures["slices"][0]
    assert (worst["value"], worst["n"], worst["accuracy"]) == ("zh", 10, 0.4)
    assert (figures["highRisk"]["n"], figures["highRisk"]["accuracy"]) == (2, 0)
    assert figures["confidentButWrong"] == 6


def test_the_output_for_people(bench, command):
    bench.answer_with(by_state)
    bench.write_home(**PRICED)
    status, output, _ = command(
        "run", bench.set, "--yes", "--purpose", "other", "--model", "relay:jev"
    )
    assert status == 0
    assert all(words in output for words in ("Accuracy", "Brier", "At a glance", "runs show 1"))
    assert all(words in output for words in ("an estimate", "cost unknown"))
