import json
import shutil

from covel_desktop.bench.report.details import CallDetails
from covel_desktop.bench.report.summary import run_json
from covel_desktop.bench.runs import jobs, store
from covel_desktop.playground import history
from covel_desktop.playground.desk import Desk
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
