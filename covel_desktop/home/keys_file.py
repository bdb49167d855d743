"""keys.env. It is not dotenv syntax: no `export`, escapes or trailing comments."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.problems import Flaw, Problem
from covel_desktop.contract.punctuation import old_line_ends
from covel_desktop.home.files import HomeFile
from covel_desktop.i18n import tr

MAX_KEY_LENGTH = 4096

_KEY_NAME = re.compile(r"[A-Za-z0-9_]+_API_KEY")
_BLANK = " \t\r\n\v\f\u00a0\u3000\ufeff"


@dataclass(frozen=True)
class KeysFile:
    keys: dict[str, str] = field(repr=False)
    """By variable name."""
    problems: list[Problem]


def _split(line: str) -> tuple[str, str]:
    name, equals, value = line.strip(_BLANK).partition("=")
    if not equals or name.startswith("#"):
        return "", ""
    return name.strip(_BLANK), _unquote(value.strip(_BLANK))


def _unquote(value: str) -> str:
    quoted = len(value) >= 2 and value[0] == value[-1] and value[0] in "\"'"
    return value[1:-1].strip(_BLANK) if quoted else value


def parse_keys(file: HomeFile) -> KeysFile:
    problems = [file.error(file.unusable, flaw=Flaw.REJECTED)] if file.unusable else []
    keys: dict[str, str] = {}
    for number, line in enumerate(file.text.split("\n"), start=1):
        name, value = _split(line)
        if "\r" in line.strip(_BLANK):
            problems.append(file.warning(old_line_ends(), number))
        if _KEY_NAME.fullmatch(name) and name.isupper():
            keys[name] = value
            if complaint := _complaint(name, value):
                problems.append(file.warning(complaint, number, flaw=Flaw.KEY_LINE))
        elif "_API_KEY" in (name or line.partition("#")[0]).upper():
            text = tr("Covel does not read this line as a key. Write it as NAME_API_KEY=value.")
            problems.append(file.warning(text, number, flaw=Flaw.KEY_LINE))
    return KeysFile({name: value for name, value in keys.items() if value}, problems)


def _complaint(name: str, value: str) -> str | None:
    if re.search(r"\s#", value):
        return tr("The comment after {name} becomes part of the key. Move it up a line.", name=name)
    if value and not _is_clean(value):
        return tr("{name} holds a space, or a Chinese or invisible character.", name=name)
    return None


def _is_clean(key: str) -> bool:
    return re.fullmatch("[!-~]+", key) is not None


def clean_key(pasted: str) -> str:
    """The key as it will be saved and sent."""
    key = _unquote(pasted.strip())
    if "\n" in key or "\r" in key:
        cause = tr("This key has more than one line.")
    elif len(key) > MAX_KEY_LENGTH:
        cause = tr("This key is longer than {limit} characters.", limit=MAX_KEY_LENGTH)
    elif key and (not _is_clean(key) or key != _unquote(key)):
        cause = tr("This key holds a space, extra quotes, or a Chinese or invisible character.")
    else:
        return key
    raise CovelError(cause, tr("Copy it again from the provider's site."), place=("key",))


def edit_keys(content: bytes, changes: Mapping[str, str | None]) -> bytes:
    """Set or remove keys by variable name. Every other byte stays."""
    text = content.decode(errors="surrogateescape")
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    newline = "\r\n" if "\r\n" in text else "\n"
    lines: list[str] = re.findall(r"[^\n]*\n|[^\n]+", text.removeprefix(bom))
    for name, key in changes.items():
        places = [index for index, line in enumerate(lines) if _split(line)[0] == name]
        if key is None:
            lines = [line for index, line in enumerate(lines) if index not in places]
        elif places:
            # The last duplicate is the one in force.
            old = lines[places[-1]]
            lines[places[-1]] = f"{name}={key}" + old[len(old.rstrip("\r\n")) :]
        else:
            if lines and not lines[-1].endswith("\n"):
                lines[-1] += newline
            lines.append(f"{name}={key}{newline}")
    return (bom + "".join(lines)).encode(errors="surrogateescape")
