import asyncio
import json

import openpyxl
import pytest
from PySide6.QtWidgets import QApplication, QTableView

from covel_desktop.bundled import RESOURCES
from covel_desktop.playground.desk import Desk
from covel_desktop.playground.question_sets import open_draft
from tests.support.homes import KEY, everything_in


async def go_to(me, row, column):
    table = me.find("Cases", kind=QTableView)
    table.setFocus()
    table.go_to(row, column)
    await me.settle()


def test_import_with_preview_and_mapping(use_app, bench, tmp_path):
    bench.prepare()
    file = tmp_path / "玩家.csv"
    text = (
        "守卫测试\n\n台词;关门;意图\n我向守卫问路 0.9;是;Talk\n我拔出剑 0.1;否;fihgt\n"
        "我走进城门 0.2;否;fight\n我向老板道谢 0.8;是;talk\n"
    )
    file.write_bytes(text.encode("gbk"))

    async def scenario(me):
        await me.click("Import a file…")
        await me.choose_file(file)
        await me.sees("Row 5: 意图: “fihgt” is not one of: talk, fight.")
        assert bench.column(me, "Preview", 0)[0] == "我向守卫问路 0.9"
        assert me.find("Label for “shut”", kind=type(me.find("Encoding"))).currentText() == "关门"
        await me.click("Use these cases")
        await me.sees("1 row has a problem.")
        await me.click("Show them")
        await me.until(lambda: bench.column(me, "Cases", 2) == ["fihgt"])
        await go_to(me, 0, 2)
        await me.keys("f")
        await me.until(lambda: "has a problem" not in me.reads())
        await me.keys("Ctrl+S")
        await me.sees("玩家.csv is left as it was")

    use_app(scenario)
    assert file.read_bytes() == text.encode("gbk")
    assert json.loads(bench.set.read_bytes())["cases"] == {
        "file": "玩家.edited.csv",
        "state": "台词",
        "labels": {"shut": "关门", "intent": "意图"},
    }
    assert "我拔出剑 0.1,否,fight" in (tmp_path / "玩家.edited.csv").read_text("utf-8-sig")


def test_a_workbook_with_two_sheets_of_cases(use_app, bench, tmp_path):
    bench.prepare()
    book = openpyxl.Workbook()
    for name in ("one", "two"):
        sheet = book.create_sheet(name)
        sheet.append(["state", "shut"])
        sheet.append([f"in {name}", True])
    book.save(tmp_path / "cases.xlsx")

    async def scenario(me):
        await me.click("Import a file…")
        await me.choose_file(tmp_path / "cases.xlsx")
        await me.sees("1 with a label")
        await me.pick("Sheet", "two")
        await me.until(
            lambda: (
                bench.column(me, "Preview", 0) == ["in two"]
                and me.find("Use these cases").isEnabled()
            )
        )
        await me.click("Use these cases")
        await me.sees("1 case")
        assert bench.column(me, "Cases", 0) == ["in two"]

    use_app(scenario)


def test_labelling_from_the_keyboard(use_app, bench):
    bench.prepare([[f"第 {n} 行", "", "", ""] for n in range(4)])
    before = bench.cases.read_bytes()

    async def scenario(me):
        await go_to(me, 0, 1)
        await me.keys("y", "0", "1", "n")
        await go_to(me, 0, 2)
        await me.keys("2", "t", "Return")
        menu = QApplication.activePopupWidget()
        me.bot.keyClick(menu, "\r")
        await go_to(me, 0, 3)
        await me.keys("5")
        assert bench.column(me, "Cases", 1) == ["Yes", "No", "Yes", "No"]
        assert bench.column(me, "Cases", 2) == ["fight", "talk", "talk", ""]
        await me.keys("Ctrl+Z")
        await me.until(lambda: bench.column(me, "Cases", 3)[0] == "")
        await me.keys("Ctrl+Y")
        await me.until(lambda: bench.column(me, "Cases", 3)[0] == "High-risk")
        await go_to(me, 3, 0)
        await me.keys("Alt+Del", "Ins")
        await me.write("新的一行")
        await me.keys("Return")
        assert bench.cases.read_bytes() == before
        await me.click("Save")
        await me.sees("its cases in gate.csv")
        assert not me.can_see("Save")

    use_app(scenario)
    assert bench.cases.read_text("utf-8").splitlines()[1:] == [
        "第 0 行,true,fight,high-risk",
        "第 1 行,false,talk,",
        "第 2 行,true,talk,",
        "新的一行,,,",
    ]


def test_unsaved_labels_outlive_the_window_and_an_outside_edit(use_app, bench):
    bench.prepare([["first", "", "", ""], ["second", "", "", ""]])

    async def label(me):
        await go_to(me, 1, 1)
        await me.keys("y")

    async def look(me):
        assert bench.column(me, "Cases", 0) == ["second", "new", "first"]
        assert bench.column(me, "Cases", 1) == ["Yes", "", ""]

    use_app(label)
    bench.cases.write_text("state,shut\nsecond,\nnew,\nfirst,\n")
    use_app(look)


def test_a_case_from_the_playground(use_app, bench, tmp_path):
    bench.prepare()

    async def scenario(me):
        await me.click("Playground")
        await me.click("Add as a case")
        await me.click("Add as a case")
        await me.sees("already been added")
        await me.click("Test bench")
        await me.sees("1 case")
        assert [bench.column(me, "Cases", place) for place in (0, 1)] == [["the gate 0.9"], [""]]
        await me.choose_from_menu("More for the cases", "Add a column…")
        await me.enter("Name", "chapter")
        await me.until(lambda: "chapter" in me.find("Cases", kind=QTableView).rows.headings)
        await me.keys("Ctrl+S")
        await me.sees("its cases in gate.cases.csv")

    use_app(scenario)
    cases = json.loads(bench.set.read_bytes())["cases"]
    assert cases == {"state": "state", "slices": ["chapter"], "file": "gate.cases.csv"}
    assert (tmp_path / "gate.cases.csv").read_text("utf-8-sig") == "state,chapter\nthe gate 0.9,\n"
    assert not Desk.load().has_unsaved_work


