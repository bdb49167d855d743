import pytest

from covel_desktop.contract.errors import CovelError
from covel_desktop.playground import edits
from covel_desktop.playground.documents import MOST_ROWS, to_document
from covel_desktop.playground.draft import Draft, Spot
from tests.support.drafts import CHOICE, draft_of


def pasted(text, kind="choice"):
    draft, _ = edits.add_question(Draft(), kind)
    draft, _ = edits.paste_rows(draft, Spot("rows", 0), text)
    return to_document(draft)["questions"]["question1"]["criteria"]


@pytest.mark.parametrize(
    "text",
    [
        "talk: Speak up\nfight: Hit: hard\nflee",
        "talk\tSpeak up\r\nfight\tHit: hard\r\nflee\t\r\n",
        "- talk：Speak up\n\n- fight：Hit: hard\n- flee",
        "（1）talk：Speak up\n二、fight：Hit: hard\n③ flee",
        "1. talk - Speak up\n2、fight = Hit: hard\n3) flee",
    ],
)
def test_a_list_as_people_write_it_becomes_options(text):
    assert list(pasted(text).items()) == [
        ("talk", "Speak up"),
        ("fight", "Hit: hard"),
        ("flee", None),
    ]


def test_what_only_looks_like_a_bullet_or_a_separator_is_kept():
    assert list(pasted("prompt:1\n1.5\n-3\nnon-violent")) == [
        "prompt:1",
        "1.5",
        "-3",
        "non-violent",
    ]
    assert pasted("去酒馆：找老板\t打听消息") == {"去酒馆：找老板": "打听消息"}
    assert pasted("Calm: no threat\nHot", "score") == ["Calm: no threat", "Hot"]


@pytest.mark.parametrize("text", [" \n", "x\n" * (MOST_ROWS + 1)])
def test_an_empty_or_endless_list_is_refused(text):
    with pytest.raises(CovelError):
        pasted(text)


def test_copies_get_free_names_and_moves_stop_at_the_ends():
    draft, spot = edits.duplicate(draft_of({"q": CHOICE, "q2": CHOICE}), Spot("name", 0))
    assert [one.name for one in draft.questions] == ["q", "q3", "q2"]
    for _ in range(2):
        draft, spot = edits.move(draft, spot, -1)
    assert ([one.name for one in draft.questions], spot.question) == (["q3", "q", "q2"], 0)
