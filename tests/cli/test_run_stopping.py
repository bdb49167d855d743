"""`run` stops when going on would waste money, and goes on later without paying twice."""

import pytest

from covel_desktop.bench.runs import store
from tests.support.bench import (
    PRICE_OF_A_CALL,
    PRICED,
    Bench,
    error,
    number_of,
    numbered,
    only,
    outcomes,
)
from tests.support.homes import ONE_QUESTION, OPENROUTER, write_home
from tests.support.servers import simulated


@pytest.fixture
def bench(tmp_path, serve, command):
    return Bench(tmp_path, serve, command)


def test_a_bad_key_stops_a_long_run_which_resumes_once_mended(bench):
    bench.write_cases(numbered(1000))
    bench.answer_with(error(401))
    stopped = bench.run(status=1)
    assert len(bench.sent) <= 8
    assert (stopped["status"], only(stopped)["notAsked"]) == ("stopped", 1000 - len(bench.sent))
    assert "did not accept the key" in stopped["error"]["message"]
    bench.answer_with(simulated)
    resumed = bench.run("--resume")
    assert (resumed["run"], resumed["status"], resumed["reason"]) == ("1", "finished", None)
    assert (outcomes(resumed), len(bench.sent)) == ({"completed": 1000}, 1000)


@pytest.mark.parametrize(
    ("failure", "words", "calls"),
    [
        (error(402), "out of credit", 1),
        (error(429, code="insufficient_quota"), "out of credit", 1),
        (error(429, retry_after="3600"), "3600 seconds", 1),
        (error(404), "10 calls in a row", 10),
        (error(400), "50 calls in a row", 50),
    ],
)
def test_hopeless_failures_stop_it_and_are_asked_again(failure, words, calls, bench):
    bench.write_cases(numbered(60))
    bench.answer_with(*[simulated] * 5, failure)
    assert words in bench.run("--concurrency", 1, status=1)["error"]["message"]
    assert len(bench.sent) == 5 + calls
    bench.answer_with(simulated)
    assert (outcomes(bench.run("--resume")), len(bench.sent)) == ({"completed": 60}, 55)


def test_cases_that_always_fail_do_not_keep_the_rest_from_being_asked(bench):
    bench.write_cases(numbered(25))
    bench.answer_with(error(403))
    for _ in range(3):
        bench.command("run", bench.set, "--yes", "--resume", "--concurrency", 1)
    bench.answer_with(lambda r: error(403) if number_of(r) < 12 else simulated(r))
    for _ in range(3):
        _, document, _ = bench.command("run", bench.set, "--yes", "--resume", "--json")
    assert outcomes(document) == {"completed": 13, "failed": 12}


def test_an_unusable_key_sends_nothing(bench, folder):
    write_home(folder, keys={"RELAY_API_KEY": "sk-全角"})
    assert bench.run(status=1)["error"]["code"] == "CONFIG_ERROR"
    assert not bench.sent


@pytest.mark.parametrize("cap", [0, 3])
def test_the_cap_on_calls(cap, bench):
    failure = bench.run("--max-calls", cap, status=1)["error"]
    assert (failure["code"], len(bench.sent)) == ("REQUEST_BUDGET_EXCEEDED", cap)
    assert outcomes(bench.run("--resume", "--max-calls", 8 - cap)) == {"completed": 8}
    assert len(bench.sent) == 8


def test_retries_count_against_the_cap_on_calls(bench):
    bench.answer_with(error(500, retry_after_ms="1"))
    bench.run("--max-calls", 6, "--concurrency", 1, status=1)
    assert bench.sent == ["gate 0"] * 4 + ["gate 1"] * 2
    bench.answer_with(simulated)
    assert outcomes(bench.run("--resume")) == {"completed": 7, "failed": 1}


@pytest.mark.parametrize("first", [simulated, error(400)], ids=["answered", "failed"])
@pytest.mark.parametrize(
    ("fields", "price"), [(PRICED, PRICE_OF_A_CALL), ({"protocol": OPENROUTER}, 0.00001)]
)
def test_the_cap_on_cost_counts_calls_in_flight(fields, price, first, bench):
    bench.write_home(**fields)
    bench.write_cases(numbered(40))
    bench.answer_with(first, simulated)
    document = bench.run("--max-cost", f"{5.5 * price:f}", "--concurrency", 32, status=1)
    assert (document["error"]["details"]["cap"], outcomes(document)["completed"]) == ("cost", 5)
    assert only(document)["cost"] == {
        "dollars": pytest.approx(5 * price),
        "isEstimate": fields is PRICED,
    }


def test_with_no_price_only_the_cap_on_calls_can_protect(bench):
    document = bench.run("--max-cost", 1, status=1)
    assert "price is unknown" in document["error"]["message"]
    assert (len(bench.sent), only(document)["cost"]) == (1, None)
    assert outcomes(bench.run("--resume", "--max-cost", 1, "--max-calls", 7)) == {"completed": 8}


def test_a_cap_of_nothing_sends_nothing_at_an_unknown_price(bench):
    bench.run("--max-cost", 0, status=1)
    assert not bench.sent


def test_retry_failed_asks_only_the_failures(bench):
    bench.answer_with(error(400), error(400, code="content_filter"), simulated)
    assert outcomes(bench.run("--concurrency", 1)) == {"completed": 6, "refused": 1, "failed": 1}
    bench.answer_with(simulated)
    document = bench.run("--retry-failed")
    assert (bench.sent, outcomes(document)) == (["gate 0"], {"completed": 7, "refused": 1})
    assert (document["run"], only(document)["attempts"]) == ("1", 9)


def test_retry_failed_never_starts_a_new_run(bench):
    assert "No run has" in bench.run("--retry-failed", status=1)["error"]["message"]
    assert not bench.sent


def test_resuming_takes_corrected_labels(bench):
    bench.run("--max-calls", 3, status=1)
    bench.write_cases([["state", "shut"], *([f"gate {n}", "yes"] for n in range(8))])
    document = bench.run("--resume")
    assert (document["run"], document["correctedLabels"], len(bench.sent)) == ("1", 2, 8)
    assert only(document)["questions"]["shut"]["accuracy"] == 1


@pytest.mark.parametrize("what", ["questions", "cases", "models", "repeats"])
def test_resuming_something_else_is_refused(what, bench):
    bench.run("--max-calls", 3, status=1)
    if what == "questions":
        bench.write_set({"shut": ONE_QUESTION["shut"] | {"instructions": "Closed?"}})
    bench.write_cases(numbered(9 if what == "cases" else 8))
    options = {"models": ["--purpose", "other"], "repeats": ["--repeats", 2]}.get(what, [])
    assert f"changed: {what}." in bench.run("--resume", *options, status=1)["error"]["message"]
    assert len(bench.sent) == 3


def test_resuming_a_finished_run_sends_nothing_but_a_plain_run_asks_afresh(bench, command):
    finished = bench.run("--resume", "--repeats", 2)
    status, document, errors = command("run", bench.set, "--resume", "--json")
    assert (status, document, len(bench.sent)) == (0, finished, 16)
    assert "nothing left to ask" in errors
    assert (bench.run()["run"], len(bench.sent)) == ("2", 24)


def test_a_run_that_is_under_way_is_left_alone(bench):
    bench.run("--max-calls", 3, status=1)
    with store.held(1):
        assert "under way" in bench.runs("delete", 1, status=1)["error"]["message"]
    assert outcomes(bench.run("--resume")) == {"completed": 8}
