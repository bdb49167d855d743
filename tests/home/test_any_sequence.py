"""Whatever is done in whatever order, the files stay valid, and it can all be undone."""

import asyncio
import random
import shutil
import tomllib
from collections import Counter
from dataclasses import replace

import pytest

from covel_desktop.contract.errors import CovelError
from covel_desktop.home import operations as ops
from covel_desktop.home.capabilities import EFFORTS
from covel_desktop.home.faults import faults
from covel_desktop.home.history.going_back import undo
from covel_desktop.home.keys import KeyPlace
from covel_desktop.home.lapses import lapses
from covel_desktop.home.operations.toml_text import TomlDraft
from covel_desktop.home.operations.transfer import Imported, import_providers
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.home.settings_schema import MODEL_ENTRIES
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import HomeStore
from covel_desktop.home.toml_models import TomlModel, describe_toml_model
from tests.support.changes import Anything
from tests.support.homes import CHAT, KEY, OPENAI, SAMPLE_HOME, connection, contents

UNKNOWN = '\n[mine] # not Covel\'s\nwhen = 1979-05-27\nwhere = "${WHERE}"\n'
NAMES = ["story", "evaluation", "新用途", "a.b", 'q"\\', "x #y", ""]


def random_operation(store, pick):
    """Most are aimed at something that exists, so that most go through."""
    home = store.home
    provider = pick([*home.providers, "Mine", "中转"])
    purpose, other = pick([*home.purposes, *NAMES[:3]]), pick(list(home.purposes))
    model = pick(list(home.models.values()))
    model_ids = [pick(["a", "b", '"引\\', "#c"])]
    address, protocol = pick(["", "http://localhost:9/v1", "nonsense"]), pick(["", CHAT, OPENAI])
    base = home.purpose(other).base
    shown = describe_toml_model(home, base, home.purpose(other).tag) if base else TomlModel()
    wanted = pick(
        [
            {"model": model_ids[0]},
            {"effort": pick(["", *EFFORTS])},
            {"protocol": OPENAI},
            {"provider": "vllm"},
        ]
    )
    draft = TomlDraft(home, store.masks)
    imported = Imported(
        [connection(normalise_id(provider) or "new", "", *model_ids, protocol=protocol or CHAT)]
    )
    return pick(
        [
            ops.add_provider(provider, model_ids, address=address, protocol=protocol, key=KEY),
            ops.add_models(provider, model_ids, protocol=protocol),
            ops.set_address(provider, address),
            ops.set_protocol(provider, protocol),
            ops.set_multiplier(provider, pick(["", "2", "0"])),
            ops.set_key(provider, pick(["", KEY])),
            ops.move_key(provider, pick([KeyPlace.FILE, KeyPlace.KEYRING])),
            ops.remove_provider(provider),
            ops.edit_model(
                model.ref,
                "",
                pick([{"protocol": protocol}, {"name": pick(NAMES)}, {"modelId": pick(NAMES)}]),
            ),
            ops.duplicate_model(model.ref, ""),
            ops.remove_model(model.ref, ""),
            ops.bind(purpose, model.ref, change_kind=pick([False, True])),
            ops.unbind(purpose),
            ops.set_parameter(purpose, "temperature", pick([None, 0, 1.5])),
            ops.set_capabilities(purpose, pick([{"output": ["image"]}, {"inputPerMToken": 2}])),
            ops.reset_capabilities(purpose),
            ops.reset_generation(purpose),
            ops.create_purpose(pick(NAMES), describe_toml_model(home, model)),
            ops.edit_toml_model(other, shown, replace(shown, **wanted)),
            ops.set_fallback(purpose, pick(["", other, other])),
            ops.rename_purpose(purpose, pick(NAMES)),
            ops.delete_purpose(purpose),
            draft.save(draft.text.replace("provider = ", pick(["provider  = ", "provider "]), 1)),
            import_providers(imported),
        ]
    )


def assert_valid_by_the_rules_alone(home):
    """Written from Covel's rules, with none of the app's own validation."""
    entries, text = home.settings.entries, home.files["llm.toml"].text
    tables = tomllib.loads(text.removeprefix("\ufeff"))["covel"] if text else {"story": None}
    assert tables
    assert all(one is None or (one["provider"] and one["model"]) for one in tables.values())
    connections = entries.get("llm.providers", [])
    refs = [model["ref"] for one in connections for model in one["models"]]
    assert len(set(refs)) == len(refs)
    assert len({one["id"] for one in connections}) == len(connections)
    targets = [{"modelRef": ref} for ref in refs] + [
        {"presetId": f"slot-{name}"} for name in tables
    ]
    assert all(name and one in targets for name, one in entries.get("llm.slotConfig", {}).items())
    assert "None" not in repr([entries[name] for name in MODEL_ENTRIES if name in entries])


def not_ours(home):
    """What no operation has any business with."""
    comments = [
        line
        for name in ("llm.toml", "keys.env")
        for line in home.files[name].legible_text.splitlines(keepends=True)
        if line.lstrip("\ufeff").startswith(("#", "[mine]", "whe"))
    ]
    return Counter(comments), {
        n: v for n, v in home.settings.entries.items() if n not in MODEL_ENTRIES
    }


@pytest.mark.parametrize("seed", range(24))
def test_any_sequence_stays_valid_and_undoes_to_the_start(seed, folder, keyring, monkeypatch):
    monkeypatch.setenv("WHERE", "here")
    newline = "\r\n" if seed % 2 else "\n"
    if seed % 6:
        shutil.copytree(SAMPLE_HOME, folder)
        text = (folder / "llm.toml").read_text(encoding="utf-8") + UNKNOWN
        encoding = "utf-8-sig" if seed % 3 else "utf-8"
        (folder / "llm.toml").write_text(text, encoding=encoding, newline=newline)
    store, pick = HomeStore(folder), random.Random(seed).choice
    start, start_files = store.home, contents(folder)
    comments, preferences = not_ours(start)

    def save(operation):
        return asyncio.run(store.apply_with_keyring(operation, agreed=Anything()))

    changes = []
    while len(changes) < 15:
        before = contents(folder)
        try:
            changes += filter(None, [save(random_operation(store, pick))])
        except CovelError:
            assert contents(folder) == before
            continue
        home = Home.read(folder)
        assert_valid_by_the_rules_alone(home)
        assert [*faults(home), *(one for one in lapses(home) if one.purpose)] == []
        assert not_ours(home)[0] >= comments
        assert not_ours(home)[1] == preferences
        toml = home.files["llm.toml"].text
        assert toml.count("\r\n") == (toml.count("\n") if seed % 2 else 0)
    for change in reversed(changes):
        save(undo(change))
    end_files = contents(folder)
    assert (Home.read(folder).settings.entries, keyring.keys) == (start.settings.entries, {})
    for name in ("llm.toml", "keys.env"):
        assert end_files.get(name) == start_files.get(name)
