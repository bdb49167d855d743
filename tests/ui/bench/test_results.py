import json
from types import SimpleNamespace

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QTableView

from covel_desktop.playground.desk import Desk
from covel_desktop.playground.question_sets import open_draft
from covel_desktop.ui.charts.clickable import Clickable
from covel_desktop.ui.charts.threshold_chart import ThresholdChart
from tests.support.person import LEFT


def test_every_number_leads_to_its_cases(use_app, bench):
    bench.prepare(bench.rows(20))

    async def scenario(me):
        await bench.run(me)
        await me.sees("Speed and cost")
        subsets = [
            spot.subset for chart in me.visible(Clickable) for spot in chart.spots() if spot.subset
        ]
        assert len(subsets) > 40
        assert all(set(subset.rows().tolist()) <= set(range(20)) for subset in subsets)
        await bench.click_number(me, "No · Yes: 4")
        assert {text[-4:] for text in bench.column(me, "Calls", 0)} == {"0.55", "0.65"}
        state, details = bench.column(me, "Calls", 0)[0], me.find("Details", kind=QPlainTextEdit)
        await me.until(lambda: "Version that answered: covel-simulated" in details.text())
        await me.click("Request")
        await me.click("Copy")
        sent = next(one for one in bench.server.requests if one.body["state"] == state)
        assert QApplication.clipboard().text() == sent.content.decode()
        await me.click("Response")
        assert '"noul": 0.65' in details.text()
        await me.click("Try it in the playground")
        assert me.texts("State")[-1] == state

    use_app(scenario)


def test_correcting_labels_makes_no_calls(use_app, bench):
    bench.prepare(bench.rows(10))

    async def scenario(me):
        await bench.run(me)
        await bench.click_number(me, "Wrong answers: 2")
        await me.pick("Label", "Yes")
        await me.click("Close")
        await me.sees("It got 9 of 10 answers right.")
        await me.click("Cases")
        await me.until(lambda: bench.column(me, "Cases", 1)[6] == "Yes")
        table = me.find("Cases", kind=QTableView)
        table.go_to(5, 1)
        await me.keys("y")
        await me.click("Results")
        await me.sees("differ from this run's")
        await me.click("Rescore")
        await me.sees("It got 10 of 10 answers right.")
        await me.sees("Labels corrected since the run: 2.")

    use_app(scenario)
    assert len(bench.server.requests) == 10


def test_slices_by_any_column_and_high_risk_apart(use_app, bench):
    rows = bench.rows(60)
    for row in rows[5::10]:
        row[3] = "high-risk"
    bench.prepare(rows)

    async def scenario(me):
        await bench.run(me)
        await me.sees("Of 6 labelled answers on high-risk cases, 6 were wrong.")
        await me.sees("The weakest is “Kind: High-risk”")
        await me.pick("Slice by", "Length")
        await me.sees("The weakest is “Length: 1–20 characters”")

    use_app(scenario)


def test_threshold_by_hand_target_and_costs_reaches_the_code(use_app, bench):
    bench.prepare(bench.rows(200))

    async def scenario(me):
        await bench.run(me)
        await me.click("Threshold")
        await me.sees("On the held-out cases it decides 100%")
        assert "too few" not in me.reads()
        chart = me.visible(ThresholdChart)[0]
        me.bot.mouseClick(chart, LEFT, pos=QPoint(chart.width() - 1, 40))
        await me.keys("Left", "Left")
        assert me.texts("Yes from") == ["0.98"]
        await me.click("By a target")
        await me.sees("→ 0.7")
        await me.sees("A yes is right 100% of the time")
        await me.click("By costs")
        await me.type("A wrong yes costs", "0")
        await me.sees("→ 0.0")
        await me.click("By hand")
        await me.click("With an unsure band")
        await me.type("Yes from", "0.7")
        await me.type("No up to", "0.8")
        await me.sees("must end below")
        await me.type("No up to", "0.3")
        await me.click("Use it in the plugin code")
        await me.until(
            lambda: me.can_see("Code", QPlainTextEdit) and "shutHolds" in me.texts("Code")[0]
        )
        code = me.texts("Code")[0]
        assert "const shutHolds = answers.shut.probability >= 0.7;" in code
        assert "const shutIsUnsure = !shutHolds && answers.shut.probability > 0.3;" in code

    use_app(scenario)
    assert len(bench.server.requests) == 200


