"""`replay`, `evaluate --record` and `runs record`."""

import json
import shutil

import pytest

from covel_desktop.recordings.reading import read_fixture
from tests.recordings.make_fixtures import EXCHANGES
from tests.support.bench import Bench, error
from tests.support.homes import CHAT, KEY, ONE_QUESTION, replace_in, table, write_home
from tests.support.servers import DROP, Response, simulated
from tests.support.simulated import script

PHONE = "13812345678"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "fixtures" / "call.ndjson"


@pytest.fixture
def provider(simulator, folder, monkeypatch):
    monkeypatch.setenv("COVEL_LLM_RETRY_DISABLED", "1")

    def start(*steps):
        running = simulator(script(*steps))
        story = table(running.url, CHAT, model="chat", maxOutputTokens=3000)
        purposes = {"evaluation": table(running.url), "story": story}
        write_home(folder, purposes, keys={"RELAY_API_KEY": KEY})
        return running

    return start


@pytest.fixture
def evaluate(command, tmp_path):
    asked = tmp_path / "set.json"
    asked.write_text(json.dumps({"state": f"Alice, {PHONE}", "questions": ONE_QUESTION}))
    return lambda *options: command("evaluate", asked, *options)


@pytest.fixture
def replayed(command):
    def only_fixture(path):
        status, document, _ = command("replay", path, "--json")
        (one,) = document["fixtures"]
        assert (status, one["requestChange"]) == (0, None), one
        return one["actual"]["outcome"], one["actual"]["layer"]

    return only_fixture


def test_replay_marks_the_simulated_ones(command):
    status, output, _ = command("replay", EXCHANGES)
    assert status == 0
    assert "simulated-refusal-anthropic.ndjson  refused (provider) · simulated" in output


def test_a_mismatch_or_a_bad_file_fails_alone(command, tmp_path):
    (inner := tmp_path / "some" / "inner").mkdir(parents=True)
    for name in ("a.ndjson", "b.NDJSON"):
        shutil.copy(EXCHANGES / "simulated-text-chat.ndjson", inner / name)
    replace_in(inner / "b.NDJSON", r"\"stop\"", r"\"length\"")
    replace_in(inner / "a.ndjson", '"stream":true', '"stream":false')
    for name in ("c.ndjson", "._a.ndjson", "README.md"):
        (inner / name).write_text("?")
    status, document, _ = command("replay", inner.parent, tmp_path / "absent.ndjson", "--json")
    assert (status, document["passed"], document["failed"]) == (1, 1, 3)
    changed, cut, bad, absent = document["fixtures"]
    assert changed["requestChange"] == "Today's request would differ in: body.stream."
    assert cut["problem"].startswith("Expected completed, but got")
    assert "c.ndjson: Not valid JSON at line 1" in bad["problem"]
    assert "does not exist" in absent["problem"]
    assert "1 of 3 replay as expected." in command("replay", inner)[1]


def test_an_empty_folder_fails(command, tmp_path):
    status, document, _ = command("replay", EXCHANGES, tmp_path, "--json")
    assert (status, document["error"]["code"]) == (1, "CONFIG_ERROR")


@pytest.mark.parametrize("who", [[], ["--judge", "relay:chat", "--format", "prompt"]])
def test_evaluate_records(provider, evaluate, replayed, file, who):
    provider()
    status, result, errors = evaluate(*who, "--record", file, "--mask", "alice", "--json")
    assert (status, list(result["answers"])) == (0, ["shut"])
    assert f"--mask would hide them: {PHONE}" in errors
    assert read_fixture(file).asked["state"] == f"*****, {PHONE}"
    assert replayed(file.parent) == ("completed", None)


def test_evaluate_records_a_failure(provider, evaluate, replayed, file):
    provider({"faults": [{"type": "status", "status": 401}]})
    status, document, _ = evaluate("--record", file, "--json")
    assert (status, document["error"]["details"]["kind"]) == (1, "auth")
    assert replayed(file) == ("failed", "provider")


def test_an_answer_outlives_a_refused_fixture(provider, evaluate, file):
    provider()
    status, document, _ = evaluate(
        "--judge", "relay:chat", "--record", file, "--mask", "q1", "--json"
    )
    assert (status, file.exists()) == (1, False)
    assert document["error"]["message"].startswith("Masking changes the outcome")
    assert "shut" in document["error"]["details"]["result"]["answers"]


def test_what_cannot_be_saved_is_refused_before_the_call(provider, evaluate, folder, tmp_path):
    running, taken = provider(), tmp_path / "taken.ndjson"
    taken.write_text("mine")
    for options, complaint in (
        (["--record", taken], "already exists"),
        (["--record", folder / "keys.env", "--overwrite"], "Covel's own files"),
        (["--record", tmp_path, "--overwrite"], "It is a folder"),
        (["--record", tmp_path / "new", "--model", "builtin"], "no exchange to record"),
        (["--mask", "Alice"], "--mask needs --record FILE."),
    ):
        status, _, errors = evaluate(*options)
        assert (status, complaint in errors) == (1, True), errors
    assert (running.requests, taken.read_text()) == ([], "mine")
    assert evaluate("--record", taken, "--overwrite")[0] == 0
    assert read_fixture(taken).is_simulated


@pytest.mark.parametrize(
    ("reply", "ending"),
    [
        (simulated, ("completed", None)),
        (error(400), ("failed", "provider")),
        (Response(200, "<html>Sign in</html>"), ("failed", "syntax")),
        (Response(200, '{"answers": {}}'), ("failed", "schema")),
        (Response(200, '{"answers": {}}', stop_after=5), ("incomplete", "transport")),
        (DROP, ("failed", "transport")),
    ],
)
def test_runs_record(tmp_path, serve, command, replayed, file, monkeypatch, reply, ending):
    monkeypatch.setenv("COVEL_LLM_RETRY_DISABLED", "1")
    bench = Bench(tmp_path, serve, command)
    bench.answer_with(simulated, reply, simulated)
    bench.run("--concurrency", 1)
    for _ in range(2):
        assert bench.runs("record", 1, 3, file, "--mask", "gate")["file"] == str(file)
    assert read_fixture(file).asked["state"] == "**** 1"
    assert replayed(file) == ending
    assert "already exists" in bench.runs("record", 1, 2, file, status=1)["error"]["message"]
    assert "no call for row 99" in bench.runs("record", 1, 99, file, status=1)["error"]["message"]


@pytest.mark.parametrize(
    ("options", "step", "ending"),
    [
        (["example:labelled-actions.en", "--judge"], {}, ("completed", None)),
        (["example:refund-review.en", "--model"], {}, ("failed", "domain")),
        (["example:refund-review.en", "--model"], {"faults": ["refuse"]}, ("refused", "provider")),
    ],
)
def test_runs_record_a_chat_model(provider, command, replayed, file, options, step, ending):
    provider(step)
    command("run", *options, "relay:chat", "--yes", "--max-calls", 1, "--json")
    status, _, errors = command("runs", "record", 1, 1 + ("--judge" in options), file)
    assert status == 0, errors
    assert read_fixture(file).is_simulated
    assert replayed(file) == ending
