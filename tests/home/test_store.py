"""The write path: nothing is lost, whatever else happens."""

import errno
import json
import os
import stat
import sys
from pathlib import Path

import pytest

from covel_desktop.contract.errors import CovelError
from covel_desktop.home import operations as ops
from covel_desktop.home.editing import Operation
from covel_desktop.home.history.backups import backup_folder, read_backups
from covel_desktop.home.history.going_back import undo
from covel_desktop.home.keys import KeyPlace
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import HomeStore
from tests.support.changes import refused
from tests.support.homes import KEY, OPENAI, contents, edit_outside, saved_entries

ADD = ops.add_provider("openai", ["gpt-6-luna"], protocol=OPENAI, key=KEY)
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and symlinks")


def test_save_raises_the_revision_and_keeps_all_it_does_not_understand(sample):
    odd = {"plugin.x": [10**30, 1.5e-7, None, "\ud800"], "empty": None}
    edit_outside(sample, odd, future={"a": 1})
    before, files = json.loads((sample / "settings.json").read_bytes()), contents(sample)
    HomeStore(sample).apply(ADD)
    text = (sample / "settings.json").read_bytes().decode()
    after = json.loads(text)
    assert after["entries"]["llm.providers"].pop()["id"] == "openai"
    assert after == before | {"revision": 43, "savedAt": after["savedAt"]}
    assert after["savedAt"] != before["savedAt"]
    assert list(after["entries"]) == list(before["entries"])
    assert text.startswith('{\n  "schemaVersion": 2,')
    assert text.endswith("}\n")
    assert "细写剧情" in text
    assert contents(sample)["llm.toml"] == files["llm.toml"]
    assert contents(sample)["keys.env"] == files["keys.env"] + f"OPENAI_API_KEY={KEY}\n".encode()


def test_change_that_changes_nothing_writes_nothing(sample):
    before = contents(sample)
    assert HomeStore(sample).apply(ops.bind("memory", "slot-plugin")) is None
    assert contents(sample) == before


def test_outside_edit_since_opening_is_kept(sample):
    store = HomeStore(sample)
    edit_outside(sample, {"ui.locale": "en-US"})
    store.apply(ADD)
    assert saved_entries(sample)["ui.locale"] == "en-US"


def test_outside_edit_during_the_save_is_kept(sample):
    interruptions = [{"ui.locale": "en-US"}]

    def interrupted(edit):
        ADD.apply(edit)
        if interruptions:
            edit_outside(sample, interruptions.pop())

    HomeStore(sample).apply(Operation("", interrupted))
    home = Home.read(sample)
    assert (home.settings.entries["ui.locale"], "openai" in home.providers) == ("en-US", True)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: b"\xef\xbb\xbf" + content,
        lambda content: content[:-20],
        lambda content: content.decode().encode("gbk"),
        lambda content: content.replace(b'"schemaVersion": 2', b'"schemaVersion": 3'),
        lambda content: content.replace(b'"max"', b"null"),
        lambda content: content.replace(b": 3,", b": 1e999,"),
    ],
)
def test_settings_that_we_could_not_save_whole_are_left_alone(spoil, sample):
    (sample / "settings.json").write_bytes(spoil((sample / "settings.json").read_bytes()))
    before = contents(sample)
    with pytest.raises(CovelError, match=r"settings\.json"):
        HomeStore(sample).apply(ADD)
    assert contents(sample) == before


def test_a_faulty_operation_cannot_write_what_the_game_rejects(sample):
    before = contents(sample)
    dangling = Operation(
        "", lambda edit: edit.entry("llm.slotConfig", {}).update(a={"modelRef": "x"})
    )
    with pytest.raises(CovelError, match="Not saved"):
        HomeStore(sample).apply(dangling)
    assert contents(sample) == before


@pytest.mark.parametrize("failing_write", range(6))
def test_full_disk_changes_nothing(failing_write, sample, monkeypatch):
    before, writes, store = contents(sample), iter(range(9)), HomeStore(sample)

    def fsync(_):
        if next(writes) == failing_write:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(CovelError, match="disk is full"):
        store.apply(ADD)
    assert contents(sample) == before
    assert not list(read_backups(sample))


def test_file_held_open_by_another_program_rolls_the_other_file_back(sample, monkeypatch):
    before, replace = contents(sample), Path.replace

    def refuse_settings(path, target):
        if Path(target).name == "settings.json":
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", refuse_settings)
    with pytest.raises(CovelError, match="another program"):
        HomeStore(sample).apply(ADD)
    assert contents(sample) == before


@posix_only
def test_files_are_private_and_a_symlink_stays_one(sample, tmp_path):
    real = (sample / "keys.env").replace(tmp_path / "synced.env")
    (sample / "keys.env").symlink_to(real)
    HomeStore(sample).apply(ADD)
    assert (sample / "keys.env").is_symlink()
    assert KEY in real.read_text(encoding="utf-8")
    assert {stat.S_IMODE(p.stat().st_mode) for p in (real, sample / "settings.json")} == {0o600}


def test_backup_holds_the_old_settings_and_no_key(sample, tmp_path):
    before = json.loads((sample / "settings.json").read_bytes())
    store = HomeStore(sample)
    store.apply(ADD)
    edit_outside(sample, {"plugin.a.note": f"use {KEY}", "plugin.b.apiKey": "another-secret"})
    store.apply(ops.unbind("story"))
    first, _ = sorted(backup_folder(sample).glob("settings-*.json"))
    assert json.loads(first.read_bytes()) == before
    ours = b"".join(path.read_bytes() for path in (tmp_path / "data").rglob("*") if path.is_file())
    assert not [key for key in (KEY, "another-secret", "fake-deepseek") if key.encode() in ours]


def test_undo_reverts_only_what_the_change_touched(sample):
    before, store = saved_entries(sample), HomeStore(sample)
    change = store.apply(ADD)
    edit_outside(sample, {"ui.scheme": "light"})
    store.apply(undo(change))
    assert saved_entries(sample) == before | {"ui.scheme": "light"}
    assert store.home.keys.find("openai") is None


def test_undo_never_overwrites_a_later_change(sample):
    store = HomeStore(sample)
    change = store.apply(ADD)
    store.apply(ops.add_models("openai", ["later"]))
    with pytest.raises(CovelError, match="changed again"):
        store.apply(undo(change))


def test_placeholder_key_does_not_garble_the_backup(sample):
    store = HomeStore(sample)
    store.apply(ops.set_key("desk-gateway", "desk-gateway"))
    edit_outside(sample, {"plugin.x.stopToken": "###"})
    before = json.loads((sample / "settings.json").read_bytes())
    store.apply(ADD)
    assert json.loads(max(backup_folder(sample).glob("settings-*.json")).read_bytes()) == before


@pytest.mark.parametrize("entry", ["llm.providers", "llm.slotConfig", "llm.paramOverrides"])
@pytest.mark.parametrize(
    "operation",
    [
        ADD,
        ops.bind("fast", "slot-story"),
        ops.rename_purpose("fast", "f"),
        ops.move_key("deepseek", KeyPlace.KEYRING),
    ],
)
def test_rejected_settings_stop_a_change_with_their_reason(entry, operation, sample):
    edit_outside(sample, {entry: None})
    assert entry in refused(sample, operation).message
