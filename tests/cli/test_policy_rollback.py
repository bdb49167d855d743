"""A rollback, in homes of every shape and after other changes."""

import pytest

from covel_desktop.home.operations.purposes import delete_purpose, rename_purpose
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import HomeStore
from tests.support.decisions import Gates
from tests.support.homes import connection, contents, replace_in, table, write_home


@pytest.fixture
def gates(tmp_path, serve, command):
    return Gates(tmp_path, serve, command)


def in_use(gates):
    purpose = Home.read(gates.home).purpose("evaluation")
    return purpose.model and purpose.model.model_id, purpose.fallback


def switch_to_new(gates, *run):
    gates.do("new", gates.set)
    gates.run(*run)
    gates.do("decide")
    gates.do("drill", "--owner", "Lin")
    gates.do("apply", "--yes")
    assert in_use(gates)[0] == "new-2"


@pytest.mark.parametrize("bound", [True, False])
@pytest.mark.parametrize("has_toml", [True, False])
def test_local_models_and_a_purpose_that_is_only_a_binding_or_nothing(gates, bound, has_toml):
    for name in ("llm.toml", "settings.json"):
        (gates.home / name).unlink()
    write_home(
        gates.home,
        {"other": table(gates.server.url, model="weak-1")} if has_toml else None,
        connections=[connection("relay", gates.server.url, "old-1", "new-2")],
        bindings={"evaluation": {"modelRef": "ref-old-1"}} if bound else None,
    )
    before = gates.content()
    switch_to_new(gates, "--model", "relay:new-2", "--model", "relay:old-1")
    gates.do("rollback", "--yes")
    assert gates.content() == before


@pytest.mark.parametrize("fallback", ["gone", "evaluation"])
def test_a_fallback_that_never_worked_does_not_block_the_switch(gates, fallback):
    replace_in(gates.home / "llm.toml", 'fallback = "weak"', f'fallback = "{fallback}"')
    (gates.home / "settings.json").unlink()
    switch_to_new(gates, "--purpose", "evaluation", "--purpose", "new")
    gates.do("rollback", "--yes")
    assert in_use(gates)[0] == "old-1"


def test_a_fallback_that_was_deleted_does_not_block_the_rollback(gates):
    gates.switch()
    delete = delete_purpose("weak")
    HomeStore(gates.home).apply(delete, agreed=["“weak” will be deleted, with its overrides."])
    assert "“weak” cannot be" in gates.command("policy", "rollback", gates.policy, "--yes")[2]
    assert in_use(gates) == ("old-1", None)


def test_the_old_model_is_found_under_its_new_name(gates):
    gates.command("bind", "evaluation", "relay:weak-1")
    gates.switch()
    HomeStore(gates.home).apply(rename_purpose("weak", "feeble"))
    gates.do("rollback", "--yes")
    assert in_use(gates)[0] == "weak-1"


def test_no_rollback_to_a_model_that_is_gone(gates):
    gates.switch()
    replace_in(gates.home / "llm.toml", "old-1", "other-1")
    before = contents(gates.home)
    assert (
        "relay:old-1 is not set up" in gates.do("rollback", "--yes", status=1)["error"]["message"]
    )
    assert contents(gates.home) == before


def test_a_policy_can_be_ended_once_the_user_has_moved_on(gates):
    gates.switch()
    replace_in(gates.home / "llm.toml", "old-1", "other-1")
    gates.command("bind", "evaluation", "relay:spare-2")
    assert "out of force" in gates.command("policy", "rollback", gates.policy, "--yes")[2]
    assert in_use(gates)[0] == "spare-2"


def test_a_renamed_purpose_is_not_said_to_be_restored(gates):
    gates.switch()
    agreed = ["The game asks for “evaluation” by name."]
    HomeStore(gates.home).apply(rename_purpose("evaluation", "judge"), agreed=agreed)
    before = contents(gates.home)
    assert "renamed or deleted" in gates.command("policy", "rollback", gates.policy, "--yes")[2]
    assert contents(gates.home) == before


def test_a_switch_that_was_undone_and_made_again_takes_one_rollback(gates):
    before = contents(gates.home)
    gates.switch()
    for name, content in before.items():
        (gates.home / name).write_bytes(content)
    gates.do("apply", "--yes")
    gates.do("rollback", "--yes")
    assert "not in force" in gates.do("rollback", "--yes", status=1)["error"]["message"]


def test_two_switches_are_taken_back_in_turn(gates):
    before = gates.content()
    gates.choose()
    gates.do("decide", "--candidate", "spare")
    gates.do("drill", "--owner", "Lin")
    gates.do("apply", "--yes")
    gates.wrong_on["spare-2"] = lambda n: n % 10 == 3
    gates.measure("evaluation", "new")
    gates.do("decide")
    assert "rollback has not" in gates.do("apply", "--yes", status=1)["error"]["message"]
    gates.do("drill", "--owner", "Lin")
    gates.do("apply", "--yes")
    for model in ("spare-2", "old-1"):
        gates.do("rollback", "--yes")
        assert in_use(gates)[0] == model
    assert gates.content() == before


def test_of_two_models_named_alike_the_measured_one_is_bound(gates, serve):
    untested = table(serve(lambda request: None).url, model="new-2")
    tested = table(gates.server.url, model="new-2")
    old = table(gates.server.url, model="old-1")
    write_home(gates.home, {"evaluation": old, "mirror": untested, "new": tested})
    (gates.home / "keys.env").unlink()
    switch_to_new(gates, "--purpose", "evaluation", "--purpose", "new")
    assert Home.read(gates.home).purpose("evaluation").model.ref == "slot-new"
    assert gates.command("gate", gates.policy)[0] == 0


def test_a_rejected_llm_toml_keeps_the_way_back_for_later(gates):
    before = gates.content()
    gates.switch()
    replace_in(gates.home / "llm.toml", "[covel.weak]", "[covel.weak")
    assert "llm.toml" in gates.do("rollback", "--yes", status=1)["error"]["message"]
    replace_in(gates.home / "llm.toml", "[covel.weak\n", "[covel.weak]\n")
    gates.do("rollback", "--yes")
    assert gates.content() == before
