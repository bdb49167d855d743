import pytest

from covel_desktop.health.game import is_game_running
from covel_desktop.health.problems import find_problems
from covel_desktop.home.snapshot import Home
from tests.support.homes import CHAT, KEY, SAMPLE_HOME, connection, table, write_home
from tests.support.servers import Response

URL = "http://localhost:9"
BASE = {"story": table(URL, CHAT), "evaluation": table(URL)}
MINE = [connection("mine", URL, "jev")]


def test_sample_home_has_no_problems():
    assert find_problems(Home.read(SAMPLE_HOME)) == []


@pytest.mark.parametrize(
    ("purposes", "more", "severity", "words"),
    [
        ({}, {"bindings": {"p": {"modelRef": "gone"}}}, "error", "every AI request"),
        ({}, {"bindings": {"p": {"presetId": "slot-gone"}}}, "error", "no longer exists"),
        (
            {},
            {"connections": MINE, "bindings": {"story": {"modelRef": "ref-jev"}}},
            "error",
            "kind",
        ),
        ({}, {"connections": MINE, "bindings": {"": {"modelRef": "ref-jev"}}}, "error", "no name"),
        (
            {},
            {
                "connections": [connection("a", URL, "m", protocol="x")],
                "bindings": {"p": {"modelRef": "ref-m"}},
            },
            "error",
            "protocol",
        ),
        (
            {},
            {"connections": [connection("a", "", "m")], "bindings": {"p": {"modelRef": "ref-m"}}},
            "error",
            "no API address",
        ),
        ({"p": table("http://192.168.1.20")}, {}, "error", "private"),
        ({"p": table(URL, CHAT, tag="evaluation")}, {}, "error", "do not agree"),
        ({"p": {"provider": "openai", "model": "m"}}, {}, "warning", "OPENAI_API_KEY"),
        ({"evaluation": table(URL, CHAT)}, {}, "warning", "evaluation protocol"),
        ({"p": table(URL, fallback="gone")}, {}, "warning", "does not exist"),
        ({"p": table(URL, fallback="story")}, {}, "warning", "another kind"),
        ({"p": table(URL, fallback="p")}, {}, "warning", "lead back"),
        ({"p": table(URL, provider="my_relay")}, {}, "warning", "no key"),
        ({"p": table(URL, apiKey=KEY)}, {}, "warning", "ignores a key"),
        ({"p": table(URL, base_url=URL)}, {}, "warning", "Write “baseUrl”"),
        ({}, {"connections": [connection("中转", URL)]}, "warning", "中转"),
    ],
)
def test_problem_is_found(purposes, more, severity, words, folder):
    (problem,) = find_problems(Home.read(write_home(folder, BASE | purposes, **more)))
    assert problem.severity == severity
    assert words in problem.message
    assert KEY not in problem.message


async def test_game_counts_as_running_only_on_this_home(serve, dead_url, sample, tmp_path):
    async def running_at(url):
        (sample / "data" / "server.port").write_text(url.rpartition(":")[2] + "\n")
        return await is_game_running(Home.read(sample))

    assert not await is_game_running(Home.read(sample))
    (sample / "data").mkdir()
    assert await running_at(serve(Response(200, {"covelHome": str(sample)})).url)
    assert not await running_at(serve(Response(200, {"covelHome": str(tmp_path)})).url)
    assert not await running_at(serve(Response(200, "<html>")).url)
    assert not await running_at(dead_url)
