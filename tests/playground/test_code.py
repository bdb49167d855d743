"""Exported code is run for real, and must send what the inspector showed."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covel_desktop.contract.jsontext import compact_json
from covel_desktop.home.snapshot import Home
from covel_desktop.playground.code.export import Form, plan_export
from covel_desktop.playground.code.literals import JAVASCRIPT, PYTHON
from covel_desktop.playground.targets import evaluation_targets
from tests.support.drafts import AWKWARD_TEXT
from tests.support.homes import EVALUATION_PROTOCOLS, KEY, OPENROUTER, table, write_home
from tests.support.runs import run_once
from tests.support.strategies import json_values

QUESTIONS = {
    AWKWARD_TEXT: {
        "type": "choice",
        "instructions": AWKWARD_TEXT,
        "criteria": {AWKWARD_TEXT: {"deep": [AWKWARD_TEXT, 1.5, True]}, "__proto__": None},
    },
    "class": {"type": "score", "instructions": ["How", "hot?"], "criteria": ["calm", "热"]},
    "is safe": {"type": "boolean", "instructions": "?", "criteria": {"true": "y", "false": "n"}},
    "is-safe": {"type": "boolean", "instructions": "Again?"},
}
STATES = [AWKWARD_TEXT, {"lines": [AWKWARD_TEXT], "__proto__": {"hp": None}}]

STAND_IN = """
const given = JSON.parse(require("fs").readFileSync("answers.json", "utf8"));
const seen = {};
const ctx = {
  signal: "the turn's",
  gateway: { evaluate: async (call) => ((seen.call = call), { answers: given }) },
};
(async () => {
%s
  seen.read = [answer_1Choice, answer_1Probability, classLevel, isSafeHolds, answer_4Holds];
  process.stdout.write(JSON.stringify(seen));
})();
"""

RUNNERS = {
    Form.SH: ["sh", "script"],
    Form.PYTHON: [sys.executable, "script"],
    Form.POWERSHELL: ["pwsh", "-NoProfile", "-File", "script.ps1"],
}


def execute(command, script, folder, **variables):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    (folder / command[-1]).write_bytes(script.encode())
    environment = os.environ | variables
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout)


def export_of(folder, run, pinned=""):
    home = Home.read(folder)
    return plan_export(home, run.request, evaluation_targets(home)[0], "", pinned, {})


def provider(serve, folder, protocol=OPENROUTER):
    server = serve()
    purposes = {"evaluation": table(f"{server.url}/v1", protocol)}
    write_home(folder, purposes, keys={"RELAY_API_KEY": KEY})
    return server


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize("protocol", EVALUATION_PROTOCOLS)
def test_plugin_call_under_node(protocol, state, serve, folder, tmp_path):
    provider(serve, folder, protocol)
    run = asyncio.run(run_once(folder, state, QUESTIONS))
    (tmp_path / "answers.json").write_text(json.dumps(run.askings[0].result.to_json()["answers"]))
    code = export_of(folder, run).code(Form.PLUGIN)
    seen = execute(["node", "plugin.js"], STAND_IN % code, tmp_path)
    assert "</script" not in code
    assert compact_json(seen["call"]) == compact_json(
        {"presetId": "evaluation"} | run.document | {"signal": "the turn's"}
    )
    assert seen["read"] == [AWKWARD_TEXT, 0.8, 0, True, True]
    again = asyncio.run(run_once(folder, seen["call"]["state"], seen["call"]["questions"]))
    assert again.askings[0].tries[0].request == run.askings[0].tries[0].request


@pytest.mark.parametrize("state", [*STATES, "字" * 100_000], ids=["text", "json", "large"])
@pytest.mark.parametrize("protocol", EVALUATION_PROTOCOLS)
@pytest.mark.parametrize("form", RUNNERS)
def test_script_sends_what_the_inspector_showed(form, protocol, state, serve, folder, tmp_path):
    server = provider(serve, folder, protocol)
    run = asyncio.run(run_once(folder, state, QUESTIONS))
    shown, code = run.askings[0].tries[0].request, export_of(folder, run).code(form)
    assert KEY not in code
    if os.name != "nt":
        code = code.replace("curl.exe", "curl")
    printed = execute(RUNNERS[form], code, tmp_path, RELAY_API_KEY=KEY)
    ours, theirs = server.requests
    assert printed
    assert f"{theirs.method} {server.url}{theirs.path}" == shown.first_line
    # PowerShell's form escapes all but ASCII, which changes the bytes but not the JSON.
    sent = compact_json(theirs.body) if form is Form.POWERSHELL else theirs.content.decode()
    assert sent == shown.body
    for name in {*shown.headers, "authorization"} - {"user-agent", "accept", "accept-encoding"}:
        assert name == "content-length" or theirs.headers[name] == ours.headers[name]


def test_a_key_variable_that_starts_with_a_digit(serve, folder, tmp_path):
    server, keys = serve(), {"302AI_API_KEY": KEY}
    write_home(folder, {"evaluation": table(server.url, provider="302ai")}, keys=keys)
    code = export_of(folder, asyncio.run(run_once(folder))).code(Form.SH)
    execute(["bash", "script"], code, tmp_path, **keys)
    assert server.requests[1].headers["authorization"] == f"Bearer {KEY}"


def test_a_secret_in_the_address_is_read_from_its_variable(serve, folder, tmp_path):
    server, secret = serve(), "tenant-0123456789"
    purposes = {"evaluation": table(server.url + "/${TENANT_API_KEY}/v1")}
    write_home(folder, purposes, keys={"TENANT_API_KEY": secret})
    export = export_of(folder, asyncio.run(run_once(folder)))
    assert all(secret not in export.code(form) for form in Form)
    execute(RUNNERS[Form.SH], export.code(Form.SH), tmp_path, TENANT_API_KEY=secret)
    assert server.requests[0].path == server.requests[1].path


@pytest.mark.parametrize("pinned", ["", "jev-1.13.0", 'x"\n[covel.story] ${HOME}'])
def test_toml_block_makes_a_home_that_asks_the_same_model(pinned, serve, folder, tmp_path):
    server = provider(serve, folder)
    block = export_of(folder, asyncio.run(run_once(folder)), pinned).code(Form.TOML)
    (folder / "llm.toml").write_text(block, "utf-8")
    asyncio.run(run_once(folder))
    first, second = server.requests
    assert list(tomllib.loads(block)["covel"]) == ["evaluation"]
    assert (second.path, second.body) == (first.path, first.body | {"model": pinned or "jev"})


@given(json_values)
def test_python_literal_is_the_same_value(value):
    assert compact_json(eval(PYTHON.literal(value))) == compact_json(value)


@settings(max_examples=3)
@given(st.lists(st.text(), min_size=200, max_size=200))
def test_javascript_strings_and_keys_are_the_same_text(tmp_path_factory, texts):
    value = [{text: text} for text in texts]
    script = f"process.stdout.write(JSON.stringify({JAVASCRIPT.literal(value)}))"
    assert execute(["node", "texts.js"], script, tmp_path_factory.mktemp("node")) == value
