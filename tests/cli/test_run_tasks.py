"""Structured tasks on the bench, from the command line."""

import csv
import json

import pytest

from covel_desktop.bench.runs import store
from tests.support.homes import CHAT, KEY, everything_in, table, write_home
from tests.support.servers import chat_reply
from tests.support.tasks import EVERY_WAY, SCHEMA, case, chat_home, says, write_task

ANTHROPIC = "anthropic-messages-v1"
TEXT_PROTOCOLS = [CHAT, "openai-responses-v1", ANTHROPIC, "google-generative-ai-v1"]
PRICES = {"inputPerMToken": 1.0, "outputPerMToken": 10.0}


@pytest.fixture
def run_task(command, tmp_path):
    def run(cases, *options, **changes):
        return command("run", write_task(tmp_path, cases, **changes), "--yes", "--json", *options)

    return run


@pytest.fixture
def every_way(run_task, folder, simulator):
    def run(protocol=CHAT, **fields):
        cases, steps, _ = zip(*EVERY_WAY.values(), strict=True)
        server = chat_home(folder, simulator, *steps, protocol=protocol, **fields)
        status, printed, _ = run_task(cases)
        assert status == 0
        return server, printed

    return run


@pytest.mark.parametrize("protocol", TEXT_PROTOCOLS)
def test_every_way_to_succeed_or_fail_is_counted_and_classed(every_way, protocol):
    server, printed = every_way(protocol)
    (candidate,) = printed["candidates"]
    task = candidate["task"]
    classes = {row: name for name, rows in task["failureRows"].items() for row in rows}
    assert [classes.get(row) for row in range(2, 18)] == [c for _, _, c in EVERY_WAY.values()]
    assert {name: count for name, count in candidate["outcomes"].items() if count} == {
        "completed": 7,
        "refused": 2,
        "incomplete": 2,
        "failed": 5,
    }
    rates = {name: (one["n"], one["rate"]) for name, one in task.items() if "rate" in one}
    assert rates == {
        "success": (16, 4 / 16),
        "parsed": (9, 8 / 9),
        "schemaPassed": (9, 7 / 9),
        "fieldAccuracy": (12, 8 / 12),
        "citedIdsExist": (8, 7 / 8),
        "toolArgumentsValid": (3, 2 / 3),
    }
    assert task["refusals"] == {"right": 2, "wrong": 1, "missed": 1}
    assert (candidate["name"], candidate["simulated"], printed["comparison"]) == (
        "plugin",
        True,
        "fixed",
    )
    assert candidate["chat"]["firstTokenSeconds"]["p50"] > 0
    assert len(server.requests) == 16, "a proposed tool is never answered"


def test_the_record_names_the_layer_and_keeps_the_trace(every_way, command, tmp_path):
    every_way()
    command("runs", "export", 1, tmp_path / "calls.jsonl")
    lines = map(json.loads, (tmp_path / "calls.jsonl").read_text("utf-8").splitlines())
    calls = {line["state"]["visitor"].strip("<>"): line for line in lines}
    layers = {"long": "completeness", "prose": "syntax", "misfit": "schema", "rule": "domain"}
    assert {name: calls[name]["failures"][-1]["layer"] for name in layers} == layers
    states = [step["state"] for step in calls["right"]["trace"] if step["state"]]
    assert states == ["streaming", "stopped", "ended", "completed"]
    assert calls["prose"]["response"] == "Come in!"
    assert KEY.encode() not in everything_in(tmp_path / "data")


