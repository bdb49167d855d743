"""A decision on the command line, from its gates to its rollback."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from covel_desktop.home.snapshot import Home
from tests.support.bench import changed
from tests.support.decisions import Gates
from tests.support.homes import FIXTURES, KEY, edit_outside, everything_in, replace_in
from tests.support.tasks import case, chat_home, says, write_task


@pytest.fixture
def gates(tmp_path, serve, command):
    return Gates(tmp_path, serve, command)


def in_use(gates):
    purpose = Home.read(gates.home).purpose("evaluation")
    return purpose.model.model_id, purpose.fallback


def departures(gates):
    problems = gates.command("check", "--json")[1]["problems"]
    return " ".join(one["message"] for one in problems if "policy" in one["message"])


def gate(gates, *options):
    return gates.command("gate", gates.policy, "--json", *options)[:2]


def breaches(document):
    return [one["gate"] for one in document["gates"] if one["status"] != "passed"]


def test_the_policy_records_the_choice_and_its_evidence(gates):
    decision = gates.choose()
    assert (decision["advice"], decision["chosen"], decision["rollbackUntried"]) == (
        "switch",
        "new",
        True,
    )
    policy = json.loads(gates.policy.read_bytes())
    assert (policy["set"], policy["primary"]["version"]) == ("gates.json", "new-2")
    assert [one["model"] for one in policy["compatible"]] == ["old-1", "spare-2"]
    assert policy["evidence"]["gatesCameFirst"]
    assert policy["evidence"]["rejected"]["weak"].startswith("Quality: 50%")
    assert gates.do("decide", "--candidate", "spare")["chosen"] == "spare"


def test_no_switch_before_the_drill_or_without_consent(gates):
    gates.choose()
    before = gates.content()
    assert "rollback has not been tried" in gates.do("apply", "--yes", status=1)["error"]["message"]
    calls, drill = (
        len(gates.server.requests),
        gates.do("drill", "--owner", "Lin", "--risk", "Slang."),
    )
    assert (drill["owner"], drill["remainingRisk"][:6]) == ("Lin", "Slang.")
    assert min(drill["detectSeconds"], drill["restoreSeconds"], len(drill["blockedBy"])) > 0
    assert "--yes" in gates.do("apply", status=1)["error"]["message"]
    assert (gates.content(), len(gates.server.requests)) == (before, calls)
    assert not list((gates.folder / "data").glob("backups/*/*.json"))


def test_switch_is_one_change_and_rollback_restores_the_home(gates):
    before = gates.content()
    shown = gates.switch()["difference"]
    assert {'- fallback = "weak"', '+ fallback = "spare"'} <= set(shown)
    assert (in_use(gates), departures(gates)) == (("new-2", "spare"), "")
    assert len(list((gates.folder / "data").glob("backups/*/change-*.json"))) == 1
    gates.do("rollback", "--yes")
    assert (gates.content(), departures(gates)) == (before, "")
    assert "not in force" in gates.do("rollback", "--yes", status=1)["error"]["message"]


def test_rollback_keeps_other_changes_and_returns_the_reasoning_level(gates):
    overrides = {"evaluation": {"reasoningEffort": "high"}}
    edit_outside(gates.home, {"llm.paramOverrides": overrides})
    gates.switch()
    gates.command("bind", "weak", "relay:spare-2")
    gates.do("rollback", "--yes")
    entries = gates.content()["settings.json"]
    assert (list(entries["llm.slotConfig"]), entries["llm.paramOverrides"]) == (["weak"], overrides)


def test_changed_gates_void_the_choice_and_a_changed_home_the_drill(gates):
    gates.choose()
    gates.do("drill", "--owner", "Lin")
    gates.command("bind", "evaluation", "relay:weak-1")
    assert "has not been tried" in gates.do("apply", "--yes", status=1)["error"]["message"]
    gates.edit_policy(qualityFloors={"overall": 0.8})
    assert "gates have changed" in gates.do("apply", "--yes", status=1)["error"]["message"]
    assert not gates.do("decide")["gatesCameFirst"]


def test_the_drill_fails_if_the_gates_catch_nothing(gates):
    gates.do("new", gates.set)
    gates.edit_policy(qualityFloors={"overall": 0.3}, forbidden={"highRiskRegressions": None})
    gates.measure("evaluation", "new")
    gates.do("decide")
    assert "least quality to 74%" in gates.do("drill", "--owner", "x", status=1)["error"]["message"]


def test_the_health_check_reports_each_departure(gates):
    gates.switch()
    gates.answer_with(lambda request: changed(request, model="new-2.1"))
    gates.command("test", "relay:new-2")
    assert "was “new-2”, and is now “new-2.1”" in departures(gates)
    replace_in(gates.home / "llm.toml", 'fallback = "spare"', 'fallback = "weak"')
    assert "falls back to relay:weak-1" in departures(gates)
    gates.command("bind", "evaluation", "relay:spare-2")
    assert "no longer relay:new-2" in departures(gates)


def test_gate_reruns_the_primary_and_fails_on_a_breach(gates):
    gates.choose()
    shutil.copytree(FIXTURES / "exchanges", gates.folder / "exchanges")
    gates.edit_policy(fixtures="exchanges")
    shutil.rmtree(gates.folder / "data")
    gates.server.requests.clear()
    status, document = gate(gates)
    assert (status, document["gates"][0]["gate"], document["changes"]) == (0, "fixtures", [])
    assert {request.body["model"] for request in gates.server.requests} == {"new-2"}
    gates.wrong_on["new-2"], gates.versions["new-2"] = lambda n: n == 21, "new-3"
    status, document = gate(gates)
    assert (status, breaches(document), len(document["changes"])) == (1, ["highRisk"], 1)
    assert "complete" in breaches(gate(gates, "--max-calls", 150)[1])


def test_a_broken_fixture_fails_the_gate_before_anything_is_spent(gates):
    gates.choose()
    (gates.folder / "bad.ndjson").write_text("{}\n")
    gates.edit_policy(fixtures="bad.ndjson")
    gates.server.requests.clear()
    status, document = gate(gates)
    assert (status, breaches(document), gates.server.requests) == (1, ["fixtures"], [])


def test_gate_sends_nothing_to_a_provider_that_is_not_allowed(gates):
    gates.choose()
    gates.edit_policy(service={"providers": ["other"]})
    gates.server.requests.clear()
    assert (breaches(gate(gates)[1]), gates.server.requests) == (["allowed"], [])


def test_a_run_that_compares_nothing_leaves_the_choice_alone(gates):
    run = gates.choose()["run"]
    gate(gates)
    assert gates.do("decide")["run"] == run
    chosen = gates.policy.read_bytes()
    gates.measure("weak")
    gates.do("decide", status=1)
    assert gates.policy.read_bytes() == chosen
    gates.wrong_on["new-2"] = gates.wrong_on["weak-1"]
    gates.measure("new")
    gates.do("decide", status=1)
    assert json.loads(gates.policy.read_bytes())["primary"] is None


def test_the_evidence_claims_only_what_was_shown_of_the_choice(gates):
    gates.choose()
    gates.do("drill", "--owner", "Lin")
    gates.do("decide", "--candidate", "spare")
    good = {"mode": "shadow", "candidate": "relay:spare-2", "calls": 40, "isLocal": True}
    others = [{"mode": "relay", "candidate": None, "calls": 50}, good | {"candidate": "relay:x"}]
    gates.edit_policy(trials=[*others, good, good | {"calls": 2}, good | {"failures": 40}])
    gates.do("evidence", gates.folder / "pack")
    claims = json.loads((gates.folder / "pack" / "decision.json").read_bytes())["inPlay"]
    assert [(one["status"], one["basis"]) for one in claims] == [
        ("passed", "verified locally"),
        ("too little evidence", "verified locally"),
        ("failed", "untested"),
        ("too little evidence", "untested"),
    ]
    gates.edit_policy(taskClass=KEY)
    assert "API keys" in gates.do("evidence", gates.folder / "other", status=1)["error"]["message"]


def test_redirected_code_is_utf8_on_any_system(gates):
    gates.write_set({"shut": {"type": "boolean", "instructions": "门关了吗？"}})
    gates.choose()
    command = [sys.executable, "-m", "covel_desktop", "--home", gates.home, "policy", "code"]
    western = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "门关了吗？".encode() in subprocess.check_output([*command, gates.policy], env=western)


def test_a_pinned_version_and_reported_usage_are_read_from_the_replies(gates):
    gates.choose()
    gates.edit_policy(service={"pinnedVersion": True, "reportsUsageAndVersion": True})
    assert gate(gates)[0] == 0
    gates.versions["new-2"] = "new-2.1"
    assert breaches(gate(gates)[1]) == ["pinned"]
    gates.versions["new-2"] = None
    assert breaches(gate(gates)[1]) == ["pinned", "reporting"]


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"qualityFloor": {}}, "qualityFloor: This field is not allowed here."),
        ({"qualityFloors": {"overall": 80}}, "qualityFloors.overall: This must be at most 1"),
        ({"service": {"deadlineSeconds": "2"}}, "service.deadlineSeconds: This must be a number."),
        ({"forbidden": {"errors": [{}]}}, "forbidden.errors[0]: This needs at least one of"),
        ({"format": 2}, "A newer Covel Desktop saved this."),
        ({"set": "gone.json"}, "gone.json"),
    ],
)
def test_a_bad_policy_is_explained_and_left_alone(gates, members, words):
    gates.do("new", gates.set)
    gates.edit_policy(**members)
    before = gates.policy.read_bytes()
    assert words in gates.do("decide", status=1)["error"]["message"]
    assert "already exists" in gates.do("new", gates.set, status=1)["error"]["message"]
    assert gates.policy.read_bytes() == before


def test_the_evidence_leads_from_each_failure_to_its_call(gates):
    gates.do("new", gates.set)
    replace_in(gates.cases, "gate 3,", "<b>gate</b> 3,")
    gates.measure("evaluation", "new")
    gates.do("decide")
    gates.do("drill", "--owner", "Lin")
    gates.do("apply", "--yes")
    pack = gates.folder / "pack"
    gates.do("evidence", pack)
    record, page = (
        json.loads((pack / "decision.json").read_bytes()),
        (pack / "index.html").read_text("utf-8"),
    )
    assert (record["advice"], record["chosen"]) == ("switch", "new")
    assert {one["basis"] for one in record["candidates"][1]["gates"]} == {"verified locally"}
    assert [one["basis"] for one in record["inPlay"]] == ["untested", "simulated"]
    failures = [*map(json.loads, (pack / "failures.jsonl").read_bytes().splitlines())]
    assert len(failures) == 22
    assert json.loads(failures[0]["request"])["state"] == failures[0]["input"] == "<b>gate</b> 3"
    assert (failures[0]["version"], failures[0]["outcome"]) == ("old-1", "completed")
    for words in (
        "Rejected alternatives",
        "Time to restore",
        "Row 5: shut is",
        "ctx.gateway.evaluate",
    ):
        assert words in page
    assert "<b>gate" not in page
    assert KEY.encode() not in everything_in(pack)
    assert "new or empty" in gates.do("evidence", pack, status=1)["error"]["message"]


def test_a_task_with_no_labels_can_be_drilled(command, tmp_path, folder, simulator):
    chat_home(folder, simulator, says("", match="Laws"))
    task, policy = write_task(tmp_path, [case(n, "", "") for n in range(60)]), tmp_path / "p.json"
    command("policy", "new", policy, task)
    policy.write_text(policy.read_text().replace('"overall": 0.7', '"overall": 0.85'))
    command("run", task, "--purpose", "plugin", "--yes")
    command("policy", "decide", policy)
    assert command("policy", "drill", policy, "--owner", "Lin")[0] == 0


def test_a_forbidden_class_trips_with_a_question_too(command, tmp_path, folder, simulator):
    chat_home(folder, simulator, says(3, reply={"text": "Come in!"}), says("", match="Laws"))
    task, policy = write_task(tmp_path, [*map(case, range(9))]), tmp_path / "p.json"
    errors = [{"question": "verdict", "label": "allow", "class": "format"}]
    written = {"id": "p", "purpose": "plugin", "set": task.name, "forbidden": {"errors": errors}}
    policy.write_text(json.dumps(written))
    command("run", task, "--purpose", "plugin", "--yes")
    (only,) = command("policy", "decide", policy, "--json")[1]["candidates"]
    assert only["gates"][1]["status"] == "failed"


def test_a_task_decides_the_plugin_purpose(command, tmp_path, folder, simulator):
    steps = [says("", "deny", match="small", every=5), says("", match="Laws")]
    chat_home(folder, simulator, *steps)
    task, policy = (
        write_task(tmp_path, [case(n, kind="high-risk" * (n == 1)) for n in range(100)]),
        tmp_path / "p.json",
    )

    def do(*arguments):
        status, document, _ = command(*arguments, "--json")
        assert status == 0, document
        return document

    assert do("policy", "new", policy, task)["purpose"] == "plugin"
    do("run", task, "--purpose", "plugin", "--purpose", "story", "--yes", "--concurrency", 1)
    decision = do("policy", "decide", policy)
    assert decision["chosen"] == "story"
    assert {one["basis"] for one in decision["candidates"][1]["gates"]} == {"simulated"}
    do("policy", "drill", policy, "--owner", "Lin")
    assert "rests on simulated answers" in command("policy", "apply", policy, "--yes")[2]
    assert Home.read(folder).purpose("plugin").model.model_id == "large"
    assert do("gate", policy)["passed"]
    assert "You keep the gate." in do("policy", "code", policy)["code"]
