"""What is recorded of a run, what it cost, and the history that keeps it."""

import sqlite3
from contextlib import closing

import pytest

from covel_desktop.contract.errors import CovelError, Kind
from covel_desktop.gateway import Gateway, Home
from covel_desktop.gateway.spending import Caps
from covel_desktop.playground import comparing, history, inspection
from covel_desktop.playground.readings import cost_text
from covel_desktop.playground.runs import Asking, Failure, Run
from covel_desktop.playground.stability import Probe, flips, spread
from covel_desktop.playground.targets import evaluation_targets
from tests.support.drafts import AWKWARD_TEXT, CHOICE
from tests.support.homes import (
    EVALUATION_PROTOCOLS,
    KEY,
    OPENROUTER,
    THREE_QUESTIONS,
    TYPESAFE,
    everything_in,
    table,
    write_home,
)
from tests.support.runs import run_once
from tests.support.servers import Response, simulated


def remember(run, folder):
    history.remember(run, Home.read(folder).hide_keys)
    return history.load(history.search("")[0].id)


@pytest.mark.parametrize("protocol", EVALUATION_PROTOCOLS)
async def test_a_run_comes_back_from_the_history_whole(protocol, serve, folder):
    write_home(folder, {"evaluation": table(serve(Response(503), simulated).url, protocol)})
    run = await run_once(folder, {"b": AWKWARD_TEXT, "a": [1, 2.5, None]})
    assert remember(run, folder) == run


async def test_a_key_reaches_neither_the_inspector_nor_the_history(serve, folder, tmp_path):
    echo = Response(401, {"error": {"message": f"Bad key {KEY}"}}, {"x-seen": KEY})
    purposes = {
        "evaluation": table(serve(echo).url, fallback="spare"),
        "spare": table(serve().url, provider="other"),
    }
    write_home(folder, purposes, keys={"RELAY_API_KEY": KEY})
    run = await run_once(folder, f"Someone pasted {KEY} here.")
    kept = remember(run, folder)
    assert [step.role for step in inspection.steps(run)] == ["First try", "Fallback"]
    assert KEY not in repr(run.askings) + repr(kept)
    assert KEY.encode() not in everything_in(tmp_path / "data")
    assert history.search(KEY) == []


async def test_search_needs_every_word_and_takes_them_as_text(serve, folder):
    write_home(folder, {"evaluation": table(serve().url)})
    for state in ("守卫 at the GATE", "100% gate", "商人"):
        remember(await run_once(folder, state, {"q": CHOICE}), folder)

    def found(words):
        return [entry.title for entry in history.search(words)]

    assert found("gate") == ["100% gate", "守卫 at the GATE"]
    assert (found("卫 Gate"), found("%"), found("' OR 1 --")) == (found("守"), ["100% gate"], [])
    assert len(found("simulated second")) == 3


@pytest.mark.parametrize("clears_all", [True, False])
async def test_what_is_forgotten_is_gone_from_the_disk(clears_all, serve, folder, tmp_path):
    write_home(folder, {"evaluation": table(serve().url)})
    for state in ("harmless", "a private diary entry"):
        remember(await run_once(folder, state), folder)
    history.forget(None if clears_all else history.search("diary")[0].id)
    assert len(history.search("")) == (0 if clears_all else 1)
    assert b"diary" not in everything_in(tmp_path / "data")


def test_half_an_emoji_from_a_provider_is_kept(folder):
    failure = Failure("It said \ud83d", "", Kind.UNKNOWN)
    run = Run({"state": "门", "questions": {}}, [Asking("a", "A", failure=failure)])
    assert remember(run, folder) == run


def test_only_the_latest_runs_are_kept(monkeypatch):
    monkeypatch.setattr(history, "KEPT", 2)
    for state in "abc":
        history.remember(Run({"state": state, "questions": {}}, []), str)
    assert [entry.title for entry in history.search("")] == ["c", "b"]


def test_a_newer_or_damaged_database_is_left_alone(tmp_path):
    history.search("")
    path = tmp_path / "data" / "covel-desktop.sqlite3"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(CovelError, match="newer"):
        history.search("")
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(CovelError, match="move it away"):
        history.search("")
    assert path.read_bytes() == b"not a database" * 100


@pytest.mark.parametrize(
    ("protocol", "pricing", "text"),
    [
        (OPENROUTER, {"inputPerMToken": 10}, "$0.00001"),
        (TYPESAFE, {"inputPerMToken": 10}, "about $0.0058 (estimate)"),
        (TYPESAFE, None, "cost unknown"),
    ],
)
async def test_cost_is_reported_else_estimated_else_unknown(protocol, pricing, text, serve, folder):
    purpose = table(serve().url, protocol, **({"pricing": pricing} if pricing else {}))
    entries = {"llm.providerPriceMultipliers": {"relay": 2}}
    write_home(folder, {"evaluation": purpose}, entries=entries)
    assert cost_text((await run_once(folder)).askings[0].cost) == text


def test_changes_in_wording_are_named():
    def request(state, **changed):
        return Run({"state": state, "questions": {"q": CHOICE | changed}}, []).request

    old = request("x" * 500 + " calm " + "y" * 500)
    new = request("x" * 500 + " angry " + "y" * 500, criteria={"c": None, "b": "2nd", "a": "First"})
    (state,) = comparing.overall_changes(old, new)
    assert ("calm" in state, "angry" in state, len(state) < 160) == (True, True, True)
    assert list(comparing.question_changes(old.questions["q"], new.questions["q"])) == [
        "Added: c",
        "The order has changed.",
        "b: “Second” → “2nd”",
    ]


@pytest.fixture
def probe(folder):
    async def of(server, **caps):
        home = Home.read(write_home(folder, {"evaluation": table(server.url)}))
        request = Run({"state": "", "questions": THREE_QUESTIONS}, []).request
        made = Probe(request, evaluation_targets(home)[0], repeats=3, shuffles=2)
        async with Gateway(home) as gateway:
            await made.run(gateway, Caps(**caps), lambda: None)
        return made

    return of


async def test_probe_shuffles_only_options_and_finds_a_bias_for_the_first(probe, serve):
    server = serve()
    done = await probe(server)
    levels = {tuple(one.body["questions"]["heat"]["criteria"]) for one in server.requests}
    intent, heat = done.comparison("intent"), done.comparison("heat")
    assert (len(server.requests), len(levels)) == (5, 1)
    assert (flips(intent), spread(intent)) == (2, pytest.approx(0.6))
    assert (flips(heat), spread(heat)) == (0, 0)


async def test_probe_obeys_the_caps(probe, serve):
    server = serve(Response(503, headers={"retry-after": "0"}), simulated)
    done = await probe(server, calls=3)
    assert len(server.requests) == 3
    assert "cap on calls" in done.failures[0].failure.cause


async def test_probe_stops_at_a_bad_key(probe, serve):
    server = serve(Response(401))
    assert len((await probe(server)).failures) == len(server.requests) == 1
