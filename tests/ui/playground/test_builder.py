import json

import pytest
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication, QLineEdit

from covel_desktop.playground.desk import Desk
from covel_desktop.ui.playground.question_card import QuestionCard
from tests.support.drafts import CHOICE, leave_on_desk, numbered_options
from tests.support.homes import OPENAI, OPENROUTER, saved_toml, table, write_home

JSON_VIEW = "Question set as JSON"


async def sent(me, server):
    before = len(server.requests)
    await me.run()
    await me.until(lambda: len(server.requests) > before and me.can_see("Run"))
    return server.requests[-1].body


def test_a_whole_set_from_the_keyboard(use_app, provider):
    server = provider()
    Desk().save()

    async def scenario(me):
        await me.write("我向守卫问路。")
        await me.keys("Alt+1")
        for text in ("intent", "想做什么？", "talk", "交谈", "fight", "动武", "other"):
            await me.write(text)
            await me.keys("Return")
        await me.keys("Alt+Up", "Up", "Ctrl+J", "Ctrl+J")
        await me.write("吧")
        await me.keys("Alt+2", "Return")
        await me.write("How hot?")
        await me.keys("Tab")
        await me.paste("calm\nuneasy\nhot")
        await me.keys("Up", "Alt+Del", "Alt+3", "Return")
        await me.write("Polite?")
        await me.keys("Tab")
        await me.write("says please")
        await me.keys("Return")
        await me.write("is rude")
        await me.keys("Alt+Up", "Ctrl+PgUp", "Ctrl+D")
        await me.write("again")
        body = await sent(me, server)
        questions = body["questions"]
        assert body["state"] == "我向守卫问路。"
        assert [(name, one["criteria"]) for name, one in questions.items()] == [
            ("intent", {"talk": "交谈吧", "other": None, "fight": "动武"}),
            ("again", {"talk": "交谈吧", "other": None, "fight": "动武"}),
            ("question2", {"true": "says please", "false": "is rude"}),
            ("question1", ["calm", "hot"]),
        ]
        assert list(questions["again"]["criteria"]) == ["talk", "other", "fight"]

    use_app(scenario)


def test_menus_edit_rows_and_questions_and_undo_takes_each_back(use_app):
    async def scenario(me):
        await me.choose_from_menu("More for this row", "Duplicate")
        await me.choose_from_menu("More for this row", "Move down", 1)
        await me.choose_from_menu("More for this row", "Delete")
        assert me.texts("Option name") == ["b", "a2"]
        await me.click("Score")
        await me.click("Choice")
        await me.choose_from_menu("More for this question", "Delete")
        await me.run()
        await me.sees("Add at least one question.")
        await me.click("Undo")
        assert me.texts("Option name") == ["b", "a2"]
        await me.keys(*["Ctrl+Z"] * 5)
        assert me.texts("Option name") == ["a", "b"]
        await me.keys("Ctrl+Y")
        assert me.texts("Option name") == ["a", "a2", "b"]

    use_app(scenario)


def test_a_pasted_list_becomes_options(use_app):
    async def scenario(me):
        QApplication.clipboard().setText("偷窃\t拿走别人的东西\nflee: run away\n")
        await me.click("Paste a list…")
        await me.click("Add")
        assert me.texts("Option name") == ["a", "b", "偷窃", "flee"]
        assert me.texts("Option description")[2:] == ["拿走别人的东西", "run away"]

    use_app(scenario)


def test_text_json_or_null_in_each_field(use_app, provider):
    server = provider()

    async def scenario(me):
        await me.choose_from_menu("More for this question", "Instructions: Write it as JSON")
        await me.type("Instructions", '["pick", 1]')
        await me.choose_from_menu("More for this row", "Write it as JSON")
        await me.type("Option description", '{"like": ["hi"]}')
        await me.choose_from_menu("More for this row", "Send null", 1)
        assert (await sent(me, server))["questions"]["q"] == CHOICE | {
            "instructions": ["pick", 1],
            "criteria": {"a": {"like": ["hi"]}, "b": None},
        }
        await me.choose_from_menu("More for this row", "Write it as text", 1)
        assert me.texts("Option description")[1] == "Second"

    use_app(scenario)


def test_invalid_json_state_is_kept_and_pointed_at(use_app, provider):
    server = provider()

    async def scenario(me):
        await me.click("JSON")
        await me.type("State", '{"😀"：1}')
        await me.run()
        await me.sees("line 1, column 5")
        state = me.find("State")
        await me.until(lambda: state.textCursor().position() == 5)
        assert (state.text(), server.requests) == ('{"😀"：1}', [])
        await me.type("State", '{"hp": 3}')
        assert (await sent(me, server))["state"] == {"hp": 3}

    use_app(scenario)


def test_bad_question_is_flagged_as_it_is_typed_and_never_sent(use_app, provider):
    server = provider(protocol=OPENAI)

    async def scenario(me):
        await me.type("Option name", "a", 1)
        await me.sees("Two options are named “a”.")
        me.find("State").setFocus()
        await me.run()
        await me.until(me.find("Option name", 1).hasFocus)
        await me.keys("Alt+Del")
        await me.sees("needs at least two options")
        await me.run()
        await me.until(lambda: me.can_see("Run"))

    use_app(scenario)
    assert server.requests == []


def test_json_view_and_forms_stay_in_step(use_app, provider):
    server = provider()

    async def scenario(me):
        await me.type("Option description", "第一")
        await me.keys("Ctrl+J")
        text = me.find(JSON_VIEW).text()
        assert json.loads(text)["questions"]["q"]["criteria"]["a"] == "第一"
        assert me.find(JSON_VIEW).document().findBlockByNumber(1).layout().formats()
        await me.type(JSON_VIEW, text.replace('"b"', '"c"'))
        assert list((await sent(me, server))["questions"]["q"]["criteria"]) == ["a", "c"]
        await me.click("Forms")
        assert me.texts("Option name") == ["a", "c"]

    use_app(scenario)


