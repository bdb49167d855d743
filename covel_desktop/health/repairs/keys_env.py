"""Repairs to keys.env."""

import re

from covel_desktop.contract.problems import Flaw, Problem
from covel_desktop.health.repairs.repair import Repair, intended_text, save_as_utf8
from covel_desktop.home.files import KEYS_ENV
from covel_desktop.home.history.merging import split_lines
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr

_MEANT = re.compile(
    r"""\ufeff?\s*(?:(?:export|set)\s+|\$env:)?(?P<name>\w+_API_KEY)\s*[=＝:：]\s*"""
    r"""["'“‘]?(?P<key>[!#-&(-~]+)["'”’]?"""
    r"""(?:[ \t\u3000]+(?P<comment>#[^\r\n]*))?[ \t\u3000]*(?P<end>\r?\n)?""",
    re.IGNORECASE | re.ASCII,
)


def find_repair(home: Home, problem: Problem) -> Repair | None:
    file = home.files[KEYS_ENV]
    if problem.flaw is Flaw.REJECTED:
        text, remedy = intended_text(file), save_as_utf8()
    else:
        text, remedy = (
            _with_line_mended(home, problem.line or 1),
            tr("Write the line as NAME_API_KEY=value."),
        )
    if text is None:
        return None
    content = text.encode(errors="surrogateescape")
    return Repair(remedy, file, lambda edit: edit.contents.update({KEYS_ENV: content}))


def _with_line_mended(home: Home, number: int) -> str | None:
    lines = split_lines(home.files[KEYS_ENV].legible_text)
    meant = _MEANT.fullmatch(lines[number - 1])
    if meant is None:
        return None
    name, end = meant["name"].upper(), meant["end"] or ""
    rivals = {
        one["key"] for one in map(_MEANT.fullmatch, lines) if one and one["name"].upper() == name
    }
    # With two keys for one provider, or what only a shell could work out, we would be guessing.
    if len(rivals) > 1 or name in home.keys.records.keyring or re.search("[$`;%]", meant["key"]):
        return None
    comment = meant["comment"] + (end or "\n") if meant["comment"] else ""
    lines[number - 1] = f"{comment}{name}={meant['key']}{end}"
    return "".join(lines)
