"""Backups, differences, undo and restore."""

import json
import shutil

import pytest

from covel_desktop.home import operations as ops
from covel_desktop.home.editing import NeedsConsent
from covel_desktop.home.history import backups
from covel_desktop.home.history.backups import backup_folder, read_backups
from covel_desktop.home.history.difference import describe_backup
from covel_desktop.home.history.going_back import restore, undo, undo_of
from covel_desktop.home.history.masks import Masks
from covel_desktop.home.key_records import keyring_index_path
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import HomeStore
from tests.support.changes import Anything, apply, refused
from tests.support.homes import (
    FIXTURES,
    KEY,
    contents,
    edit_outside,
    everything_in,
    replace_in,
    saved_entries,
)


def latest(folder):
    return next(read_backups(folder))


def shown(folder, backup):
    return [line.sign + line.text for line in describe_backup(backup, Home.read(folder), Masks())]


def test_difference_shows_both_files_and_only_the_names_of_keys(sample):
    apply(sample, ops.rename_purpose("plugin", "helper"))
    lines = shown(sample, latest(sample))
    assert {"llm.toml", "- [covel.plugin]", "+ [covel.helper]", "settings.json"} <= set(lines)
    assert not [line for line in lines if "revision" in line]
    apply(sample, ops.set_key("vercel", KEY))
    assert shown(sample, latest(sample))[1:] == ["  VERCEL_API_KEY"]


def test_earlier_change_is_undone_after_a_restart_and_later_ones_stay(sample):
    apply(sample, ops.rename_purpose("plugin", "helper"), ops.add_models("vercel", ["a"]))
    apply(
        sample,
        ops.add_models("vercel", ["b"]),
        ops.set_fallback("evaluation", ""),
        ops.unbind("story"),
    )
    *_, added, renamed = read_backups(sample)
    home = apply(sample, undo_of(renamed, [], Masks()), undo_of(added, [], Masks()))
    assert [m.model_id for m in home.providers["vercel"].models] == ["typesafe-ai/jev", "b"]
    assert home.purposes["memory"].model is home.purposes["plugin"].model
    assert (home.purposes["evaluation"].fallback, home.purposes["story"].binding) == (None, None)


def test_undo_keeps_an_outside_edit_of_llm_toml_or_gives_way(sample):
    before, store = contents(sample)["llm.toml"], HomeStore(sample)
    deleted = store.apply(ops.delete_purpose("fast"), agreed=Anything())
    relinked = store.apply(ops.set_fallback("evaluation", "risk-check"))
    replace_in(sample / "llm.toml", '"risk-check"', '"intent" # mine')
    store.apply(undo(deleted))
    assert contents(sample)["llm.toml"] == before.replace(b'"intent"', b'"intent" # mine')
    assert "changed again" in refused(sample, undo(relinked)).message


def test_undo_that_would_break_the_home_is_refused(sample):
    store = HomeStore(sample)
    added = store.apply(ops.add_models("vercel", ["a"]))
    store.apply(ops.bind("fast", "vercel:a"))
    assert "no longer exists" in refused(sample, undo(added)).message


def test_removed_key_comes_back_until_the_app_closes(sample, tmp_path):
    before, store = contents(sample), HomeStore(sample)
    change = store.apply(ops.set_key("team-relay", ""))
    assert undo_of(latest(sample), [], Masks()) is None
    store.apply(undo_of(latest(sample), [change], store.masks))
    assert contents(sample) == before
    assert b"fake-" not in everything_in(tmp_path / "data")


def test_removed_key_comes_back_after_the_game_rewrote_the_file(sample):
    store = HomeStore(sample)
    change = store.apply(ops.set_key("team-relay", ""))
    (sample / "keys.env").write_text("NEW_API_KEY=theirs\n")
    store.apply(undo(change))
    assert (
        contents(sample)["keys.env"]
        == b"NEW_API_KEY=theirs\nTEAM_RELAY_API_KEY=fake-team-relay-key-0003\n"
    )


def test_restore_brings_back_models_and_leaves_the_games_preferences(sample):
    toml, entries = contents(sample)["llm.toml"], saved_entries(sample)
    apply(sample, ops.delete_purpose("plugin"))
    backup = latest(sample)
    apply(sample, ops.remove_provider("desk-gateway"))
    edit_outside(sample, {"ui.scheme": "light"})
    home = apply(sample, restore(backup.before, "", Masks()))
    assert (contents(sample)["llm.toml"], saved_entries(sample)) == (
        toml,
        entries | {"ui.scheme": "light"},
    )
    assert home.settings.document["revision"] == 45


