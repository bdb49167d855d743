import json
from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from covel_desktop.playground.draft import Draft, Option, QuestionDraft
from covel_desktop.ui.charts.chart import Chart
from tests.support.homes import OPENAI, OPENROUTER, table, write_home
from tests.support.servers import HANG, Response, simulated
from tests.support.tiny_model import hub

CHOICE = QuestionDraft(
    name="q", instructions="Which?", options=[Option(name="a"), Option(name="b")]
)


@pytest.fixture
def use_app(use_app):
    """Starts in the playground, with one question already written."""
    Draft(state="The gate.", questions=[CHOICE]).save()

    async def in_the_playground(scenario, me):
        await me.click("Playground")
        await scenario(me)

    return lambda scenario: use_app(partial(in_the_playground, scenario))


@pytest.fixture
def provider(serve, folder):
    def start(*script, protocol=OPENROUTER):
        server = serve(*script)
        write_home(folder, {"evaluation": table(server.url, protocol)})
        return server

    return start


def test_invalid_json_state_is_kept_and_pointed_at(use_app, provider):
    server = provider()

    async def scenario(me):
        await me.click("JSON")
        await me.type("State", '{"😀"：1}')
        await me.run()
        await me.sees("line 1, column 5")
        state = me.find("State")
        assert (state.text(), state.textCursor().position()) == ('{"😀"：1}', 5)
        assert server.requests == []
        await me.type("State", '{"hp": 3}')
        await me.run()
        await me.sees("Answered by")

    use_app(scenario)
    assert server.requests[0].body["state"] == {"hp": 3}


def test_bad_question_is_flagged_on_its_own_card(use_app, provider):
    server = provider(protocol=OPENAI)

    async def scenario(me):
        await me.type("Option name", "a", 1)
        await me.run()
        await me.sees("Another option has this name.")
        assert me.find("Option name", 1).hasFocus()
        await me.click("Remove this row", 1)
        await me.run()
        await me.sees("needs at least two options")

    use_app(scenario)
    assert server.requests == []


def test_building_from_the_keyboard_and_undoing_a_deletion(use_app):
    async def scenario(me):
        await me.type("Option description", "last", 1)
        await me.press(Qt.Key.Key_Return)
        assert me.find("Option name", 2).hasFocus()
        await me.press(Qt.Key.Key_Tab)
        assert me.find("Option description", 2).hasFocus()
        await me.click("Remove this row", 1)
        await me.click("Undo")
        await me.click("Score")
        await me.click("Choice")
        await me.click("Delete question")
        await me.run()
        await me.sees("Add at least one question.")
        await me.click("Undo")
        assert me.find("Option description", 1).text() == "last"

    use_app(scenario)


def test_what_was_typed_is_there_after_a_restart(use_app):
    async def type_and_quit(me):
        await me.type("State", "one\u00a0line\n第二行")

    async def come_back(me):
        assert me.find("State").text() == "one\u00a0line\n第二行"
        await me.choose_from_menu("Examples", "用 JSON 描述场景")
        await me.click("Replace")
        assert "盐灯酒馆" in me.find("State").text()
        await me.click("Undo")
        assert me.find("Question name").text() == "q"

    use_app(type_and_quit)
    use_app(come_back)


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
        await me.sees("from before your last change")

    use_app(scenario)


def test_long_choice_is_shortened_until_asked(use_app, provider):
    provider()
    options = [Option(name=f"o{number}") for number in range(20)]
    Draft(questions=[QuestionDraft(name="q", options=options)]).save()

    async def scenario(me):
        await me.run()
        await me.sees("Answered by")
        (chart,) = me.visible(Chart)
        short = chart.height()
        await me.click("Show all 20 options")
        assert chart.height() > 2 * short

    use_app(scenario)


def test_picker_offers_only_what_can_evaluate(use_app, sample):
    async def scenario(me):
        offered = [label.split(" ")[0] for label in me.choices("Purpose or model to ask")]
        assert offered[:3] == ["evaluation", "intent", "risk-check"]
        assert all("jev" in label for label in offered[3:-1])
        assert offered[-1] == "Built-in"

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


def test_long_result_fills_in_by_itself(use_app, provider):
    server = provider()
    questions = [CHOICE.model_copy(update={"name": f"q{number}"}) for number in range(30)]
    Draft(questions=questions).save()

    async def scenario(me):
        await me.click("Run")
        await me.until(lambda: len(me.visible(Chart)) == 30)

    use_app(scenario)
    assert len(server.requests[0].body["questions"]) == 30


def test_restored_state_is_shown_whole(use_app):
    Draft(state="\n".join(["{", "word " * 25, "word " * 25, "}"])).save()

    async def scenario(me):
        state = me.find("State")
        await me.until(lambda: state.verticalScrollBar().maximum() == 0)
        assert state.document().lineCount() > 4

    use_app(scenario)
