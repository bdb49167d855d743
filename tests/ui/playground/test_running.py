import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from covel_desktop.ui.charts.chart import Chart
from tests.support.drafts import CHOICE, leave_on_desk, numbered_options
from tests.support.homes import table, write_home
from tests.support.servers import HANG, Response, simulated
from tests.support.tiny_model import hub


@pytest.mark.parametrize("by_key", [True, False])
def test_cancel_ends_the_request_and_shows_no_error(by_key, use_app, provider):
    server = provider(HANG, simulated)

    async def scenario(me):
        await me.click("Run")
        await me.until(lambda: server.requests)
        await me.sees("Asking jev…")
        await (me.press(Qt.Key.Key_Escape) if by_key else me.click("Cancel"))
        await me.until(server.client_left.is_set)
        await me.sees("Probabilities appear here")
        await me.click("Run")
        await me.sees("Answered by")

    use_app(scenario)


def test_quitting_during_a_call_ends_it(use_app, provider):
    server = provider(HANG)

    async def scenario(me):
        await me.run()
        await me.until(lambda: server.requests)

    use_app(scenario)
    assert server.client_left.wait(5)


def test_fallback_is_named_and_can_be_switched_off(use_app, serve, folder):
    spare = table(serve().url, provider="other")
    write_home(
        folder, {"evaluation": table(serve(Response(401)).url, fallback="spare"), "spare": spare}
    )

    async def scenario(me):
        await me.run()
        await me.sees("The fallback “spare” answered. relay did not accept the key")
        await me.click("Use the purpose's fallbacks if it fails")
        await me.run()
        await me.until(lambda: me.can_see("Open Providers & Models"))
        assert me.visible(Chart) == []
        assert me.find("State").text() == "The gate."

    use_app(scenario)


def test_missing_key_leads_to_its_provider(use_app, folder):
    write_home(
        folder,
        {"evaluation": {"provider": "typesafe", "model": "jev"}, "a": table("http://localhost")},
    )

    async def scenario(me):
        await me.run()
        await me.sees("There is no API key for typesafe.")
        await me.click("Open Providers & Models")
        await me.sees("Kept in keys.env as TYPESAFE_API_KEY")

    use_app(scenario)


def test_answer_without_a_distribution_gets_no_bars_and_markup_stays_text(use_app, provider):
    provider(
        Response(200, {"model": "<b>v1</b>", "answers": {"q": {"type": "choice", "choice": "b"}}})
    )

    async def scenario(me):
        await me.run()
        await me.sees("The provider gave no probabilities")
        assert me.visible(Chart) == []
        assert "tokens not reported" in me.reads()
        assert {one.textFormat() for one in me.visible(QLabel) if one.text()} == {
            Qt.TextFormat.PlainText
        }
        await me.click("Copy the result as JSON")
        assert json.loads(QApplication.clipboard().text())["model"] == "<b>v1</b>"
        await me.type("State", "Something else.")
        await me.sees("The state has changed since these answers.")

    use_app(scenario)


def test_long_choice_is_shortened_until_asked(use_app, provider):
    provider()
    leave_on_desk({"q": numbered_options(20)})

    async def scenario(me):
        await me.run()
        await me.sees("Answered by")
        (chart,) = me.visible(Chart)
        short = chart.height()
        await me.click("Show all 20 options")
        assert chart.height() > 2 * short

    use_app(scenario)


def test_picker_offers_what_can_evaluate_and_then_judges(use_app, sample):
    async def scenario(me):
        offered = [label.split(" ")[0] for label in me.choices("Purpose or model to ask")]
        assert offered[:3] == ["evaluation", "intent", "risk-check"]
        builtin = offered.index("Built-in")
        assert all("jev" in label for label in offered[3:builtin])
        assert set(offered[builtin + 1 :]) == {"Judge:"}

    use_app(scenario)


def test_builtin_asks_first_then_cancels_resumes_and_answers(use_app, serve, tiny, monkeypatch):
    server = serve(hub(tiny[0], stop_after=900_000, then_hang=True))
    monkeypatch.setenv("HF_ENDPOINT", server.url)

    async def scenario(me):
        await me.sees("The built-in model ignores the instructions")
        await me.run()
        await me.sees("will run as soon as")
        assert "needs one download of 1 MB from 127.0.0.1" in me.reads()
        assert server.requests == []
        await me.click("Download")
        await me.until(lambda: me.workspace.gateway.builtin.folder.bytes_present() > 800_000)
        await me.click("Cancel")
        server.script = [hub(tiny[0])]
        await me.click("Resume")
        await me.sees("Answered by simulated/tiny-random-model")
        assert len(me.visible(Chart)) == 1

    use_app(scenario)
    assert server.requests[-1].headers["range"].startswith("bytes=")


@pytest.mark.parametrize("way", ["mirror", "folder"])
def test_failed_download_offers_other_ways(way, use_app, serve, tiny, dead_url, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", dead_url)

    async def scenario(me):
        await me.click("Download")
        await me.sees("Could not download the model")
        if way == "mirror":
            await me.type("Mirror address", serve(hub(tiny[0])).url)
            await me.click("Use this mirror")
        else:
            await me.click("Choose a folder…")
            await me.choose_file(tiny[0])
        await me.sees("The built-in model is ready")
        await me.run()
        await me.sees("Answered by")

    use_app(scenario)


def test_quitting_during_a_download_leaves_it_resumable(
    use_app, serve, tiny, absent_model, monkeypatch
):
    monkeypatch.setenv("HF_ENDPOINT", serve(hub(tiny[0], stop_after=900_000, then_hang=True)).url)

    async def start(me):
        await me.click("Download")
        await me.until(lambda: absent_model.folder.bytes_present() > 800_000)

    async def come_back(me):
        assert me.can_see("Resume")

    use_app(start)
    assert not absent_model.is_ready()
    use_app(come_back)


def test_long_result_is_shown_twenty_at_a_time(use_app, provider):
    server = provider()
    leave_on_desk({f"q{number}": CHOICE for number in range(30)})

    async def scenario(me):
        await me.click("Run")
        await me.until(lambda: len(me.visible(Chart)) == 20)
        await me.click("Show more (10 left)")
        assert len(me.visible(Chart)) == 30

    use_app(scenario)
    assert len(server.requests[0].body["questions"]) == 30