def test_search_and_a_cell_of_several_lines(use_app, bench):
    bench.prepare([["one\r\ntwo", "", "", ""], ["守卫", "yes", "talk", ""]])

    async def scenario(me):
        await me.type("Search the cases", "守")
        await me.until(lambda: bench.column(me, "Cases", 0) == ["守卫"])
        await me.type("Search the cases", "")
        await me.pick("Show", "Unlabelled")
        await me.until(lambda: bench.column(me, "Cases", 0) == ["one\r\ntwo"])
        await go_to(me, 0, 0)
        await me.keys("Return")
        await me.click("Done")
        assert not me.can_see("Save")
        await me.keys("Return")
        await me.type("Cell", "three")
        await me.click("Done")
        assert bench.column(me, "Cases", 0) == ["three"]

    use_app(scenario)


def test_a_key_in_a_cell_is_saved_nowhere(use_app, bench, folder, tmp_path):
    bench.prepare([["line", "", "", ""]])
    (folder / "keys.env").write_text(f"RELAY_API_KEY={KEY}\n")

    async def scenario(me):
        await go_to(me, 0, 0)
        await me.keys("Return")
        await me.write(KEY)
        await me.keys("Return")
        await me.sees("1 row has a problem.")
        await me.click("Save")
        await me.sees("not its cases. This holds one of your API keys.")

    use_app(scenario)
    assert KEY.encode() not in everything_in(tmp_path / "data") + bench.cases.read_bytes()


def test_a_missing_file_and_the_example(use_app, bench):
    bench.prepare([])
    bench.cases.unlink()

    async def scenario(me):
        await me.sees("It does not exist.")
        assert me.can_see("Import a file…")
        await me.keys("Ctrl+N")
        await me.click("Load an example")
        await me.sees("64 cases")

    use_app(scenario)


def test_typed_text_is_kept_by_adding_and_by_saving(use_app, bench):
    bench.prepare([["first", "", "", ""]])

    async def scenario(me):
        for text in ("second", "third"):
            await me.click("Add a case")
            await me.write(text)
        await me.keys("Ctrl+S")
        await me.sees("its cases in gate.csv")

    use_app(scenario)
    assert bench.cases.read_text().splitlines()[1:] == ["first,,,", "second,,,", "third,,,"]


def test_an_open_editor_keeps_its_case_when_the_file_is_sorted(use_app, bench):
    bench.prepare([["a", "", "", ""], ["b", "", "", ""]])

    async def scenario(me):
        await go_to(me, 0, 0)
        await me.keys("Return")
        await me.write("mended")
        bench.cases.write_text("state\nb\na\n")
        await asyncio.sleep(1.2)
        await me.keys("Return")
        await me.until(lambda: bench.column(me, "Cases", 0) == ["b", "mended"])

    use_app(scenario)


def test_spelling_a_label_out_labels_one_row(use_app, bench):
    bench.prepare([["a", "", "", ""], ["b", "", "", ""]])

    async def scenario(me):
        await go_to(me, 0, 2)
        await me.write("fight")
        assert bench.column(me, "Cases", 2) == ["fight", ""]

    use_app(scenario)


@pytest.mark.parametrize("is_example", [True, False])
def test_a_set_saved_anew_gets_its_own_cases(is_example, use_app, bench, tmp_path):
    bench.prepare([["a", "yes", "", ""]])
    original = RESOURCES / "examples" / "labelled-actions.csv" if is_example else bench.cases
    before = original.read_bytes()

    async def scenario(me):
        if is_example:
            await me.keys("Ctrl+N")
            await me.click("Load an example")
            await me.sees("64 cases")
        await go_to(me, 0, 1)
        await me.keys("Del", "Ctrl+Shift+S")
        await me.choose_file(tmp_path / "mine.json")
        await me.sees("its cases in mine.cases.csv")

    use_app(scenario)
    assert original.read_bytes() == before
    assert json.loads((tmp_path / "mine.json").read_bytes())["cases"]["file"] == "mine.cases.csv"


def test_changing_the_language_keeps_the_edits(use_app, bench):
    bench.prepare([["a", "", "", ""]])

    async def scenario(me):
        await go_to(me, 0, 1)
        await me.keys("y")
        await me.choose_from_menu("English", "简体中文")
        await me.sees("1 条样例")
        assert bench.column(me, "样例", 1) == ["是"]

    use_app(scenario)


def test_removing_the_last_bad_row_brings_the_others_back(use_app, bench):
    bench.prepare([*bench.rows(3), ["Total", "", "", ""]])

    async def scenario(me):
        await me.click("Show them")
        await me.sees("looks like a total")
        await me.keys("Alt+Del")
        await me.until(lambda: len(bench.column(me, "Cases", 0)) == 3)

    use_app(scenario)


def test_an_unfinished_question_is_named(use_app, bench):
    bench.prepare(bench.rows(3))
    draft, origin = open_draft(bench.set)
    Desk(draft.with_question(1, draft.questions[1].with_rows(())), origin).save()

    async def scenario(me):
        await me.sees("intent: ")

    use_app(scenario)
