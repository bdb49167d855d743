import httpx
import pytest
from typesafe_sdk import RetryPolicy, TypeSafeClient

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import SIMULATED_HEADER
from covel_desktop.gateway import Gateway, Home, Limits
from covel_desktop.gateway.spending import Caps
from covel_desktop.home.store import HomeStore
from covel_desktop.serve.relay.plan import Mode
from tests.support.homes import (
    EVALUATION_PROTOCOLS,
    KEY,
    ONE_QUESTION,
    OPENAI,
    OPENROUTER,
    THREE_QUESTIONS,
    TYPESAFE,
    VERCEL,
    table,
    write_home,
)
from tests.support.servers import DROP, Response, simulate
from tests.support.simulated import script
from tests.support.trials import AIM, HEAT, SHUT, post, says, trial_home


async def as_the_game(folder, questions=ONE_QUESTION):
    """Our gateway follows the game's rules for retries and fallbacks."""
    async with Gateway(Home.read(folder), limits=Limits(backoff_seconds=0)) as game:
        try:
            return await game.evaluate("The gate.", questions)
        except CovelError as error:
            return error


@pytest.mark.parametrize("protocol", EVALUATION_PROTOCOLS)
async def test_the_game_and_the_provider_see_what_they_would_without_it(
    protocol, relay, serve, folder
):
    server = serve()
    trial_home(folder, server.url, server.url, protocol)
    direct = (await as_the_game(folder, THREE_QUESTIONS)).result
    relay().route(HomeStore(folder))
    reply = await as_the_game(folder, THREE_QUESTIONS)
    assert reply.attempt.provider == "covel-desktop-relay"
    for part in ("answers", "model", "usage"):
        assert getattr(reply.result, part) == getattr(direct, part)
    assert reply.result.confidence("intent") == direct.confidence("intent")
    first, second = server.requests
    assert (second.path, second.content) == (first.path, first.content)


def error(status, headers=None, **fields):
    return Response(status, {"error": {"message": "No.", **fields}}, headers or {})


FAILURES = {
    **{str(s): error(s) for s in (307, 400, 401, 402, 403, 404, 408, 409, 422, 429, 500, 503, 529)},
    "quota": error(429, code="insufficient_quota"),
    "filter": error(400, code="content_filter"),
    "long wait": error(503, {"retry-after": "3600"}),
    "told not to": error(500, {"x-should-retry": "false"}),
    "told to": error(400, {"x-should-retry": "true"}),
    "inside a 200": error(200, code=429),
    "web page": Response(200, "<html>"),
    "wrong answer": says(7),
    "refusal": Response(200, {"answers": {"shut": {"type": "refusal"}}}),
    "dropped": DROP,
    "broken off": Response(200, "{}" * 20, stop_after=3),
}


@pytest.mark.parametrize("has_spare", [True, False])
@pytest.mark.parametrize("name", FAILURES)
async def test_a_failure_is_retried_and_falls_back_as_without_it(
    name, has_spare, relay, serve, folder
):
    failing, spare = serve(FAILURES[name]), serve()
    link = {"fallback": "spare"} if has_spare else {}
    purposes = {"evaluation": table(failing.url, **link), "spare": table(spare.url, provider="b")}
    write_home(folder, purposes, keys={"RELAY_API_KEY": KEY})

    async def fate():
        outcome = await as_the_game(folder)
        counts = len(failing.requests), len(spare.requests)
        failing.requests, spare.requests = [], []
        if not isinstance(outcome, CovelError):
            return counts, outcome.attempt.provider
        # A provider that cannot be reached is a 502, so that the player can read why.
        return counts, outcome.code, {"unreachable": "server"}.get(outcome.kind, outcome.kind)

    direct = await fate()
    relay().route(HomeStore(folder))
    assert await fate() == direct


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"authorization": "Bearer wrong"}, 401),
        ({"authorization": ""}, 401),
        ({"host": "game.example"}, 403),
        ({"origin": "https://game.example"}, 403),
        ({"state": "x" * 2**25}, 413),
        ({"state": 7}, 422),
        ({"state": None}, 422),
        ({"questions": {}}, 422),
        ({"questions": ONE_QUESTION}, 422),
        ({"questions": {"q": {"type": ["noul"]}}}, 422),
        ({"questions": {"q": {"type": "noul"}}}, 422),
        ({"questions": {"q": {"type": "score", "criteria": ["a", None]}}}, 422),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_is_turned_away_goes_nowhere(change, status, relay, serve, folder):
    server = serve()
    trial_home(folder, server.url, server.url)
    trial = relay()
    assert post(trial.url, trial.token, **change).status_code == status
    assert server.requests == []
    assert trial.figures.warnings