def test_reports_say_why_and_that_it_was_simulated(every_way, command, tmp_path):
    every_way()
    for name in ("run.html", "run.csv"):
        command("runs", "export", 1, tmp_path / name)
    for text in (command("runs", "show", 1)[1], (tmp_path / "run.html").read_text("utf-8")):
        words = " ".join(text.split())
        assert "These answers are simulated" in words
        assert "gold is “6”, and should be “5”." in words
    with (tmp_path / "run.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["class"] or None for row in rows] == [c for _, _, c in EVERY_WAY.values()]
    assert {row["version"] for row in rows} == {"covel-simulated"}
    exact = [(row["gold: answer"], row["gold: right"]) for row in rows]
    assert (exact[0], exact[1], exact[5]) == (("5", "true"), ("6", "false"), ("", ""))


def test_a_class_can_be_corrected_and_a_label_rescored(every_way, command, tmp_path):
    every_way()
    assert command("runs", "classify", 1, 4, "Fact")[0] == 0
    assert "No call of a task failed" in command("runs", "classify", 1, 2, "fact")[2]
    cases = [one for one, _, _ in EVERY_WAY.values()]
    cases[1] = case("fact", gold="6.0")
    printed = command("runs", "rescore", 1, write_task(tmp_path, cases), "--json")[1]
    task = printed["candidates"][0]["task"]
    assert (task["failureRows"]["fact"], task["success"]["rate"]) == ([4], 5 / 16)


def test_a_reply_that_fails_a_check_is_paid_for_and_not_asked_again(every_way, command, tmp_path):
    server, printed = every_way(pricing=PRICES)
    (candidate,), records = printed["candidates"], store.load(1).records
    prose = list(EVERY_WAY).index("prose")
    paid = (records.input_tokens[prose] + 10 * records.output_tokens[prose]) / 1e6
    assert records.costs[prose] == pytest.approx(paid)
    assert candidate["costPerSuccess"]["dollars"] == pytest.approx(candidate["cost"]["dollars"] / 4)
    command("run", tmp_path / "gate.json", "--yes", "--retry-failed")
    assert ["<broken>" in str(request.body) for request in server.requests[16:]] == [True]


def test_a_model_that_fails_every_check_is_measured_to_the_end(run_task, folder, simulator):
    chat_home(folder, simulator, {"reply": {"text": "No."}})
    status, printed, _ = run_task([case(n) for n in range(60)])
    assert (status, printed["candidates"][0]["task"]["parsed"]) == (0, {"n": 60, "rate": 0})


def test_the_cap_on_cost_counts_replies_that_fail(run_task, folder, simulator):
    server = chat_home(folder, simulator, {"reply": {"text": "No. " * 1000}}, pricing=PRICES)
    status, printed, _ = run_task([case(n) for n in range(60)], "--max-cost", "0.05")
    assert (status, len(server.requests)) == (1, 4)
    assert printed["candidates"][0]["cost"]["dollars"] <= 0.05


def test_a_slow_stream_times_out_and_a_429_is_retried(run_task, folder, simulator):
    limited = {"times": 1, "faults": [{"type": "rate_limit", "retry_after": 0}]}
    chat_home(folder, simulator, limited, says("slow", pace=0.5), says("right"))
    candidate = run_task([case("right"), case("slow")], timeoutSeconds=1.5)[1]["candidates"][0]
    assert (candidate["chat"]["timeouts"], candidate["retries"]) == (1, 1)
    assert candidate["task"]["failureRows"]["performance"] == [3]


@pytest.mark.parametrize(
    ("fields", "options", "words"),
    [
        ({"features": ["streaming", "function_calling"]}, [], "without structured output"),
        ({"features": ["streaming", "structured_output"]}, [], "without “Tool calls”"),
        ({"features": ["function_calling"]}, ["--format", "json"], "without “Streaming”"),
        ({"maxOutputTokens": 100}, [], "at most 100 tokens"),
        ({"protocol": ANTHROPIC}, ["--format", "json"], "has no JSON mode"),
        ({"protocol": "typesafe-systemone-v1"}, [], "does not write text"),
        ({}, ["--model", "builtin"], "does not write text"),
        ({}, ["--judge", "relay:small"], "A task has no judge"),
        ({}, ["--tuned"], "None of these models"),
    ],
)
def test_what_cannot_work_is_refused_before_spending(
    run_task, folder, simulator, fields, options, words
):
    server = chat_home(folder, simulator, **fields)
    status, printed, _ = run_task([case("right")], *options)
    assert (status, server.requests) == (1, [])
    assert words in printed["error"]["message"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"prompt": "{{verdict}}"}, "task.prompt: “verdict” is not part of the state"),
        ({"exactFields": ["cited"]}, "No column is named “cited”"),
        ({"system": f"Use {KEY}"}, "This holds one of your API keys"),
        ({"shema": {}}, "task.shema: This field is not allowed here"),
    ],
)
def test_a_task_that_does_not_fit_its_cases_is_explained(
    run_task, folder, simulator, changes, words
):
    server = chat_home(folder, simulator)
    message = run_task([case("right")], **changes)[1]["error"]["message"]
    assert (words in message, KEY in message, server.requests) == (True, False, [])


