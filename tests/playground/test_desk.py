import json
import shutil
from dataclasses import replace

import pytest

from covel_desktop.contract.errors import CovelError
from covel_desktop.playground import history, question_sets
from covel_desktop.playground.desk import Desk, Origin, Timeline
from covel_desktop.playground.documents import to_document, to_request
from covel_desktop.playground.draft import Draft, Spot, Value
from covel_desktop.storage.preferences import Preferences
from tests.support.drafts import AWKWARD_TEXT, CHOICE, draft_of
from tests.support.homes import FIXTURES


def test_format_1_keeps_opening(tmp_path):
    shutil.copytree(FIXTURES / "data-format-1", tmp_path / "data")
    desk, preferences = Desk.load(), Preferences.load()
    assert to_request(desk.draft).state == {"台词": "我向守卫问路。"}
    assert desk.targets == ("model:builtin",)
    assert [row.value.text for row in desk.draft.questions[0].levels] == ["low", "high"]
    assert (preferences.language, preferences.theme) == ("zh_CN", "dark")


def test_format_2_keeps_opening(tmp_path):
    shutil.copytree(FIXTURES / "data-format-2", tmp_path / "data")
    desk, (entry,) = Desk.load(), history.search("码头")
    run = history.load(entry.id)
    assert (desk.targets, desk.origin.path) == (("purpose:evaluation",), "sets/intent.json")
    assert to_document(desk.draft) == {"name": "意图"} | run.document
    (asking,) = run.askings
    assert [one.response.first_line for one in asking.tries] == ["HTTP 503", "HTTP 200"]
    assert (asking.reply.result.answers["intent"].choice, asking.cost.dollars) == ("talk", 0.00001)
    assert Preferences.load().recent_sets == ["sets/intent.json"]


def test_unfinished_work_is_kept_exactly():
    draft = replace(draft_of({"q": CHOICE}), state=Value(AWKWARD_TEXT, "json"))
    desk = Desk(replace(draft, unread_json="{", outer={"cases": [1]}), Origin("a"), ("b",))
    desk.save()
    assert Desk.load() == desk


def test_damaged_draft_is_set_aside_not_overwritten(tmp_path):
    Desk(Draft(Value("precious"))).save()
    saved = tmp_path / "data" / "draft.json"
    saved.write_bytes(saved.read_bytes()[:-5])
    assert Desk.load() == Desk()
    Desk().save()
    assert b"precious" in next(saved.parent.glob("draft.unreadable-*")).read_bytes()


def test_typing_in_one_field_is_one_step():
    timeline = Timeline(Desk())
    for text, field in (("a", "state"), ("ab", "state"), ("abc", "name")):
        timeline.change(Desk(Draft(Value(text))), Spot(field), is_typing=True)
    states = []
    for back in (True, True, False):
        timeline.step(back=back)
        states.append(timeline.desk.draft.state.text)
    assert states == ["ab", "", "ab"]


def test_undo_after_saving_elsewhere_keeps_the_way_to_the_cases(tmp_path):
    first = replace(draft_of({"q": CHOICE}), outer={"cases": {"file": "a.csv"}})
    timeline = Timeline(Desk(first, Origin(str(tmp_path / "set.json"))))
    timeline.change(replace(timeline.desk, draft=replace(first, state=Value("new"))))
    desk = timeline.desk
    timeline.note_saved(*question_sets.save_draft(desk.draft, desk.origin, tmp_path / "b/set.json"))
    timeline.step(back=True)
    assert timeline.desk.draft == replace(first, outer={"cases": {"file": "../a.csv"}})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_set_is_saved_with_all_that_we_do_not_use(encoding, tmp_path):
    document = {
        "x-note": "我自己加的一段说明，保存以后不能丢。",
        "questions": {"q": CHOICE | {"weight": 2}},
        "state": "我向守卫打听码头怎么走。",
        "cases": {"file": "data/cases.csv", "state": "text"},
    }
    (tmp_path / "elsewhere").mkdir()
    source, copy = tmp_path / "set.json", tmp_path / "elsewhere" / "set.json"
    source.write_text(json.dumps(document, ensure_ascii=False), encoding)
    question_sets.save_draft(*question_sets.open_draft(source), copy)
    document["cases"]["file"] = "../data/cases.csv"
    assert list(json.loads(copy.read_bytes()).items()) == [("format", 1), *document.items()]


@pytest.mark.parametrize(
    ("content", "words"),
    [('{"format": 2}', "newer"), ("[]", "JSON object"), ('{\n"state" 1}', "line 2")],
)
def test_a_bad_set_is_refused_by_name_and_place(content, words, tmp_path):
    (tmp_path / "set.json").write_text(content)
    with pytest.raises(CovelError) as caught:
        question_sets.open_draft(tmp_path / "set.json")
    assert "set.json" in caught.value.message
    assert words in caught.value.message
