"""What differs between two versions of a home, as lines to show. No key is among them."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from enum import StrEnum
from typing import NamedTuple

from covel_desktop.home.files import LLM_TOML, SETTINGS_JSON, legible_line
from covel_desktop.home.history.backups import Backup, Texts
from covel_desktop.home.history.masks import Masks
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr

_CONTEXT_LINES = 3


class Sign(StrEnum):
    HEADING = ""
    SAME = "  "
    ADDED = "+ "
    REMOVED = "- "


class DiffLine(NamedTuple):
    sign: Sign
    text: str


def describe_backup(backup: Backup, home: Home, masks: Masks) -> list[DiffLine]:
    """What the change did; for a bare copy, what has changed since."""
    after = backup.changed
    if not backup.description:
        after = {
            n: masks.hide(home.files[n].legible_text, home.keys.secrets) for n in backup.before
        }
    lines = [_with_model_name(line, home) for line in _differences(backup.before, after)]
    if backup.keys:
        lines.append(DiffLine(Sign.HEADING, tr("Keys (never copied or shown)")))
        lines += [DiffLine(Sign.SAME, variable) for variable in backup.keys]
    return lines


def describe_change(before: Home, after: Home, masks: Masks) -> list[DiffLine]:
    """One that has not been made yet."""
    old, new = (
        {
            n: masks.hide(one.files[n].legible_text, one.keys.secrets)
            for n in (LLM_TOML, SETTINGS_JSON)
        }
        for one in (before, after)
    )
    return [_with_model_name(line, after) for line in _differences(dict(old), dict(new))]


def _with_model_name(line: DiffLine, home: Home) -> DiffLine:
    found = re.search(r'"(modelRef|presetId)": "([^"]+)"', line.text)
    if found is None or (ref := found[2]) not in home.models:
        return line
    name = home.hide_keys(home.models[ref].label)
    text = line.text.replace(ref, name) if found[1] == "modelRef" else f"{line.text}  ({name})"
    return DiffLine(line.sign, text)


def _differences(before: Texts, after: Texts) -> Iterator[DiffLine]:
    for name in sorted(before.keys() & after.keys()):
        old, new = (_lines(name, texts[name] or "") for texts in (before, after))
        groups = SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT_LINES)
        for index, group in enumerate(groups):
            yield DiffLine(Sign.SAME, "…") if index else DiffLine(Sign.HEADING, name)
            for kind, a, b, c, d in group:
                if kind == "equal":
                    yield from (DiffLine(Sign.SAME, line) for line in old[a:b])
                else:
                    yield from (DiffLine(Sign.REMOVED, line) for line in old[a:b])
                    yield from (DiffLine(Sign.ADDED, line) for line in new[c:d])


def _lines(name: str, text: str) -> list[str]:
    if name == SETTINGS_JSON:
        # Only the entries, in one layout: the envelope changes with every save.
        try:
            text = json.dumps(json.loads(text)["entries"], ensure_ascii=False, indent=2)
        except (ValueError, LookupError, TypeError, RecursionError):
            text = text.removeprefix("\ufeff")
    return [legible_line(line) for line in text.splitlines()]