@pytest.mark.parametrize("name", ["llm.toml", "settings.json"])
def test_restore_replaces_a_torn_file_and_keeps_a_copy_of_it(name, sample):
    apply(sample, ops.rename_purpose("plugin", "helper"))
    good, entries = latest(sample), saved_entries(sample)
    torn = contents(sample)[name][:655]
    (sample / name).write_bytes(torn)
    home = apply(sample, restore(good.after, "", Masks()))
    assert ("helper" in home.toml.purposes, saved_entries(sample)) == (True, entries)
    assert latest(sample).before[name].encode(errors="surrogateescape") == torn
    assert home.settings.document["revision"] == (43 if name == "settings.json" else 42)
    refused(sample, restore(latest(sample).before, "", Masks()))


STRAYS = [
    'apiKey = "{}"',
    "api_key='{}'",
    'apiKey = """\n{}"""',
    'apiKeys = ["{}"]',
    'token = "{}"',
    '# apiKey = "{}"',
    'note = "https://me:{}@a.example/"',
    'note = "https://a.example/?access_token={}&b=1"',
    'providerRequestMetadata = {{ headers = {{ Authorization = "Bearer {}" }} }}',
    "# the old one was sk-{}",
]


@pytest.mark.parametrize("stray", STRAYS)
def test_stray_key_is_in_no_backup_and_survives_going_back(stray, sample, tmp_path):
    secret = "0123456789abcdefSTRAY"
    replace_in(sample / "llm.toml", '"qwen3:8b"\n', f'"qwen3:8b"\n{stray.format(secret)}\n')
    before = contents(sample)["llm.toml"]
    apply(sample, ops.set_fallback("fast", "story"))
    assert secret.encode() not in everything_in(tmp_path / "data")
    assert secret not in "".join(shown(sample, latest(sample)))
    HomeStore(sample).apply(restore(latest(sample).before, "", Masks()))
    assert contents(sample)["llm.toml"] == before


def test_going_back_to_a_key_that_is_gone_asks_first(sample):
    replace_in(sample / "llm.toml", '"qwen3:8b"\n', f'"qwen3:8b"\napiKey = "{KEY}"\n')
    apply(sample, ops.delete_purpose("fast"))
    question = refused(sample, undo_of(latest(sample), [], Masks()), NeedsConsent)
    assert "backups do not keep" in question.cause


def test_only_the_newest_backups_are_kept(sample, monkeypatch):
    monkeypatch.setattr(backups, "KEPT", 3)
    apply(sample, *(ops.add_models("vercel", [name]) for name in "abcde"))
    assert [one.description for one in read_backups(sample)] == ["Added e", "Added d", "Added c"]
    assert len(list(backup_folder(sample).glob("*-*"))) == 9


def test_stored_data_of_format_1_opens(sample):
    stored = FIXTURES / "data-format-1"
    shutil.copytree(stored / "backups", backup_folder(sample))
    shutil.copytree(stored / "keys", keyring_index_path(sample).parent)
    change, bare = read_backups(sample)
    assert (change.description, change.keys, bare.description) == (
        "Added relay",
        ["RELAY_API_KEY"],
        "",
    )
    assert json.loads(change.after["settings.json"])["revision"] == 2
    home = Home.read(sample)
    assert home.keys.find("vercel").place == "keyring"
    assert home.unapproved_origins("vercel") == ["https://ai-gateway.vercel.sh"]
    home = apply(sample, restore(bare.before, "", Masks()))
    assert (home.settings.models.connections, "utility" in home.purposes) == ([], True)


def test_newer_games_settings_are_never_restored_over(sample):
    apply(sample, ops.unbind("story"))
    (sample / "settings.json").write_text('{"schemaVersion": 3, "scopes": {}}')
    assert "newer Covel" in refused(sample, restore(latest(sample).before, "", Masks())).message


def test_difference_of_a_gbk_file_is_legible(folder):
    text = '[covel.story]\n# 我的配置\nprovider = "ollama"\nmodel = "m"\n'
    folder.mkdir()
    (folder / "llm.toml").write_bytes(text.encode("gbk"))
    apply(folder, ops.rename_purpose("story", "tale"))
    assert "  # 我的配置" in shown(folder, latest(folder))
