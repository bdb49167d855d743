import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from covel_desktop.playground import history
from covel_desktop.ui.charts.grouped_bars import GroupedBars
from covel_desktop.ui.playground.chart_card import ChartCard
from tests.support.drafts import CHOICE, leave_on_desk
from tests.support.homes import KEY, ONE_QUESTION, OPENAI, OPENROUTER, table, write_home
from tests.support.servers import HANG, Response, simulated


def prefers_b(request):
    response = simulated(request)
    response.body["model"] = "simulated-2.0"
    response.body["answers"]["q"] |= {"choice": "b", "probabilities": {"a": 0.3, "b": 0.7}}
    return response


def numbers(me):
    return [chart.accessibleDescription() for chart in me.visible(GroupedBars)]


def test_several_models_at_once_and_none_holds_up_another(use_app, serve, folder):
    leave_on_desk({"q": CHOICE, **ONE_QUESTION})
    slow = serve(HANG)
    purposes = {
        "evaluation": table(slow.url, provider="slow"),
        "one": table(serve().url, OPENAI, provider="one"),
        "two": table(serve(prefers_b).url, provider="two"),
        "broken": table(serve(Response(401)).url, provider="broken"),
    }
    write_home(folder, purposes)

    async def scenario(me):
        for _ in range(3):
            await me.click("Compare")
        await me.run()
        await me.sees("broken did not accept the key")
        await me.sees("C · two → jev: b")
        await me.sees("B · one → jev: a")
        assert "Asking jev…" in me.reads()
        choice, boolean = map(me.reads, me.visible(ChartCard))
        assert ("Disagree" in choice, "Agree" in boolean) == (True, True)
        await me.keys("Esc")
        await me.sees("Cancelled.")
        assert numbers(me)[0] == "a: A –, B 80%, C 30%, D –; b: A –, B 20%, C 70%, D –"
        await me.click("Stop comparing it", 2)
        assert len(me.visible(type(me.find("Model to compare")))) == 3

    use_app(scenario)
    assert slow.client_left.wait(5)


@pytest.mark.parametrize("way", ["last run", "history"])
def test_an_edit_marks_its_chart_stale_and_is_compared_with_before(way, use_app, provider):
    provider(simulated, prefers_b)
    leave_on_desk({"q": CHOICE, **ONE_QUESTION})

    def stale(me):
        return ["Edited since" in me.reads(card) for card in me.visible(ChartCard)]

    async def scenario(me):
        await me.run()
        await me.sees("Answered by")
        await me.type("Option description", "Better", 1)
        await me.until(lambda: stale(me) == [True, False])
        await me.run()
        await me.sees("Answered by simulated-2.0")
        assert stale(me) == [False, False]
        if way == "history":
            await me.click("Earlier runs")
            await me.until(lambda: len(me.listed("Runs")) == 2)
            await me.select("Runs", "1")
            await me.until(me.find("Compare with it").isEnabled)
        await me.click("Compare with it" if way == "history" else "Compare with the last run")
        await me.sees("b: “Second” → “Better”")
        assert numbers(me)[0] == "a: A 80%, B 30% (-50); b: A 20%, B 70% (+50)"
        await me.click("Stop comparing")
        assert numbers(me) == []

    use_app(scenario)


def test_stability_shows_the_spread_and_the_flips(use_app, provider):
    server = provider()

    async def scenario(me):
        await me.click("Stability…")
        await me.until(lambda: me.can_see("Make 10 calls"))
        await me.pick("Calls with shuffled options", "2")
        assert server.requests == []
        await me.click("Make 7 calls")
        await me.sees("7 of 7 answered, 0 failed")
        await me.sees("2 flips")
        await me.sees("No probability moved by more than 60 points.")
        assert numbers(me) == ["a: A 80%, B 20%; b: A 20%, B 80%"]

    use_app(scenario)
    assert len(server.requests) == 7


def test_closing_the_probe_stops_its_calls(use_app, provider):
    server = provider(HANG)

    async def scenario(me):
        await me.click("Stability…")
        await me.until(lambda: me.can_see("Make 10 calls"))
        await me.click("Make 10 calls")
        await me.until(lambda: server.requests)
        await me.click("Close")
        await me.until(server.client_left.is_set)

    use_app(scenario)
    assert len(server.requests) == 1


def test_inspector_shows_every_attempt_and_no_key(use_app, serve, folder):
    first = serve(Response(503, "busy", {"retry-after-ms": "30"}), Response(401, f"bad {KEY}"))
    spare = serve()
    purposes = {
        "evaluation": table(first.url, fallback="spare"),
        "spare": table(spare.url, OPENROUTER, provider="other", model="jev-b"),
    }
    write_home(folder, purposes, keys={"RELAY_API_KEY": KEY})

    async def scenario(me):
        await me.run()
        await me.sees("Answered by")
        await me.keys("Ctrl+I")
        titles = [row.label for row in me.find("Attempts").rows]
        assert titles == [
            "First try · evaluation → jev",
            "Retry · evaluation → jev",
            "Fallback · jev-b",
        ]
        shown = {}
        for step in "012":
            await me.select("Attempts", step)
            for part in ("Summary", "Response", "Request"):
                await me.click(part)
                shown[step, part] = me.find("Details").text()
        assert "HTTP 503" in shown["0", "Response"]
        assert "Waited before it" in shown["1", "Summary"]
        for fact in ("Request ID: gen-simulated", "Cost: $0.00001", '"provider": "Simulator"'):
            assert fact in shown["2", "Summary"]
        assert KEY not in repr(shown)
        await me.click("Copy the body")
        assert QApplication.clipboard().text().encode() == spare.requests[0].content

    use_app(scenario)
    assert KEY in first.requests[0].headers["authorization"]


def test_a_chart_is_copied_and_saved_as_a_picture(use_app, provider, tmp_path):
    provider()

    async def scenario(me):
        await me.run()
        await me.sees("Answered by")
        await me.choose_from_menu("More for the chart of q", "Copy the numbers")
        assert QApplication.clipboard().text() == "q\nSimulated\na: 80%; b: 20%"
        await me.choose_from_menu("More for the chart of q", "Copy as a picture")
        copied = QApplication.clipboard().image()
        await me.choose_from_menu("More for the chart of q", "Save as PNG…")
        await me.choose_file(tmp_path / "图")
        saved = QImage(str(tmp_path / "图.png"))
        assert saved.size() == copied.size() == me.visible(ChartCard)[0].size() * 2
        middle = saved.width() // 2
        assert len({saved.pixel(middle, y) for y in range(saved.height())}) > 2

    use_app(scenario)


def test_quitting_during_a_comparison_keeps_what_was_answered(use_app, serve, folder):
    write_home(
        folder, {"evaluation": table(serve().url), "slow": table(serve(HANG).url, provider="b")}
    )

    async def scenario(me):
        await me.click("Compare")
        await me.run()
        await me.sees("A · evaluation → jev: a")

    use_app(scenario)
    assert len(history.search("")) == 1
