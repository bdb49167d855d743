import io
import json
import os
import subprocess
import sys

import pytest

from tests.support.homes import (
    KEY,
    SAMPLE_HOME,
    THREE_QUESTIONS,
    TYPESAFE,
    contents,
    table,
    write_home,
)
from tests.support.servers import Response, simulated
from tests.support.tiny_model import hub

STATE = "我向守卫打听码头怎么走。"
REQUEST = json.dumps({"state": STATE, "questions": THREE_QUESTIONS}, ensure_ascii=False)


@pytest.fixture
def request_file(tmp_path):
    path = tmp_path / "问题 set.json"
    path.write_text(REQUEST, encoding="utf-8")
    return path


@pytest.fixture
def server(serve, folder):
    running = serve()
    write_home(folder, {"evaluation": table(running.url)}, keys={"RELAY_API_KEY": KEY})
    return running


def give_input(monkeypatch, content, *, terminal=False):
    stream = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8")
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stdin", stream)


def test_evaluate_prints_the_public_result(command, server, request_file):
    assert command("evaluate", request_file, "--json") == (
        0,
        {
            "provider": "relay",
            "model": "covel-simulated",
            "answers": {
                "intent": {
                    "type": "choice",
                    "choice": "talk",
                    "probabilities": {"talk": 0.8, "fight": 0.2},
                },
                "heat": {
                    "type": "score",
                    "score": 0.4,
                    "probabilities": {"0": 0.7, "1": 0.2, "2": 0.1},
                },
                "shut": {"type": "boolean", "probability": 0.91},
            },
            "usage": {"inputTokens": 290, "outputTokens": 51},
            "providerMetadata": {"typesafe": {"confidence": {"intent": 0.55, "heat": 0.55}}},
        },
        "! These answers are simulated. No model gave them.\n",
    )


def test_evaluate_draws_bars_for_people(command, server, request_file):
    status, output, _ = command("evaluate", request_file)
    assert status == 0
    for shown in (
        "█" * 19 + ".....",
        "80%",
        "91%",
        "0.4 on a scale",
        "covel-simulated",
        "290",
        "confidence",
    ):
        assert shown in output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_file_reads_the_same_however_it_was_saved(encoding, command, server, monkeypatch):
    give_input(monkeypatch, REQUEST.encode(encoding))
    assert command("evaluate", "-", "--json")[0] == 0
    assert server.requests[0].body["state"] == STATE


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "does not exist"),
        (b"", "line 1"),
        ('{"state": "守卫'.encode()[:-1], "not text"),
        (b'{"state": "",\n"questions": {,}}', "line 2"),
        (b'{"format": 2}', "newer"),
        (b"[]", "JSON object"),
        (b'{"state": "", "questions": {"q": {"type": "noul"}}}', "questions.q"),
        (b" " * (16 * 2**20 + 1), "16 MB"),
    ],
    ids=range(8),
)
def test_bad_file_is_named_and_nothing_is_sent(content, words, command, server, tmp_path):
    if content is not None:
        (tmp_path / "bad.json").write_bytes(content)
    status, output, _ = command("evaluate", tmp_path / "bad.json", "--json")
    assert (status, output["error"]["code"], server.requests) == (1, "CONFIG_ERROR", [])
    assert "bad.json" in output["error"]["message"]
    assert words in output["error"]["message"]


def test_fallback_is_announced_and_can_be_refused(command, serve, folder, request_file):
    broken = serve(Response(402, {"error": {"message": "\x1b[2J[red]Pay up"}}))
    spare = table(serve(simulated).url, provider="other")
    write_home(folder, {"evaluation": table(broken.url, fallback="spare"), "spare": spare})
    status, output, errors = command("evaluate", request_file, "--json")
    assert (status, output["provider"]) == (0, "other")
    assert "fallback “spare”" in errors
    status, output, errors = command("evaluate", request_file, "--no-fallback")
    assert (status, output) == (1, "")
    assert "[red]Pay up" in errors
    assert "\x1b" not in errors


@pytest.mark.parametrize(
    "arguments",
    [
        ["evaluate"],
        ["nonsense"],
        ["evaluate", "f", "--purpose", "a", "--model", "b"],
        ["evaluate", "f", "--timeout", "0"],
    ],
)
def test_wrong_usage_exits_2(arguments, command):
    assert command(*arguments)[0] == 2
    status, output, _ = command(*arguments, "--json")
    assert (status, output["error"]["code"]) == (2, "CONFIG_ERROR")


