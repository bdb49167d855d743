import subprocess
import sys

import pytest

from covel_desktop.contract.errors import CovelError
from covel_desktop.health.problems import find_problems
from covel_desktop.health.repairs import repair_all
from covel_desktop.home import operations
from covel_desktop.home.history.going_back import undo
from covel_desktop.home.store import HomeStore
from covel_desktop.home.trial_route import RELAY_ID, is_routed, model_before_trial
from tests.support.homes import (
    KEY,
    connection,
    edit_outside,
    saved_entries,
    table,
    write_home,
)
from tests.support.trials import content_of, trial_home


@pytest.fixture
def store(folder, dead_url):
    """`evaluation` is bound to the candidate, and has a reasoning level."""
    trial_home(folder, dead_url, dead_url)
    bindings = {"evaluation": {"modelRef": "ref-luna"}, "other": {"presetId": "slot-evaluation"}}
    parameters = {"evaluation": {"reasoningEffort": "high", "temperature": 1}}
    edit_outside(folder, {"llm.slotConfig": bindings, "llm.paramOverrides": parameters})
    return HomeStore(folder)


@pytest.mark.parametrize("keys", [None, b"", b"# mine", f"A=1\r\nRELAY_API_KEY={KEY}".encode()])
@pytest.mark.parametrize(
    "entries", [None, {"ui.locale": "zh-CN"}, {"llm.providers": [], "llm.slotConfig": {}}]
)
def test_restoring_leaves_nothing_behind(keys, entries, relay, folder, dead_url):
    write_home(folder, {"evaluation": table(dead_url)}, entries=entries)
    if keys is not None:
        (folder / "keys.env").write_bytes(keys)
    before, store, trial = content_of(folder), HomeStore(folder), relay()
    trial.route(store)
    assert is_routed(store.home, "evaluation")
    assert content_of(folder)["llm.toml"] == before["llm.toml"]
    trial.restore(store)
    assert content_of(folder) == before


def test_the_earlier_binding_is_known_meanwhile_and_put_back(store, relay, folder):
    before, trial = content_of(folder), relay()
    assert model_before_trial(store.home, "evaluation") is None
    trial.route(store)
    assert model_before_trial(store.home, "evaluation").target == "new:luna"
    assert (find_problems(store.home), len(store.changes)) == ([], 1)
    trial.restore(store)
    assert content_of(folder) == before


def test_changes_made_meanwhile_stay(store, relay, folder, dead_url):
    trial = relay()
    trial.route(store)
    providers = [*saved_entries(folder)["llm.providers"], connection("third", dead_url, "x")]
    bindings = {"evaluation": {"modelRef": "ref-x"}, "stray": {"modelRef": RELAY_ID}}
    edit_outside(
        folder, {"ui.locale": "en", "llm.providers": providers, "llm.slotConfig": bindings}
    )
    store.apply(operations.set_key("third", "sk-added-meanwhile-123"))
    trial.restore(store)
    entries = saved_entries(folder)
    assert entries["llm.slotConfig"] == {"evaluation": {"modelRef": "ref-x"}}
    assert ([one["id"] for one in entries["llm.providers"]], entries["ui.locale"]) == (
        ["new", "third"],
        "en",
    )
    assert list(store.home.keys_file.keys) == ["OLD_API_KEY", "NEW_API_KEY", "THIRD_API_KEY"]


def test_a_model_that_was_deleted_meanwhile_is_not_bound_again(store, relay):
    trial = relay()
    trial.route(store)
    store.apply(operations.remove_provider("new"))
    trial.restore(store)
    assert store.home.purpose("evaluation").model.target == "old:jev"
    assert find_problems(store.home) == []


def test_the_relay_cannot_be_deleted_in_place_of_restoring(store, relay):
    relay().route(store)
    with pytest.raises(CovelError, match="A trial uses this"):
        store.apply(operations.remove_provider(RELAY_ID))


def test_routing_can_be_undone(store, relay, folder):
    before, trial = content_of(folder), relay()
    trial.route(store)
    store.apply(undo(store.changes[-1]))
    assert not is_routed(store.home, "evaluation")
    trial.restore(store)
    assert content_of(folder) == before


def test_undoing_the_restore_is_a_dead_relay_with_a_repair(store, relay, folder):
    before, trial = content_of(folder), relay()
    trial.route(store)
    trial.restore(store)
    store.apply(undo(store.changes[-1]))
    assert "no longer runs" in find_problems(store.home)[0].text
    assert len(list(repair_all(store))) == 1
    assert content_of(folder) == before


def test_a_purpose_that_changed_since_the_start_is_not_routed(store, relay, folder):
    trial = relay()
    HomeStore(folder).apply(operations.unbind("evaluation"))
    before = content_of(folder)
    with pytest.raises(CovelError, match="changed this meanwhile"):
        trial.route(store)
    assert content_of(folder) == before


def test_damaged_settings_do_not_pass_for_restored(store, relay, folder):
    before, trial, path = content_of(folder), relay(), folder / "settings.json"
    trial.route(store)
    routed = path.read_bytes()
    path.write_bytes(routed[:-9])
    with pytest.raises(CovelError, match="untouched"):
        trial.restore(store)
    path.write_bytes(routed)
    trial.restore(store)
    assert content_of(folder) == before


def test_the_health_check_stays_light(store, folder):
    code = (
        "import sys; from covel_desktop.health.problems import Home, find_problems;"
        "find_problems(Home.read());"
        "print(*{'filelock', 'aiohttp', 'numpy', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
