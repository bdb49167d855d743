import time

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget

from covel_desktop.bench.runs import store
from tests.support.homes import connection, write_home
from tests.support.servers import HANG, Response


def test_estimate_then_results(use_app, bench):
    bench.prepare(bench.rows(20))

    async def scenario(me):
        await bench.start(me)
        await me.type("Repeats", "x")
        await me.sees("Give a whole number from 1 to 100.")
        await me.type("Repeats", "2")
        await me.click_row(me.find("Models to measure", kind=QListWidget), 1)
        await me.sees("80 calls. No price is known for: evaluation, rival.")
        assert not bench.server.requests
        await bench.agree(me)
        await me.sees("It got 32 of 40 answers right.")
        for title in (
            "High-risk cases",
            "Confusion matrix",
            "Telling yes from no",
            "Flips across repeats",
            "Speed and cost",
        ):
            await me.sees(title)
        await me.pick("Question", "intent")
        await me.sees("It got 40 of 40 answers right.")

    use_app(scenario)
    assert len(bench.server.requests) == 80


def test_the_ticked_model_is_in_view_among_many(use_app, bench, folder):
    bench.prepare(bench.rows(3))
    many = connection("many", bench.server.url, *(f"m{n}" for n in range(20)))
    write_home(folder, connections=[many])

    async def scenario(me):
        me.workspace.playground_requested.emit("model:ref-m19")
        await me.click("Test bench")
        await bench.start(me)
        models = me.find("Models to measure", kind=QListWidget)
        (ticked,) = models.findItems("m19", Qt.MatchFlag.MatchStartsWith)
        assert ticked.checkState() == Qt.CheckState.Checked
        assert models.viewport().rect().contains(models.visualItemRect(ticked).center())

    use_app(scenario)


def test_bad_rows_are_left_out_only_by_consent(use_app, bench):
    bench.prepare([*bench.rows(3), ["odd 0.5", "maybe", "", ""]])

    async def scenario(me):
        await bench.start(me)
        await me.sees("3 calls")
        assert not me.find("Start the run").isEnabled()
        await me.click("Leave out the 1 row that has a problem")
        await bench.agree(me)
        await me.sees("3 of 3 answers")

    use_app(scenario)


def test_pause_and_resume_pay_for_nothing_twice(use_app, bench):
    def slowly(request):
        time.sleep(0.05)
        return bench.answer(request)

    bench.prepare(bench.rows(200), slowly)

    async def scenario(me):
        await bench.start(me)
        await bench.agree(me)
        await me.sees("right so far")
        await me.click("Pause")
        await me.sees("Paused: ")
        bench.server.script = [bench.answer]
        await me.click("Resume")
        await bench.agree(me)
        await me.sees("160 of 200 answers")

    use_app(scenario)
    assert len(bench.server.requests) == 200


def test_cancel_and_closing_leave_it_resumable(use_app, bench):
    bench.prepare(bench.rows(5), bench.answer, HANG)

    async def scenario(me):
        await bench.start(me)
        await bench.agree(me)
        await me.until(lambda: len(bench.server.requests) == 5)
        await me.click("Cancel")
        await me.sees("Cancelled: 1 of 5 calls are done.")
        await me.click("Resume")
        await bench.agree(me)
        await me.until(lambda: len(bench.server.requests) > 5)

    use_app(scenario)
    assert [entry.status for entry in store.entries()] == ["cancelled"]


def test_a_bad_key_a_cap_and_a_failure(use_app, bench):
    bench.prepare(bench.rows(10), Response(401), Response(400), bench.answer)

    async def scenario(me):
        await bench.start(me)
        await bench.agree(me)
        await me.sees("did not accept the key")
        await me.click("Resume")
        await me.sees("10 calls")
        await me.type("Stop after this many calls", "4")
        await me.sees("It will stop at the cap")
        await bench.agree(me)
        await me.sees("4 of 10 calls are done. The cap on calls, 4, was reached.")
        await me.click("Resume")
        await me.sees("6 calls")
        await me.type("Stop after this many calls", "")
        await bench.agree(me)
        await me.sees("1 call failed.")
        await me.click("Retry them")
        await bench.agree(me)
        await me.sees("8 of 10 answers")

    use_app(scenario)
    assert len(bench.server.requests) == 12


def test_the_built_in_model(use_app, bench, installed_model):
    bench.prepare(bench.rows(3))

    async def scenario(me):
        await bench.start(me)
        models = me.find("Models to measure", kind=QListWidget)
        for row in (0, models.count() - 1):
            await me.click_row(models, row)
        await me.sees("3 calls, on this computer and at no cost.")
        await bench.agree(me)
        await me.sees("say nothing about another model")

    use_app(scenario)
    assert not bench.server.requests


def test_the_built_in_model_is_offered_before_it_is_needed(use_app, bench):
    bench.prepare(bench.rows(3))

    async def scenario(me):
        await bench.start(me)
        models = me.find("Models to measure", kind=QListWidget)
        await me.click_row(models, models.count() - 1)
        await me.sees("Get the built-in model")
        assert not me.find("Start the run").isEnabled()

    use_app(scenario)


def test_rename_export_and_delete(use_app, bench, tmp_path):
    bench.prepare(bench.rows(5))

    async def scenario(me):
        await bench.run(me)
        await me.choose_from_menu("More for this run", "Rename…")
        await me.enter("Name", "<b>第一次</b>")
        await me.until(lambda: "#1 <b>第一次</b>" in me.find("Run to show").currentText())
        await me.choose_from_menu("More for this run", "Save the report (HTML)…")
        await me.choose_file(tmp_path / "report.html")
        await me.sees("Saved report.html")
        await me.choose_from_menu("More for this run", "Delete…")
        await me.click("Delete")
        await me.sees("Results appear here")

    use_app(scenario)
    assert "&lt;b&gt;第一次" in (tmp_path / "report.html").read_text("utf-8")
    assert not store.entries()
