from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox

from covel_desktop.playground import history
from covel_desktop.ui.charts.gauge import Gauge
from tests.support.drafts import leave_on_desk
from tests.support.homes import ONE_QUESTION
from tests.support.tasks import chat_home


def test_a_judge_answers_only_once_chosen_and_is_marked(use_app, folder, simulator):
    leave_on_desk(ONE_QUESTION)
    chat_home(folder, simulator, *({"reply": {"json": {"q1": one}}} for one in (True, 0.7, "x")))

    async def scenario(me):
        assert me.find("Purpose or model to ask").currentText().startswith("Built-in")
        await me.pick("Purpose or model to ask", "Judge: small")
        await me.run()
        await me.sees("It names answers, and gives no probabilities.")
        await me.sees("These answers are simulated")
        assert not me.visible(Gauge)
        await me.pick("A judge's answers", "Self-reported")
        await me.run()
        await me.sees("Self-reported probabilities.")
        assert me.visible(Gauge)
        await me.run()
        await me.sees("does not fit the schema")
        await me.click("Inspect")
        await me.until(lambda: "Layer: Invalid answer" in me.find("Details").text())
        await me.click("Events")
        await me.until(lambda: "→ Streaming" in me.find("Details").text())
        await me.click("Close")
        await me.click("Get the code")
        await me.until(lambda: me.can_see("Model", QComboBox))
        assert not any(label.startswith("Judge") for label in me.choices("Model"))

    use_app(scenario)
    (asking,) = history.load(2).askings
    assert asking.result.judging.states_probabilities
    assert asking.tries[0].steps[-1].state == "completed"


def test_the_marks_reach_charts_the_inspector_the_history_and_the_code(use_app, folder, simulator):
    leave_on_desk(ONE_QUESTION)
    chat_home(folder, simulator)

    async def scenario(me):
        await me.pick("Purpose or model to ask", "Judge: small")
        await me.pick("A judge's answers", "Self-reported")
        await me.run()
        await me.sees("Simulated · Self-reported")
        await me.choose_from_menu("More for the chart of shut", "Copy the numbers")
        assert "Simulated · Self-reported" in QGuiApplication.clipboard().text()
        for dialog in ("Inspect", "Earlier runs"):
            await me.click(dialog)
            await me.until(lambda: "These answers are simulated" in me.find("Details").text())
            assert "Its probabilities are self-reported" in me.find("Details").text()
            await me.click("Close")
        await me.click("Get the code")
        await me.sees("The game cannot use a judge")

    use_app(scenario)