def test_too_few_cases_for_a_threshold(use_app, bench):
    bench.prepare(bench.rows(20))

    async def scenario(me):
        await bench.run(me)
        await me.click("Threshold")
        await me.sees("too few")

    use_app(scenario)


def test_comparing_runs(use_app, bench):
    def stricter(request):
        reply = bench.answer(request)
        shut = reply.body["answers"]["shut"]
        shut["noul"] = max(0, shut["noul"] - 0.2)
        return reply

    bench.prepare(bench.rows(100))

    async def scenario(me):
        await bench.run(me)
        await me.click("Compare")
        await me.sees("Run this question again")
        bench.server.script = [stricter]
        await bench.run(me)
        await me.click("Compare")
        await me.sees("20 were fixed and 0 regressed")
        assert "Better" in me.reads().splitlines()
        await bench.click_number(me, "Fixed: 20")
        assert (set(bench.column(me, "Calls", 2)), set(bench.column(me, "Calls", 3))) == (
            {"Yes"},
            {"✓ No"},
        )
        await me.click("Close")
        await me.pick("Question", "intent")
        await me.sees("Not proven better")

    use_app(scenario)


def test_a_threshold_can_be_dragged_among_crowded_probabilities(use_app, bench):
    def always_yes(request):
        reply = bench.answer(request)
        shut = reply.body["answers"]["shut"]
        shut["noul"] = 0.999 if shut["noul"] > 0.7 else 0.992
        return reply

    bench.prepare(bench.rows(100), always_yes)

    async def scenario(me):
        await bench.run(me)
        await me.sees("a threshold other than 0.5 may do much better")
        await me.click("Threshold")
        await me.until(lambda: me.visible(ThresholdChart))
        chart = me.visible(ThresholdChart)[0]
        me.bot.mouseClick(chart, LEFT, pos=QPoint(int(0.83 * chart.width()), 40))
        await me.sees("and 100% of those rightly")

    use_app(scenario)


def test_a_state_of_several_columns_in_the_list_of_calls_and_in_the_code(use_app, bench):
    def by_line(request):
        return bench.answer(SimpleNamespace(body={"state": request.body["state"]["state"]}))

    bench.prepare([[*row[:3], "The dock. " * 50] for row in bench.rows(10)], by_line)
    bench.cases.write_text(bench.cases.read_text().replace("kind", "scene"))
    document = json.loads(bench.set.read_text())
    document["cases"]["state"] = ["scene", "state"]
    bench.set.write_text(json.dumps(document))
    Desk(*open_draft(bench.set)).save()

    async def scenario(me):
        await bench.run(me)
        await bench.click_number(me, "Wrong answers: 2")
        beginnings = {text[:17] for text in bench.column(me, "Calls", 0)}
        assert beginnings == {"case 5 0.55 · The", "case 6 0.65 · The"}
        await me.click("Close")
        await me.click("Threshold")
        await me.sees("On the held-out cases")
        await me.click("Use it in the plugin code")
        await me.until(lambda: me.can_see("Code", QPlainTextEdit) and me.texts("Code")[0])
        assert 'scene: "The dock.' in me.texts("Code")[0]

    use_app(scenario)


def test_a_risk_in_the_code_is_named_and_leads_to_the_playground(use_app, bench):
    bench.prepare(bench.rows(10))
    document = json.loads(bench.set.read_text())
    document["questions"]["shut"] = {"type": "boolean", "criteria": {"false": "It is open."}}
    bench.set.write_text(json.dumps(document))
    Desk(*open_draft(bench.set)).save()

    async def scenario(me):
        await bench.run(me)
        await me.click("Threshold")
        await me.sees("On the held-out cases")
        await me.click("Use it in the plugin code")
        await me.sees("shut: This may fail in the game")
        await me.click("Show me")
        await me.sees("Add a question")

    use_app(scenario)
