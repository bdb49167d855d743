import pytest

from covel_desktop.home.snapshot import Home
from covel_desktop.playground.checks import Level, review
from covel_desktop.playground.documents import to_request
from covel_desktop.playground.question_sets import examples
from covel_desktop.playground.targets import evaluation_targets
from tests.support.drafts import CHOICE, draft_of
from tests.support.homes import KEY, OPENAI, OPENROUTER, TYPESAFE, VERCEL, table, write_home

GOOD = CHOICE | {"criteria": {"a": "First", "other": "None of them"}}
SCORE = {"type": "score", "instructions": "How?", "criteria": ["low", "high"]}
BOOLEAN = {"type": "boolean", "instructions": "Is it?"}


@pytest.fixture
def findings(folder):
    def of(draft, protocol=TYPESAFE, **more):
        purposes = {"evaluation": table("http://localhost/v1", protocol, **more)}
        if more:
            purposes["spare"] = table("http://localhost/v1", provider="other")
        home = Home.read(write_home(folder, purposes, keys={"RELAY_API_KEY": KEY}))
        return review(draft, home, evaluation_targets(home)[:1]).findings

    return of


GAPS = [
    draft_of({"q": GOOD}, None),
    draft_of({"q": GOOD | {"instructions": None}}),
    draft_of({"q": SCORE | {"criteria": ["low", None]}}),
    draft_of({"q": BOOLEAN | {"criteria": {"true": None, "false": None}}}),
]
JAVASCRIPT_GAPS = [
    draft_of({"q": GOOD, "2": GOOD}),
    draft_of({"q": GOOD | {"criteria": {"other": "None", "10": "Ten", "9": "Nine"}}}),
    draft_of({"q": GOOD}, {"b": 1, "3": 2}),
    draft_of({"q": GOOD}, {"id": 2**60}),
    draft_of({"q": GOOD}, {"hp": 1.0}),
]


@pytest.mark.parametrize("protocol", [TYPESAFE, OPENROUTER, VERCEL])
@pytest.mark.parametrize("draft", GAPS + JAVASCRIPT_GAPS)
def test_what_would_fail_in_the_game_is_mended_by_its_fix(draft, protocol, findings):
    (finding,) = findings(draft, protocol)
    assert finding.level is Level.GAME
    mended = finding.fix(draft)
    assert all(one.level is Level.HINT for one in findings(mended, protocol))
    assert len(to_request(mended).questions) == len(draft.questions)


@pytest.mark.parametrize("draft", GAPS)
def test_a_gap_counts_only_for_the_protocols_that_have_it_fallbacks_included(draft, findings):
    assert findings(draft, OPENAI) == []
    assert [one.level for one in findings(draft, OPENAI, fallback="spare")] == [Level.GAME]


def test_limits_are_the_chosen_protocols(findings):
    lone = draft_of({"q": CHOICE | {"criteria": {"a": "Only"}}})
    assert findings(lone) == []
    assert [one.level for one in findings(lone, OPENAI)] == [Level.ERROR]
    long = draft_of({"q": GOOD}, "字" * 27_000)
    assert "roughly 27,000 tokens" in findings(long)[0].text
    assert findings(long, OPENAI) == findings(draft_of({"q": GOOD}, "word " * 5_400)) == []


@pytest.mark.parametrize(
    ("criteria", "words"),
    [
        ({"a": "Ask another guard", "b": "Second"}, "no catch-all"),
        ({"a": None, "其他": "别的"}, "only the name to go on for: “a”"),
        ({"Talk": "One", "talk": "Two", "other": "Rest"}, "named like “talk”"),
        ({"a": "Same", "other": "same "}, "describes more than one row"),
        ({"a ": "First", "other": "Rest"}, "starts or ends with a space"),
    ],
)
def test_wording_hints(criteria, words, findings):
    draft = draft_of({"q": CHOICE | {"criteria": criteria}})
    (finding,) = findings(draft)
    assert words in finding.text
    assert finding.fix is None or findings(finding.fix(draft)) == []


@pytest.mark.parametrize(
    "draft", [draft_of({"q": GOOD}, KEY), draft_of({"q": SCORE | {"criteria": ["a", [KEY]]}})]
)
def test_a_pasted_key_is_noticed_and_can_be_hidden(draft, findings):
    (finding,) = findings(draft)
    assert (finding.level, findings(finding.fix(draft))) == (Level.ERROR, [])


@pytest.mark.parametrize("name", examples())
def test_examples_would_work_in_the_game(name, findings):
    assert [one.text for one in findings(examples()[name].draft)] == []