@pytest.mark.parametrize("content", [b"", b"\xff", b"[]", b'{"state": "", "questions": {}}'])
def test_a_body_that_is_no_request(content, relay, serve, folder):
    trial_home(folder, serve().url, serve().url)
    trial = relay()
    headers = {"authorization": f"Bearer {trial.token}"}
    reply = httpx.post(f"{trial.url}/v1/systemone", content=content, headers=headers, verify=False)
    assert reply.status_code == 422


def test_doubtful_nulls_are_sent_as_the_game_would_and_warned_of(relay, serve, folder):
    server = serve()
    trial_home(folder, server.url, server.url, VERCEL)
    trial = relay()
    criteria = {"true": "Shut", "false": None}
    post(trial.url, trial.token, questions={"shut": {"type": "noul", "criteria": criteria}})
    assert server.requests[0].body["questions"] == {
        "shut": {"type": "boolean", "criteria": criteria}
    }
    assert "write instructions" in " ".join(trial.figures.warnings)


@pytest.mark.parametrize(
    ("protocol", "passes"), [(TYPESAFE, False), (OPENAI, False), (OPENROUTER, True), (VERCEL, True)]
)
def test_probabilities_are_needed_where_the_game_needs_them(protocol, passes, relay, serve, folder):
    def without(request):
        body = simulate(request.path, request.body)
        del body["answers"][0 if protocol == OPENAI else "aim"]["probabilities"]
        return Response(200, body)

    trial_home(folder, serve(without).url, serve().url, protocol)
    trial = relay()
    body = post(trial.url, trial.token, questions=AIM).json()
    assert ("answers" in body, "probabilities" in body.get("answers", {}).get("aim", {})) == (
        passes,
        False,
    )
    assert "probabilities" in " ".join(trial.figures.warnings)


def test_an_address_that_only_we_mend_is_refused(relay, serve, folder):
    trial_home(folder, f"{serve().url}/api", serve().url, OPENROUTER)
    with pytest.raises(CovelError, match="not /api"):
        relay()


def test_simulated_answers_and_errors_stay_marked(relay, simulator, folder):
    server = simulator(script({"faults": ["rate_limit"]}, {}))
    trial_home(folder, server.url, server.url)
    trial = relay()
    replies = [post(trial.url, trial.token) for _ in range(2)]
    assert [(one.status_code, SIMULATED_HEADER in one.headers) for one in replies] == [
        (429, True),
        (200, True),
    ]
    assert replies[1].json()["model"] == "covel-simulated"


def test_the_official_sdk_reads_the_built_in_model(relay, installed_model):
    trial = relay(installed_model, serves_builtin=True)
    retry = RetryPolicy(max_retries=0)
    with TypeSafeClient(api_key=trial.token, base_url=trial.url, retry=retry) as game:
        answers = game.system_one("The gate.", SHUT | AIM | HEAT, model="any").answers
        assert [model.name for model in game.models.list().models] == ["builtin"]
    assert sum(answers["aim"].probabilities.values()) == pytest.approx(1, abs=0.01)
    assert answers["heat"].legend == {0: "calm", 1: "hot"}
    assert post(trial.url, trial.token, None).status_code == 422


def test_without_a_candidate_the_caps_are_on_what_is_relayed(relay, serve, folder):
    server = serve()
    trial_home(folder, server.url, server.url)
    trial = relay(caps=Caps(calls=2))
    assert [post(trial.url, trial.token).status_code for _ in range(3)] == [200, 200, 402]
    assert len(server.requests) == 2


def test_it_does_not_relay_to_itself(relay, serve, folder):
    trial_home(folder, serve().url, serve().url)
    earlier = relay()
    earlier.stop()
    write_home(folder, {"evaluation": table(earlier.url.replace("127.0.0.1", "localhost"))})
    with pytest.raises(CovelError, match="cannot ask itself"):
        relay(port=httpx.URL(earlier.url).port)


def test_it_does_not_ask_another_relay(relay, serve, folder, monkeypatch, tmp_path):
    server = serve()
    trial_home(folder, server.url, server.url)
    other = relay()
    trial_home(folder, server.url, other.url)
    with pytest.raises(CovelError, match="another relay"):
        relay(mode=Mode.SHADOW, candidate="new:luna")
    monkeypatch.setenv("COVEL_DESKTOP_DATA", str(tmp_path / "other data"))
    write_home(folder, {"evaluation": table(other.url)}, keys={"RELAY_API_KEY": other.token})
    unaware = relay()
    assert post(unaware.url, unaware.token).status_code == 508
    assert server.requests == []