def test_check_explains_the_sample_home_without_keys(command):
    status, output, _ = command("--home", SAMPLE_HOME, "check", "--json")
    assert (status, output["problems"], len(output["purposes"])) == (0, [], 9)
    assert output["purposes"][5] == {
        "name": "evaluation",
        "provider": "typesafe",
        "model": "jev-latest",
        "baseUrl": "https://api.typesafe.ai/v1",
        "protocol": TYPESAFE,
        "tag": "evaluation",
        "fallback": "intent",
        "source": "llm.toml",
    }
    assert "fake-" not in str(output) + command("--home", SAMPLE_HOME, "check")[1]


def test_check_exits_1_on_an_error_and_changes_nothing(command, sample):
    with (sample / "llm.toml").open("a") as toml:
        toml.write("thinking = true\n")
    before = contents(sample)
    status, output, _ = command("check", "--json")
    (problem,) = output["problems"]
    assert (status, problem["severity"], problem["purpose"]) == (1, "error", "intent")
    assert f"llm.toml, line {problem['line']}" in command("check")[1]
    assert contents(sample) == before


def test_bind_changes_a_purpose_or_nothing(command, sample):
    before = contents(sample)
    status, output, _ = command("bind", "story", "typesafe:jev-latest", "--json")
    assert (status, output["error"]["code"], contents(sample)) == (1, "CONFIG_ERROR", before)
    status, output, _ = command("bind", "evaluation", "vercel:typesafe-ai/jev", "--json")
    assert (status, output["provider"], output["source"]) == (0, "vercel", "settings.json")


@pytest.fixture
def tiny_hub(tiny, serve, monkeypatch):
    monkeypatch.setattr("covel_desktop.builtin.model.MDEBERTA", tiny[1])
    running = serve(hub(tiny[0]))
    monkeypatch.setenv("HF_ENDPOINT", running.url)
    return running


BUILTIN = ("evaluate", "example:player-intent.zh", "--model", "builtin", "--json")


def test_builtin_is_downloaded_once_and_only_after_yes(command, tiny_hub, monkeypatch):
    give_input(monkeypatch, b"y\n")
    status, output, _ = command(*BUILTIN)
    assert (status, tiny_hub.requests) == (1, [])
    assert "--yes" in output["error"]["message"]
    assert command(*BUILTIN, "--yes")[1]["provider"] == "builtin"
    assert command(*BUILTIN)[0] == 0
    assert len(tiny_hub.requests) == 3


@pytest.mark.parametrize(("typed", "status"), [(b"y\n", 0), (b"\n", 1)])
def test_a_terminal_is_asked(typed, status, command, tiny_hub, monkeypatch):
    give_input(monkeypatch, typed, terminal=True)
    result = command(*BUILTIN)
    assert (result[0], bool(tiny_hub.requests)) == (status, not status)
    assert "MB from" in result[2]


def test_failed_download_offers_a_mirror_or_a_folder(command, tiny_hub, tiny, dead_url):
    message = command(*BUILTIN, "--yes", "--mirror", dead_url)[1]["error"]["message"]
    assert "--model-folder" in message
    assert command(*BUILTIN, "--model-folder", tiny[0])[0] == 0
    assert tiny_hub.requests == []


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_command_needs_no_qt_and_survives_a_latin_console(flags, server, request_file):
    done = subprocess.run(
        [
            sys.executable,
            "-X",
            "importtime",
            "-m",
            "covel_desktop",
            "evaluate",
            request_file,
            *flags,
        ],
        env=os.environ | {"PYTHONIOENCODING": "cp1252", "COVEL_DESKTOP_LANGUAGE": "zh"},
        capture_output=True,
    )
    assert (done.returncode, b"covel-simulated" in done.stdout) == (0, True), done.stderr[-500:]
    assert b"PySide6" not in done.stderr


def test_bind_doubts_a_name_that_looks_like_a_typing_slip(command, sample):
    status, _, errors = command("bind", "evalutaion", "slot-intent")
    assert (status, "Did you mean “evaluation”?" in errors) == (1, True)
    assert command("bind", "evalutaion", "slot-intent", "--new")[0] == 0
    assert "new purpose" in command("bind", "npc-mood", "slot-intent")[2]


def test_number_too_large_for_json_becomes_null(command, server, tmp_path):
    server.script = [
        Response(200, '{"answers":{"q":{"type":"noul","noul":1}},"usage":{"cost":1e999}}')
    ]
    path = tmp_path / "one.json"
    path.write_text('{"state":"","questions":{"q":{"type":"boolean","instructions":"?"}}}')
    assert command("evaluate", path, "--json")[1]["providerMetadata"]["typesafe"]["cost"] is None
