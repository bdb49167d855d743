import json

import pytest
from PySide6.QtWidgets import QApplication, QListWidget, QTableView

from covel_desktop.bench.runs import store
from covel_desktop.playground.desk import Desk
from covel_desktop.playground.draft import Draft
from covel_desktop.playground.question_sets import open_draft
from covel_desktop.ui.bench.case_book import CaseBook
from covel_desktop.ui.bench.start_dialog import StartDialog
from covel_desktop.ui.playground.session import Session
from tests.support.tasks import EVERY_WAY, TASK, case, chat_home, write_task


@pytest.fixture
def gate(tmp_path, folder, simulator):
    cases, steps, _ = zip(*EVERY_WAY.values(), strict=True)
    path = write_task(tmp_path, cases, tuned={"large": {"system": "Think."}})
    Desk(*open_draft(path)).save()
    return path, chat_home(folder, simulator, *steps)


def test_from_a_failure_to_its_reason_its_events_and_a_corrected_class(use_app, bench, gate):
    async def scenario(me):
        await bench.start(me)
        await me.pick("Output format", "JSON mode")
        await bench.agree(me)
        await me.sees("4 of 16 calls succeeded.")
        await me.sees("These answers are simulated")
        await me.sees("Output format: JSON mode")
        await me.click("Copy the numbers")
        assert "simulated" in QApplication.clipboard().text()
        await bench.click_number(me, "Wrong fact")
        details = me.find("Details")
        await me.until(lambda: "gold is “6”, and should be “5”." in details.text())
        await me.click("Events")
        await me.until(lambda: "finish marker" in details.text())
        await me.pick("Class", "Wrong reasoning")
        await me.until(lambda: bench.column(me, "Calls", 2) == ["✗ Wrong reasoning"])
        assert "These answers are simulated" in me.reads(me.front)
        await me.click("Close")
        await me.pick("Question", "verdict")
        await me.sees("It got 4 of 5 answers right.")
        await me.click("Threshold")
        await me.sees("there is no threshold")

    use_app(scenario)
    assert store.load(1).chats.corrected_faults[1] == "reasoning"
    assert gate[1].requests[0].body["response_format"] == {"type": "json_object"}


def test_a_tuned_comparison_says_so(use_app, bench, gate):
    async def scenario(me):
        await bench.start(me)
        await me.click("Tuned: give each model its own prompt and budget")
        await me.sees("None of these models has a prompt or a budget of its own.")
        await me.click_row(me.find("Models to measure", kind=QListWidget), 1)
        await me.sees("32 calls")
        await bench.agree(me)
        await me.sees("calls succeeded")
        await me.click("Compare")
        await me.sees("Not proven better")
        await me.sees("A tuned comparison")

    use_app(scenario)


def test_editing_points_at_a_mistake_and_saves_all_else_as_it_was(use_app, gate):
    async def scenario(me):
        await me.click("Edit the task…")
        await me.type("Most output tokens", "lots")
        await me.click("Apply")
        await me.sees("maxOutputTokens: This must be a whole number.")
        await me.type("Most output tokens", "５００")
        await me.click("Preview")
        await me.until(lambda: "Visitor: <right>" in me.find("Preview", -1).text())
        await me.click("Cancel")
        await me.sees("Discard the changes?")
        await me.click("Cancel")
        await me.click("Apply")
        await me.until(lambda: me.can_see("Save"))
        await me.click("Save")
        await me.until(lambda: not me.can_see("Save"))

    before = json.loads(gate[0].read_text())
    use_app(scenario)
    after = json.loads(gate[0].read_text())
    assert after == before | {"task": before["task"] | {"maxOutputTokens": 500}}


def test_a_new_task_gets_the_columns_that_its_prompt_names(use_app):
    async def scenario(me):
        await me.choose_from_menu("File", "New task…")
        await me.type("Prompt", "{{hero}} meets {{foe}}", -1)
        await me.click("Apply")
        await me.sees("Add cases with known answers")
        await me.click("Add a case")
        await me.until(lambda: me.can_see("Cases", QTableView))
        names = [column.name for column in me.find("Cases", kind=QTableView).columns]
        assert names[:4] == ["hero", "foe", "verdict", "should_refuse"]
        await me.click("Playground")
        await me.sees("A task is open")
        await me.click("Go to the test bench")
        await me.until(lambda: me.can_see("Edit the task…"))

    use_app(scenario)


def test_a_broken_task_file_opens_to_be_mended(use_app, tmp_path):
    path = write_task(tmp_path, [], rules=[*TASK["rules"], {"name": "x", "then": {"is": 1}}])
    Desk(*open_draft(path)).save()

    async def scenario(me):
        await me.sees("task.rules[1].then")
        await me.click("Edit the task…", -1)
        await me.click("Apply")
        await me.sees("This needs exactly one of: field, input, argument.")
        assert me.find("Tools and rules", -1).extraSelections()

    use_app(scenario)


def test_a_judge_is_measured_only_when_ticked(use_app, bench, folder, simulator):
    bench.prepare(bench.rows(20))
    server = chat_home(folder, simulator)

    async def scenario(me):
        await bench.start(me)
        assert "How a chat model is asked" not in me.reads()
        models = me.find("Models to measure", kind=QListWidget)
        await me.click_row(models, 0)
        await me.click_row(models, 1)
        await me.until(lambda: "How a chat model is asked" in me.reads())
        await me.pick("A judge's answers", "Self-reported")
        await bench.agree(me)
        await me.sees("Can the probabilities be believed? (self-reported)")
        await me.click("Threshold")
        await me.sees("Its probabilities are self-reported")

    use_app(scenario)
    assert len(server.requests) == 20


def test_a_change_to_the_task_is_undone_on_the_bench(use_app, gate):
    async def scenario(me):
        await me.click("Edit the task…")
        await me.type("Most output tokens", "500")
        await me.click("Apply")
        await me.until(lambda: me.can_see("Save"))
        await me.choose_from_menu("More for the cases", "Undo")
        await me.sees("Undid a change to the task")
        await me.until(lambda: not me.can_see("Save"))

    use_app(scenario)


def test_the_state_follows_a_prompt_that_is_written_after_the_import(use_app, tmp_path):
    path = write_task(tmp_path, [case("Ann")])
    document = json.loads(path.read_text())
    document["cases"]["state"] = "laws"
    path.write_text(json.dumps(document))
    Desk(*open_draft(path)).save()

    async def scenario(me):
        await me.sees("is not part of the state")
        await me.click("Edit the task…")
        await me.click("Preview")
        await me.until(lambda: "Visitor: <Ann>" in me.find("Preview", -1).text())
        await me.click("Apply")
        await me.until(lambda: "is not part of the state" not in me.reads())

    use_app(scenario)


def test_typed_cases_have_a_column_for_each_exact_field(use_app):
    Desk(Draft(outer={"task": TASK, "cases": {"state": ["visitor", "laws"]}})).save()

    async def scenario(me):
        await me.click("Add a case")
        await me.until(lambda: me.can_see("Cases", QTableView))
        assert "gold" in [column.name for column in me.find("Cases", kind=QTableView).columns]

    use_app(scenario)


def test_a_run_cannot_be_started_before_its_estimate(use_app, gate):
    async def scenario(me):
        session = Session.of(me.workspace)
        dialog = StartDialog(session, "New run", await CaseBook.of(session).current(), print)
        dialog.open()
        assert not me.find("Start the run").isEnabled()
        await me.until(me.find("Start the run").isEnabled)
        await me.click("Cancel")

    use_app(scenario)
