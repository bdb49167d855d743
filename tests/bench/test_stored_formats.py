import json
import shutil

from covel_desktop.bench.report.details import CallDetails
from covel_desktop.bench.report.summary import run_json
from covel_desktop.bench.runs import jobs, store
from covel_desktop.home.trial_route import read_route
from covel_desktop.playground import history
from covel_desktop.playground.desk import Desk
from covel_desktop.playground.question_sets import open_set
from covel_desktop.recordings.folders import replay_paths
from covel_desktop.selection.applied import read_switches
from covel_desktop.selection.policy_files import open_policy
from covel_desktop.storage.folders import home_data_folder
from covel_desktop.storage.preferences import Preferences
from tests.support.homes import FIXTURES


def test_a_database_from_before_the_bench_keeps_its_history(tmp_path):
    shutil.copytree(FIXTURES / "data-format-2", tmp_path / "data")
    assert (store.entries(), len(history.search(""))) == ([], 1)


def test_format_3_keeps_opening(tmp_path):
    shutil.copytree(FIXTURES / "data-format-3", tmp_path / "data")
    run = store.load(1)
    (candidate,) = run_json(run)["candidates"]
    assert (run.entry.name, run.entry.status, run.corrected_labels) == (
        "城门 · evaluation",
        "stopped",
        1,
    )
    assert [candidate["outcomes"][name] for name in ("completed", "failed")] == [3, 1]
    assert [one["accuracy"] for one in candidate["questions"].values()] == [1, 1 / 3, 2 / 3]
    assert jobs.slots_left(run).tolist() == [4]
    details = CallDetails.load(run, 0)
    assert (details.state, run.facts.columns["chapter"][0]) == ("第 0 道城门", "一")
    assert json.loads(details.response.body)["model"] == "simulated-1.0"
    assert [edit.cells for edit in Desk.load().case_edits.rows] == [{"state": {"台词": "你好"}}]
    assert Preferences.load().run_options == {"calls": "500"}


def test_format_4_keeps_opening(tmp_path, folder):
    data = shutil.copytree(FIXTURES / "data-format-4", tmp_path / "data")
    for subject, name in (("policies", "applied.json"), ("trials", "route.json")):
        home_data_folder(subject, folder).mkdir(parents=True)
        shutil.copy(data / name, home_data_folder(subject, folder))
    run = store.load(1)
    task = run_json(run)["candidates"][0]["task"]
    assert (task["success"]["rate"], task["failureRows"]["reasoning"]) == (0.5, [3])
    assert CallDetails.load(run, 0).steps[-1].state == "completed"
    assert run_json(store.load(2))["candidates"][0]["chat"]["judge"] == "self-reported"
    policy = open_policy(data / "policy.json")
    assert (policy.primary.target, policy.is_stale) == ("relay:small", False)
    assert read_switches(folder)["plugin"][0]["primary"] == policy.primary.called
    assert read_route(folder).binding == {"presetId": "slot-new"}
    assert open_set(data / "task.json")[1].written == run.snapshot.written_task
    assert [one.passes for one in replay_paths([data / "exchange.ndjson"])] == [True]
    assert Preferences.load().recent_policies == ["policy.json"]
