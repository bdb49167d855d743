import json
import signal
import subprocess
import sys

import httpx
import pytest

from covel_desktop.__main__ import main
from covel_desktop.contract.protocols import OPENAI_CHAT
from tests.support.homes import KEY
from tests.support.simulated import request_body, script


@pytest.fixture
def start():
    def run(*options):
        command = [sys.executable, "-m", "covel_desktop", "serve", "--port", "0", *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(command, encoding="utf-8", **pipes))
        return started[-1]

    started = []
    yield run
    for process in started:
        with process:
            process.kill()


def chat(url):
    return {
        "method": "POST",
        "url": OPENAI_CHAT.url(url, "any"),
        "json": request_body(OPENAI_CHAT, is_streamed=True),
        "headers": {"authorization": f"Bearer {KEY}"},
        "verify": False,
    }


def test_json_address_call_limit_and_log(start):
    process = start("--simulate", "example:faults", "--json", "--max-calls", "1", "--max-cost", "0")
    url = json.loads("".join(iter(process.stdout.readline, "}\n")) + "}")["url"]
    assert [httpx.request(**chat(url)).status_code for _ in range(2)] == [200, 402]
    log = [process.stderr.readline().strip() for _ in range(4)]
    assert [line.partition("  ")[2] for line in log[2:]] == [
        "openai-chat-v1  200  step 1 (no fault)",
        "openai-chat-v1  402  The limit set by --max-calls is reached.",
    ]
    process.kill()
    assert process.stdout.read() == ""


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C would reach the test's console too")
def test_ctrl_c_ends_it_cleanly_in_the_middle_of_a_reply(start, tmp_path):
    faults = [{"type": "delay", "seconds": 3600, "event": 2}, "ignore_cancel"]
    (tmp_path / "stall.json").write_text(json.dumps(script({"faults": faults})))
    process = start("--simulate", str(tmp_path / "stall.json"))
    with httpx.stream(**chat(process.stdout.readline().split()[-1])):
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 0
    assert process.stdout.read().endswith("cut off as the server stopped\n")
    assert process.stderr.read() == ""


def test_port_in_use(simulator, capsys):
    port = httpx.URL(simulator().url).port
    assert main(["serve", "--simulate", "--port", str(port)]) == 1
    assert f"Port {port} is already in use. Choose another" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "cause"), [("absent.json", "does not exist"), ("example:x", "example:faults")]
)
def test_a_missing_script_is_a_config_error(name, cause, capsys):
    assert main(["serve", "--port", "0", "--simulate", name, "--json"]) == 1
    error = json.loads(capsys.readouterr().out)["error"]
    assert (error["code"], cause in error["message"]) == ("CONFIG_ERROR", True)


@pytest.mark.parametrize(
    "options", [["--simulate", "--purpose", "x"], ["--simulate", "--port", "65536"]]
)
def test_wrong_usage(options):
    with pytest.raises(SystemExit, match="2"):
        main(["serve", *options])
