"""`check --repair`, `test`, `trust`, `launch` and `bind --change-kind`."""

import sys

from tests.support.homes import CHAT, KEY, contents, replace_in, table, write_home
from tests.support.servers import Response, chat_reply

EVALUATE = ("evaluate", "example:player-intent.en", "--json")


def test_check_names_a_repair_and_makes_it_only_when_told(command, sample):
    clean = contents(sample)
    replace_in(sample / "llm.toml", '"ollama"', "“ollama”")
    status, report, _ = command("check", "--json")
    assert (status, report["problems"][0]["repair"]) == (
        1,
        "Correct the quotes and signs on line 41.",
    )
    assert "--repair would" in command("check")[1]
    status, report, notes = command("check", "--repair", "--json")
    assert (status, report["problems"], contents(sample)) == (0, [], clean)
    assert "Repaired llm.toml" in notes


def test_test_reports_every_model_in_use(command, serve, folder):
    purposes = {
        "story": table(serve(chat_reply("Hi")).url, CHAT),
        "evaluation": table(serve(Response(401, KEY)).url),
        "image": table("http://localhost", CHAT, tag="image"),
    }
    write_home(folder, purposes, keys={"RELAY_API_KEY": KEY})
    status, report, _ = command("test", "--json")
    assert (status, [one["status"] for one in report["results"]]) == (
        1,
        ["ok", "failed", "skipped"],
    )
    assert report["results"][0]["firstTokenSeconds"] > 0
    assert KEY not in str(report)
    status, text, _ = command("test", "slot-story")
    assert (status, "first token in" in text, "401" in text) == (0, True, False)


def test_new_address_is_refused_until_it_is_trusted(command, serve, folder):
    old, new = serve(), serve()
    write_home(folder, {"evaluation": table(old.url)}, keys={"RELAY_API_KEY": KEY})
    command("check")
    replace_in(folder / "llm.toml", old.url, new.url)
    status, report, _ = command(*EVALUATE)
    assert (status, report["error"]["code"], new.requests) == (1, "CONFIG_ERROR", [])
    assert "covel-desktop trust relay" in report["error"]["message"]
    assert "covel-desktop trust relay" in command("check")[1]
    assert command("trust", "nobody")[0] == 1
    assert command("trust", "Relay", "--json")[1] == {"provider": "relay", "approved": [new.url]}
    assert command(*EVALUATE)[0] == 0


def test_launch_passes_arguments_home_and_status_through(command, sample, tmp_path):
    seen = "os.environ['COVEL_HOME'] + ' '.join(sys.argv[2:])"
    game = f"import os, sys; open(sys.argv[1], 'w').write({seen}); exit(3)"
    arguments = (sys.executable, "-c", game, tmp_path / "out", "--home", "x y", "--", "$HOME")
    assert command("launch", "--", *arguments)[0] == 3
    assert (tmp_path / "out").read_text() == f"{sample}--home x y -- $HOME"
    status, _, error = command("launch", "--", tmp_path / "no-such-game")
    assert (status, "does not exist" in error) == (1, True)


def test_bind_changes_a_kind_only_when_told(command, sample):
    before = contents(sample)
    status, _, error = command("bind", "risk-check", "slot-fast", "--new")
    assert (status, "--change-kind" in error, contents(sample)) == (1, True, before)
    assert command("bind", "story", "slot-intent", "--change-kind")[0] == 1
    assert command("bind", "risk-check", "slot-fast", "--change-kind", "--json")[1]["tag"] == "text"