@pytest.mark.parametrize(("format", "sent"), [("json", {"type": "json_object"}), ("prompt", None)])
def test_a_weaker_format_is_a_recorded_choice(run_task, folder, simulator, format, sent):
    features = ["streaming", "function_calling"]
    server = chat_home(folder, simulator, says("right"), features=features)
    chat = run_task([case("right")], "--format", format)[1]["candidates"][0]["chat"]
    body = server.requests[0].body
    assert body.get("response_format") == sent
    assert json.loads(body["messages"][0]["content"].splitlines()[-1]) == SCHEMA
    able = chat["capabilities"]
    assert (chat["format"], able["jsonSchema"], able["tools"]) == (format, False, True)


def test_a_server_that_rejects_the_schema_is_not_asked_without_it(run_task, folder, simulator):
    server = chat_home(folder, simulator, {"faults": [{"type": "status", "status": 400}]})
    candidate = run_task([case("right")])[1]["candidates"][0]
    assert (len(server.requests), candidate["outcomes"]["failed"]) == (1, 1)
    assert candidate["simulated"]


def test_only_the_state_is_sent(run_task, folder, serve):
    server = serve(chat_reply("{}"))
    write_home(folder, {"plugin": table(server.url, CHAT)})
    run_task([case("{{laws}}", gold="31337")], prompt="{{state}}")
    assert json.loads(server.requests[0].body["messages"][1]["content"]) == {
        "visitor": "<{{laws}}>",
        "laws": "L1: pay. L2: no swords.",
    }


def test_fixed_and_tuned_runs_are_never_ranked_together(run_task, command, folder, simulator):
    server = chat_home(folder, simulator, says("", match="Think."), says("", "deny", match="Laws"))
    cases, both = [case(n) for n in range(12)], ("--purpose", "plugin", "--purpose", "story")
    tuned = {"relay:large": {"system": "Think.", "reasoning": "high", "maxOutputTokens": 9000}}
    run_task(cases, *both, tuned=tuned)
    assert {request.body.get("reasoning_effort") for request in server.requests} == {None}
    assert run_task(cases, *both, "--tuned", tuned=tuned)[1]["comparison"] == "tuned"
    sent = {(r.body["model"], r.body.get("reasoning_effort")) for r in server.requests[24:]}
    assert sent == {("small", None), ("large", "high")}

    def compare(*sides):
        printed = command("runs", "compare", *sides, "--json")[1]
        return printed.get("error") or printed["questions"]["(task)"]

    verdicts = [compare(f"{run}:plugin", f"{run}:story") for run in (1, 2)]
    assert [(one["comparison"], one["verdict"]) for one in verdicts] == [
        ("fixed", "not proven better"),
        ("tuned", "better"),
    ]
    assert "cannot be ranked together" in compare("1:plugin", "2:story")["message"]
    run_task(cases, system="Think.")
    assert compare("1:plugin", "3")["comparison"] == "tuned"


def test_resuming_needs_the_same_task_and_format(run_task, folder, simulator):
    server, cases = chat_home(folder, simulator), [case(n) for n in range(5)]
    assert run_task(cases, "--max-calls", 2)[0] == 1
    assert "the task" in run_task(cases, "--resume", system="Other")[1]["error"]["message"]
    assert "models" in run_task(cases, "--resume", "--format", "json")[1]["error"]["message"]
    assert (run_task(cases, "--resume")[1]["run"], len(server.requests)) == ("1", 5)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_example_has_all_five_kinds_in_both_languages(command, folder, simulator, language):
    chat_home(folder, simulator)
    printed = command("run", f"example:refund-review.{language}", "--yes", "--json")[1]
    facts = store.load(1).facts
    assert printed["candidates"][0]["task"]["schemaPassed"] == {"n": 40, "rate": 1}
    assert len(set(zip(facts.kinds, facts.columns["language"], strict=True))) == 10


def test_clearing_the_last_refusal_label_is_rescored(every_way, command, tmp_path):
    every_way()
    cases = [[*one[:5], "", one[6]] for one, _, _ in EVERY_WAY.values()]
    command("runs", "rescore", 1, write_task(tmp_path, cases))
    assert store.load(1).labels("should_refuse").max() < 0
