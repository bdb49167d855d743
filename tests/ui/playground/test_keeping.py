"""Files, the draft, the history, the examples and the code that leaves the playground."""

import json

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from covel_desktop.playground import history
from covel_desktop.playground.desk import Desk
from covel_desktop.playground.question_sets import examples
from covel_desktop.ui.charts.chart import Chart
from tests.support.drafts import CHOICE
from tests.support.homes import KEY, contents, everything_in, saved_toml, table, write_home


@pytest.fixture
def set_file(tmp_path):
    Desk().save()
    path = tmp_path / "意图 set.json"
    document = {"state": "From a file.", "questions": {"z": CHOICE}, "cases": {"file": "a.csv"}}
    path.write_text(json.dumps(document), "utf-8-sig")
    return path


async def opened(me):
    await me.until(lambda: me.texts("Question name") == ["z"])


def test_open_edit_save_and_find_it_among_the_recent(use_app, set_file):
    async def edit(me):
        await me.keys("Ctrl+O")
        await me.choose_file(set_file)
        await opened(me)
        await me.type("State", "改过了")
        await me.sees("Unsaved")
        await me.keys("Ctrl+S")
        await me.sees(f"Saved {set_file.name}")
        assert "Unsaved" not in me.reads()
        await me.keys("Ctrl+N")
        assert me.texts("State") == [""]

    async def come_back(me):
        await me.choose_from_menu("File", f"{set_file.name}  ({set_file.parent.name})")
        await opened(me)
        assert me.texts("State") == ["改过了"]

    use_app(edit)
    use_app(come_back)
    assert json.loads(set_file.read_bytes())["cases"] == {"file": "a.csv"}


def test_a_dropped_file_opens_and_an_outside_change_is_not_overwritten_unasked(use_app, set_file):
    async def scenario(me):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(set_file)])
        how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier(0)
        place = me.find("State").mapTo(me.window, QPointF(20, 20))
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(me.window.windowHandle(), kind(place, *how))
        await opened(me)
        set_file.write_text("theirs")
        await me.choose_from_menu("File", "Save")
        await me.sees("Another program has changed")
        await me.click("Cancel")
        assert set_file.read_text() == "theirs"

    use_app(scenario)


def test_a_bad_file_changes_nothing_and_the_games_files_are_never_saved_over(use_app, folder):
    before = contents(write_home(folder, {"evaluation": table("http://localhost")}))

    async def scenario(me):
        await me.choose_from_menu("File", "Open…")
        await me.choose_file(folder / "llm.toml")
        await me.sees("Not valid JSON at line 1")
        assert me.texts("Question name") == ["q"]
        await me.choose_from_menu("File", "Save as…")
        await me.choose_file(folder / "settings.json")
        await me.sees("Covel's own")

    use_app(scenario)
    assert contents(folder) == before


def test_the_draft_is_on_disk_without_quitting_and_returns_after_a_restart(use_app):
    typed = "one\u00a0line\n第二行"

    async def type_it(me):
        await me.type("State", typed)
        await me.until(lambda: Desk.load().draft.state.text == typed)

    async def come_back(me):
        assert me.texts("State") == [typed]
        await me.choose_from_menu("Examples", "用 JSON 描述场景")
        await me.click("Replace")
        assert "盐灯酒馆" in me.find("State").text()
        await me.click("Undo")
        assert me.texts("State") == [typed]

    use_app(type_it)
    use_app(come_back)


def test_every_example_loads_and_runs(use_app, provider):
    server = provider()
    Desk().save()

    async def scenario(me):
        for example in examples().values():
            await me.choose_from_menu("Examples", example.draft.name)
            await me.run()
            await me.sees("Answered by")
            assert len(me.visible(Chart)) == len(example.request.questions)
            assert server.requests[-1].body["state"] == example.request.state

    use_app(scenario)


