"""llm.toml: the base purposes. One fault anywhere makes the game discard them all."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from pydantic_core import ValidationError

from covel_desktop.contract.javascript import javascript_order
from covel_desktop.contract.problems import Flaw, Problem
from covel_desktop.contract.punctuation import full_width_advice
from covel_desktop.contract.validation import dotted, findings
from covel_desktop.home.files import HomeFile
from covel_desktop.home.toml_schema import FIELD_NAMES, TomlPurpose, validate_purpose
from covel_desktop.home.toml_statements import LineFinder
from covel_desktop.home.toml_text import TomlError, parse_toml
from covel_desktop.home.variables import Substitution, substitute
from covel_desktop.i18n import sentences, tr

# tomlkit is slow, and most changes to a home leave this file alone.
_parse_unchanged = lru_cache(maxsize=2)(parse_toml)
# The other names are one letter away from ordinary words, such as "tags" and "sources".
_UNMISTAKABLE = (
    "provider",
    "model",
    "baseUrl",
    "protocol",
    "fallback",
    "reasoningEffort",
    "contextWindow",
    "maxOutputTokens",
)


@dataclass(frozen=True)
class LlmToml:
    purposes: dict[str, TomlPurpose]
    """What the game loads: the file's purposes, or its default if the file is missing or bad."""
    is_default: bool
    substitution: Substitution
    lines: LineFinder
    rejections: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


def parse_llm_toml(file: HomeFile, variables: Mapping[str, str]) -> LlmToml:
    substitution = substitute(file.text, variables)
    lines = LineFinder(substitution.text)

    def use_default(*faults: tuple[str, int | None, str | None]) -> LlmToml:
        effect = tr("Until this is mended, Covel ignores every purpose in the file.")
        rejections = [
            file.error(sentences(text, effect), line, purpose=name, flaw=Flaw.REJECTED)
            for text, line, name in faults
        ]
        return LlmToml({"story": default_story(variables)}, True, substitution, lines, rejections)

    if file.content is None or file.unusable:
        return use_default((file.unusable, None, None)) if file.unusable else use_default()
    if substitution.undefined:
        return use_default(*((_undefined(n), line, None) for n, line in substitution.undefined))
    try:
        tables = _parse_unchanged(substitution.text).get("covel")
    except TomlError as error:
        return use_default((_syntax_fault(file, error), error.line, None))
    if not isinstance(tables, dict) or not tables:
        return use_default(
            (tr("It needs at least one purpose, such as [covel.story]."), None, None)
        )

    purposes: dict[str, TomlPurpose] = {}
    faults: list[tuple[str, int | None, str | None]] = []
    # Order matters: the first purpose of a tag stands in for others.
    for name in sorted(tables, key=javascript_order):
        try:
            purposes[name] = replace(validate_purpose(tables[name]), written=tables[name])
        except ValidationError as error:
            for place, finding in findings(error):
                shown = substitution.as_written(name)
                text = tr("{place}: {text}", place=dotted(("covel", shown, *place)), text=finding)
                line = lines.line_of("covel", name, *place)
                if slip := _misspelling(tables[name], place[:1] or ("provider", "baseUrl")):
                    text, line = _ignored(*slip), lines.line_of("covel", name, slip[0])
                faults.append((text, line, shown))
    if faults:
        return use_default(*faults)
    warnings = list(_warnings(file, tables, lines))
    return LlmToml(purposes, False, substitution, lines, warnings=warnings)


def _syntax_fault(file: HomeFile, error: TomlError) -> str:
    """In a GBK file the parser sees only U+FFFD where its author sees a full-width sign."""
    lines = (file.content or b"").split(b"\n")
    line = lines[error.line - 1] if error.line and error.line <= len(lines) else b""
    code = line.partition(b"#")[0]
    if "\ufffd" in code.decode(errors="replace") and (
        advice := full_width_advice(code.decode("gb18030", "replace"))
    ):
        return TomlError(advice, error.line).message
    return error.message


def _misspelling(table: object, wanted: Container[object]) -> tuple[str, str] | None:
    """What was written for a field that is missing, and that field."""
    if isinstance(table, dict):
        for written in table:
            meant = meant_field(written, table)
            if meant and meant in wanted and meant not in table:
                return written, meant
    return None


def _ignored(written: str, meant: str) -> str:
    return tr("Covel ignores “{written}”. Write “{meant}”.", written=written, meant=meant)


def _undefined(name: str) -> str:
    return tr(
        "The variable {name} is not set here. Unless Covel's own environment sets it, "
        "write the value itself.",
        name=name,
    )


def default_story(variables: Mapping[str, str]) -> TomlPurpose:
    """What the game narrates with while it has no llm.toml."""
    base_url = variables.get("DEFAULT_BASE_URL", "")
    return TomlPurpose(
        provider="default" if base_url else "deepseek",
        model=variables.get("DEFAULT_MODEL") or "deepseek-v4-flash",
        base_url=base_url,
    )


def _warnings(file: HomeFile, tables: dict[str, Any], lines: LineFinder) -> Iterator[Problem]:
    """What the game accepts, but does not read as its author meant."""
    for name, table in tables.items():
        if "\ufffd" in f"{name}{table}":
            text = tr("Covel reads its Chinese as garbled text. Save the file again as UTF-8.")
            yield file.warning(text, lines.line_of("covel", name), purpose=name, flaw=Flaw.GARBLED)
        for written in sorted(table.keys() - FIELD_NAMES):
            if _loosely(written) == "apikey":
                flaw = Flaw.STRAY_KEY
                text = tr("Covel ignores a key written here. Save it with its provider instead.")
            elif meant := meant_field(written, table):
                flaw = Flaw.MISSPELT_FIELD
                text = _ignored(written, meant)
            else:
                continue
            line = lines.line_of("covel", name, written)
            yield file.warning(text, line, purpose=name, flaw=flaw, field=written)


def meant_field(written: str, table: Mapping[str, Any]) -> str | None:
    """A typing slip counts only where the table lacks the field: “mode” may be meant as it is."""
    loose = _loosely(written)
    alike = [name for name in FIELD_NAMES if _loosely(name) == loose]
    if not alike and isinstance(table.get(written), str | int):
        missing = (name for name in _UNMISTAKABLE if name not in table)
        alike = [name for name in missing if _is_one_slip_apart(loose, _loosely(name))]
    return next(iter(alike), None)


def _is_one_slip_apart(a: str, b: str) -> bool:
    """One letter is extra, missing or wrong, or two neighbours have changed places."""
    while a and a[:1] == b[:1]:
        a, b = a[1:], b[1:]
    return b in (a[1:], a[1::-1] + a[2:]) or b[1:] in (a, a[1:])


def _loosely(name: str) -> str:
    return re.sub("[_-]", "", name).lower()
