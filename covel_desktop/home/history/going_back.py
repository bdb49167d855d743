"""Undoing one change, and restoring an earlier version."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import Edit, Operation, why_settings_are_locked
from covel_desktop.home.files import KEYS_ENV, LLM_TOML, SETTINGS_JSON, HomeFile
from covel_desktop.home.history.backups import Backup, Texts
from covel_desktop.home.history.masks import MASK, Masks
from covel_desktop.home.history.merging import ABSENT, Conflict, merge_json, merge_lines
from covel_desktop.home.keys_file import parse_keys
from covel_desktop.home.settings_file import highest_revision, parse_settings
from covel_desktop.home.settings_schema import MODEL_ENTRIES, Json
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr


@dataclass(frozen=True, repr=False)
class Version:
    files: Mapping[str, HomeFile]
    keyring: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Change:
    """A saved operation. It lives only in memory, since it may hold a key."""

    stamp: str
    description: str
    remarks: list[str]
    before: Version
    after: Version
    can_undo: bool
    """False after a repair: we never write a file that the game rejects, even to go back."""


def undo(change: Change) -> Operation:
    return Operation(
        tr("Undone: {change}", change=change.description),
        lambda edit: _revert(edit, change.before, change.after),
        goes_back=True,
    )


def undo_of(backup: Backup, recent: Iterable[Change], masks: Masks) -> Operation | None:
    """Of a change made before the app started, the keys are no longer known."""
    for change in recent:
        if change.stamp == backup.stamp:
            return undo(change) if change.can_undo else None
    if not backup.changed:
        return None

    def apply(edit: Edit) -> None:
        before, after = (_revealed(one, edit.home, masks) for one in (backup.before, backup.after))
        _revert(edit, before, after)
        _ask_about_lost_secrets(edit)
        if backup.keys:
            edit.remarks.append(tr("Keys were left as they are."))

    return Operation(tr("Undone: {change}", change=backup.description), apply, goes_back=True)


def restore(texts: Texts, description: str, masks: Masks) -> Operation:
    """llm.toml and the model entries. The game's other preferences, and all keys, stay."""

    def apply(edit: Edit) -> None:
        files = _revealed(texts, edit.home, masks).files
        if LLM_TOML in files:
            edit.contents[LLM_TOML] = files[LLM_TOML].content
        if SETTINGS_JSON in files:
            _restore_settings(edit, _usable_document(files[SETTINGS_JSON]))
        _ask_about_lost_secrets(edit)

    return Operation(description, apply, goes_back=True)


def _restore_settings(edit: Edit, document: Json) -> None:
    home, entries = edit.home, document["entries"]
    if not why_settings_are_locked(home):
        edit.entries |= {name: entries.get(name) for name in MODEL_ENTRIES}
        return
    if home.settings.entries and not home.settings.warnings:
        others = {n: v for n, v in home.settings.entries.items() if n not in MODEL_ENTRIES}
        entries = others | {name: entries[name] for name in MODEL_ENTRIES if name in entries}
    revision = max(document["revision"], highest_revision(home.files[SETTINGS_JSON]))
    edit.settings_document = document | {"revision": revision, "entries": entries}


def _revert(edit: Edit, before: Version, after: Version) -> None:
    changed = {name for name, file in after.files.items() if file != before.files.get(name, file)}
    try:
        if SETTINGS_JSON in changed:
            _revert_entries(edit, before.files[SETTINGS_JSON], after.files[SETTINGS_JSON])
        if LLM_TOML in changed:
            _revert_toml(edit, before.files[LLM_TOML], after.files[LLM_TOML])
        if KEYS_ENV in changed:
            _revert_keys(edit, before.files[KEYS_ENV], after.files[KEYS_ENV])
        _revert_keyring(edit, before.keyring, after.keyring)
    except Conflict:
        raise CovelError(tr("This was changed again since, so it cannot be undone.")) from None


def _revert_entries(edit: Edit, before: HomeFile, after: HomeFile) -> None:
    old, new = (_usable_document(file)["entries"] for file in (before, after))
    for name in MODEL_ENTRIES:
        wanted, current = old.get(name, ABSENT), edit.home.settings.entries.get(name, ABSENT)
        if wanted is ABSENT and name in new and current != new[name]:
            wanted = type(new[name])()
        merged = merge_json(new.get(name, ABSENT), wanted, current)
        edit.entries[name] = None if merged is ABSENT else merged


def _revert_toml(edit: Edit, before: HomeFile, after: HomeFile) -> None:
    current = edit.home.files[LLM_TOML]
    if current in (before, after):
        edit.contents[LLM_TOML] = before.content
    elif None in (before.content, after.content, current.content):
        raise Conflict
    else:
        merged = merge_lines(after.legible_text, before.legible_text, current.legible_text)
        edit.contents[LLM_TOML] = merged.encode(errors="surrogateescape")


def _revert_keys(edit: Edit, before: HomeFile, after: HomeFile) -> None:
    if edit.home.files[KEYS_ENV] == after:
        edit.contents[KEYS_ENV] = before.content
        return
    current = edit.home.keys_file.keys
    merged = merge_json(parse_keys(after).keys, parse_keys(before).keys, current)
    edit.keys |= {name: merged.get(name) for name in {**current, **merged}}


def _revert_keyring(edit: Edit, before: Mapping[str, str], after: Mapping[str, str]) -> None:
    keys = edit.home.keys
    current = keys.records.keyring
    merged = merge_json(dict(after), dict(before), dict(current))
    for name in {**current, **merged}:
        if name not in merged:
            edit.keyring[name] = None
        elif merged[name] != current.get(name):
            if merged[name] not in keys.vault.seen:
                raise keys.vault.why_unread(name)
            edit.keyring[name] = keys.vault.seen[merged[name]]


def _usable_document(file: HomeFile) -> Json:
    settings = parse_settings(file)
    if settings.rejections or settings.warnings:
        raise CovelError(tr("That would bring back a settings.json that the game cannot use."))
    return settings.document


def _revealed(texts: Texts, home: Home, masks: Masks) -> Version:
    def content(text: str | None) -> bytes | None:
        return None if text is None else masks.reveal(text, home).encode(errors="surrogateescape")

    return Version({name: HomeFile(name, content(text)) for name, text in texts.items()})


def _ask_about_lost_secrets(edit: Edit) -> None:
    written = f"{edit.contents.get(LLM_TOML)!r}{edit.entries}{edit.settings_document}"
    present = "".join(edit.home.files[name].legible_text for name in (LLM_TOML, SETTINGS_JSON))
    if any(mask not in present for mask in MASK.findall(written)):
        edit.ask(
            tr("That version had a key or password written into it, which backups do not keep."),
            tr("Its place will read “hidden”, and you will have to enter it again."),
            tr("Go on"),
        )