def test_history_is_searched_reopened_cleared_and_turned_off(use_app, provider):
    server = provider()

    async def ask(me, state):
        await me.type("State", state)
        await me.run()
        await me.until(lambda: server.requests and server.requests[-1].body["state"] == state)
        await me.until(lambda: me.can_see("Run"))

    async def first(me):
        for state in ("去码头", "去酒馆"):
            await ask(me, state)

    async def second(me):
        await me.keys("Ctrl+R")
        await me.until(lambda: me.listed("Runs") == ["2", "1"])
        await me.type("Search states, questions and models", "码头")
        await me.until(lambda: "去码头" in me.find("Details").text())
        assert me.listed("Runs") == ["1"]
        await me.click("Open")
        await me.click("Replace")
        await me.sees("Answered by")
        assert (me.texts("State"), len(server.requests)) == (["去码头"], 2)
        await me.click("Earlier runs")
        await me.click("Keep new runs on this computer")
        await me.click("Clear all…")
        await me.click("Clear")
        await me.until(lambda: me.listed("Runs") == [])

    use_app(first)
    use_app(second)
    use_app(lambda me: ask(me, "private"))
    assert history.search("") == []


def test_code_is_copied_in_each_form_and_the_version_pinned(use_app, serve, folder):
    purposes = {"evaluation": table(serve().url, model="jev-latest")}
    write_home(folder, purposes, keys={"RELAY_API_KEY": KEY})

    async def copied(me, form):
        await me.click(form)
        await me.until(me.find("Copy").isEnabled)
        await me.click("Copy")
        assert QApplication.clipboard().text() == me.find("Code").text()
        assert KEY not in me.find("Code").text()
        return me.find("Code").text()

    async def scenario(me):
        await me.run()
        await me.sees("Answered by")
        await me.keys("Ctrl+G")
        await me.until(lambda: me.can_see("Copy"))
        assert 'presetId: "evaluation"' in await copied(me, "Covel plugin")
        for form in ("curl (sh)", "curl (PowerShell)", "Python"):
            assert "RELAY_API_KEY" in await copied(me, form)
        assert 'model = "jev-latest"' in await copied(me, "llm.toml")
        await me.click("Pin the version that answered")
        await me.type("Purpose that the plugin asks", "intent")
        assert '[covel.intent]\nprovider = "relay"\nmodel = "covel-simulated"' in await copied(
            me, "llm.toml"
        )
        await me.click("Put it in my llm.toml")
        await me.sees("llm.toml now has it.")

    use_app(scenario)
    saved = saved_toml(folder)
    assert [saved[name]["model"] for name in ("evaluation", "intent")] == [
        "jev-latest",
        "covel-simulated",
    ]


def test_another_set_never_takes_over_the_open_file(use_app, provider, set_file):
    provider()

    async def scenario(me):
        for state in ("set A", "set B"):
            await me.keys("Ctrl+N")
            if me.can_see("Replace"):
                await me.click("Replace")
            await me.type("State", state)
        await me.keys("Ctrl+S")
        await me.choose_file(set_file.with_name("b.json"))
        await me.keys("Ctrl+Z", "Ctrl+Z")
        assert (me.texts("State"), "Untitled" in me.reads()) == (["set A"], True)
        await me.keys("Alt+3", "Return")
        await me.write("Is it?")
        await me.run()
        await me.sees("Answered by")
        await me.keys("Ctrl+O")
        await me.choose_file(set_file)
        await me.until(lambda: me.can_see("Replace"))
        await me.click("Replace")
        await me.keys("Ctrl+R")
        await me.until(me.find("Open").isEnabled)
        await me.click("Open")
        assert (me.texts("State"), "Untitled" in me.reads()) == (["set A"], True)

    use_app(scenario)


def test_undo_works_in_the_json_view_and_after_a_change_of_language(use_app):
    async def scenario(me):
        await me.keys("Alt+1", "Ctrl+J", "Ctrl+Z")
        assert "question1" not in me.find("Question set as JSON").text()
        await me.keys("Ctrl+N")
        await me.click("Replace")
        await me.choose_from_menu("English", "简体中文")
        await me.until(lambda: me.can_see("撤销"))
        await me.click("撤销")
        assert me.texts("提问说明") == ["Which?"]

    use_app(scenario)


def test_a_pasted_key_is_neither_sent_nor_stored(use_app, serve, folder, tmp_path):
    server = serve()
    write_home(folder, {"evaluation": table(server.url)}, keys={"OTHER_API_KEY": KEY})

    async def scenario(me):
        await me.type("Instructions", f"Is {KEY} mine?")
        await me.run()
        await me.sees("This holds one of your API keys.")
        await me.keys("Ctrl+S")
        await me.choose_file(tmp_path / "data" / "set.json")

    use_app(scenario)
    assert server.requests == []
    assert KEY.encode() not in everything_in(tmp_path / "data")
    assert Desk.load().draft.questions[0].instructions.text == "Is [hidden] mine?"
