"""Parsing TOML as the game does."""

import re
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.punctuation import full_width_advice, old_line_ends
from covel_desktop.home.toml_statements import statements
from covel_desktop.i18n import tr


class TomlError(CovelError):
    """The parser's own message is left out: it can quote a substituted key."""

    def __init__(self, advice: str, line: int | None) -> None:
        super().__init__(tr("This is not valid TOML."), advice)
        self.line = line


def parse_toml(text: str) -> dict[str, Any]:
    # tomlkit refuses a BOM and miscounts CRLF lines; the game's parser accepts both.
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    try:
        return tomlkit.parse(text).unwrap()
    except (TOMLKitError, ValueError, RecursionError) as error:
        if "already exists" in str(error) or "Redefinition" in str(error):
            raise TomlError(tr("A name is defined twice."), _first_repeat(text)) from None
        lines = text.split("\n")
        line = min(error.line, len(lines)) if hasattr(error, "line") else None
        raise TomlError(_advice(lines[line - 1] if line else ""), line) from None


def _advice(line: str) -> str:
    if "\r" in line:
        return old_line_ends()
    if line.lstrip().startswith("```"):
        return tr("Remove the ``` lines, which belong to the chat or page that it came from.")
    if "\u00a0" in line:
        return tr("It holds a no-break space, as text from a web page does. Type the space again.")
    if re.match(r"""\s*\[[^"'\]]*[^\x00-\x7f]""", line):
        return tr('Put a name that has Chinese in double quotes: [covel."name"].')
    return full_width_advice(line.partition("#")[0]) or tr("Check its quotes and brackets.")


def _first_repeat(text: str) -> int | None:
    seen = set()
    for statement in statements(text):
        if statement.path in seen:
            return statement.line
        seen.add(statement.path)
    return None