def test_broken_json_is_pointed_at_kept_over_a_restart_and_never_sent(use_app, provider):
    server = provider()

    async def break_it(me):
        await me.click("JSON view")
        await me.type(JSON_VIEW, me.find(JSON_VIEW).text().replace('"Which?",', '"Which?"，'))
        await me.sees("line 6, column 31")
        await me.run()
        await me.until(lambda: me.can_see("Run"))
        caret = me.find(JSON_VIEW).textCursor()
        assert (caret.blockNumber(), caret.positionInBlock()) == (5, 30)

    async def come_back(me):
        assert "，" in me.find(JSON_VIEW).text()
        await me.click("Forms")
        await me.click("Discard")
        assert me.texts("Instructions") == ["Which?"]

    use_app(break_it)
    use_app(come_back)
    assert server.requests == []


@pytest.mark.parametrize("name", ["State", "Option description", JSON_VIEW])
def test_checks_and_redraws_leave_a_composition_alone(name, use_app):
    async def scenario(me):
        if name == JSON_VIEW:
            await me.click("JSON view")
        field = me.find(name)
        field.setFocus()
        await me.keys("End")
        await me.write(" ")
        before = field.text()
        QApplication.sendEvent(field, QInputMethodEvent("shou wei", []))
        me.workspace.home_changed.emit()
        await me.until(lambda: Desk.load().draft.questions and "Unsaved" in me.reads())
        if not isinstance(field, QLineEdit):
            assert field.textCursor().block().layout().preeditAreaText() == "shou wei"
        assert (field.text(), field.hasFocus()) == (before, True)
        await me.write("守卫")
        assert " 守卫" in field.text()

    use_app(scenario)


def test_would_fail_in_the_game_and_one_click_mends_it(use_app, serve, folder):
    server = serve()
    write_home(folder, {"evaluation": table(f"{server.url}/api", OPENROUTER)})
    leave_on_desk({"q": CHOICE | {"instructions": None}})

    async def scenario(me):
        await me.sees("This may fail in the game: write instructions for it.")
        await me.click("Get the code")
        await me.sees("2 things may fail or differ in the game.")
        await me.click("Show me")
        for remedy in ("Write some for me", "Correct the address", "Add “other”"):
            await me.click(remedy)
            await me.until(lambda remedy=remedy: not me.can_see(remedy))
        question = (await sent(me, server))["questions"]["q"]
        assert (question["instructions"][:5], list(question["criteria"])[2]) == ("Which", "other")
        assert "in the game" not in me.reads()

    use_app(scenario)
    assert saved_toml(folder)["evaluation"]["baseUrl"] == f"{server.url}/api/v1"


def test_any_of_255_options_can_be_reached_and_edited(use_app, provider):
    server = provider()
    leave_on_desk({"q": numbered_options(255)})

    async def scenario(me):
        assert len(me.texts("Option name")) == 8
        assert not me.find("Add option").isEnabled()
        me.find("Option description").setFocus()
        await me.keys(*["PgDown"] * 25, "End")
        await me.write("!")
        await me.sees("194–201 of 255")
        criteria = (await sent(me, server))["questions"]["q"]["criteria"]
        assert criteria == numbered_options(255)["criteria"] | {"o200": "Option 200!"}

    use_app(scenario)


def test_of_100_questions_one_is_unfolded_and_a_fault_unfolds_its_own(use_app, provider):
    provider()
    questions = {f"q{number}": CHOICE for number in range(100)}
    leave_on_desk(questions | {"q70": {"type": "boolean"}})

    async def scenario(me):
        assert me.texts("Question name") == ["q0"]
        await me.click("q42 · Choice · Which?")
        assert me.texts("Question name") == ["q42"]
        await me.run()
        await me.until(lambda: me.texts("Question name") == ["q70"])
        assert me.find("Instructions").hasFocus()
        assert not me.find("Instructions").visibleRegion().isEmpty()

    use_app(scenario)


def test_a_huge_state_is_a_preview_and_is_sent_whole(use_app, provider, tmp_path):
    server, huge = provider(), "很长的一段话。" * 50_000
    (tmp_path / "state.json").write_text(json.dumps({"log": huge}))

    async def scenario(me):
        await me.type("State", "")
        await me.paste(huge)
        await me.sees("All 350,000 characters are sent")
        await me.sees("Shorten the state.")
        await me.write("lost")
        assert (await sent(me, server))["state"] == huge
        await me.choose_from_menu("More for the state", "Read it from a file…")
        await me.choose_file(tmp_path / "state.json")
        assert (await sent(me, server))["state"] == {"log": huge}
        assert len(me.find("State").text()) < 1000

    use_app(scenario)


def test_restored_state_is_shown_whole(use_app):
    leave_on_desk({}, "\n".join(["{", "word " * 25, "word " * 25, "}"]))

    async def scenario(me):
        state = me.find("State")
        await me.until(lambda: state.verticalScrollBar().maximum() == 0)
        assert state.document().lineCount() > 4

    use_app(scenario)


def test_a_new_question_comes_into_view_with_its_fields(use_app, provider):
    provider()
    leave_on_desk({f"q{number}": CHOICE for number in range(3)})

    async def scenario(me):
        await me.until(lambda: len(me.visible(QuestionCard)) == 3)
        await me.keys("Alt+1")
        card = me.visible(QuestionCard)[-1]
        await me.until(lambda: card.visibleRegion().boundingRect().height() == card.height())

    use_app(scenario)
