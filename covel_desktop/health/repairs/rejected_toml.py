"""Mending an llm.toml that the game rejects. It is all or nothing: half a repair is not written."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic_core import ValidationError

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import PROTOCOLS
from covel_desktop.health.repairs.repair import intended_text, save_as_utf8
from covel_desktop.home.capabilities import EFFORTS
from covel_desktop.home.editing import add_default_story
from covel_desktop.home.files import LLM_TOML, HomeFile
from covel_desktop.home.history.merging import split_lines
from covel_desktop.home.llm_toml import meant_field, parse_llm_toml
from covel_desktop.home.presets import find_preset
from covel_desktop.home.snapshot import Home
from covel_desktop.home.toml_editing import TomlEditor
from covel_desktop.home.toml_schema import FIELD_NAMES, validate_purpose
from covel_desktop.home.toml_statements import Path
from covel_desktop.home.toml_text import TomlError, parse_toml
from covel_desktop.home.variables import substitute
from covel_desktop.i18n import listing, sentences, tr

_MOST_LINES_MENDED = 50
_ASCII_SIGNS = str.maketrans("“”‘’＝，［］【】｛｝＃\u3000\u00a0", "\"\"''=,[][]{}#  ")
_STRING_COMMENT_OR_CODE = re.compile(r"""("[^"”\n]*"|#.*)|([“"][^"“”\n]*[”"“])|(.)""")
_BARE_NAME = re.compile(r"""^(\s*\[\s*covel\s*\.\s*)([^"'.\]\s][^"'.\]]*?)(?=\s*[.\]])""")
_BARE_VALUE = re.compile(
    r"^(\s*(?:provider|model|baseUrl|protocol|fallback|tag)\s*=\s*)([\w./:~@-]+)(?=\s|$)"
)
_LISTS = ("input", "output", "features")
_COUNTS = ("contextWindow", "maxOutputTokens")


def mend_rejected(home: Home) -> tuple[bytes, str] | None:
    """The new content, and what was done to it."""
    file = home.files[LLM_TOML]
    text = intended_text(file) if file.unusable or not file.text.isascii() else file.text
    if text is None:
        return None
    is_recoded = text != file.text.removeprefix("\ufeff")
    remedies = [save_as_utf8()] if is_recoded else []
    text, more = mend_text(text if is_recoded else file.text, home)
    if parse_llm_toml(HomeFile(LLM_TOML, text.encode()), home.variables).rejections:
        return None
    return text.encode(), sentences(*remedies, *more)


def mend_text(text: str, home: Home) -> tuple[str, list[str]]:
    """As far as it is certain, with what was done. Other faults may be left."""
    text, lines = _with_syntax_mended(text, home)
    signs = tr("Correct the quotes and signs on line {lines}.", lines=listing(lines))
    try:
        editor = TomlEditor(text.encode(errors="replace"))
        in_tables = list(dict.fromkeys(_mend_tables(editor, text, home)))
        text = editor.content().decode()
    except CovelError:
        in_tables = []
    return text, [signs] * bool(lines) + in_tables


def _with_syntax_mended(text: str, home: Home) -> tuple[str, list[str]]:
    lines, mended = split_lines(text), list[str]()
    while len(mended) < _MOST_LINES_MENDED:
        try:
            parse_toml(substitute("".join(lines), home.variables).text)
            break
        except TomlError as error:
            index = (error.line or 0) - 1
        if not 0 <= index < len(lines) or _mended_line(lines[index]) == lines[index]:
            break
        lines[index] = _mended_line(lines[index])
        mended.append(str(index + 1))
    return "".join(lines), mended


def _mended_line(line: str) -> str:
    if line.lstrip().startswith("```"):
        return "# " + line

    def plain(piece: re.Match[str]) -> str:
        if piece[2]:
            return f'"{piece[2][1:-1]}"'
        return piece[1] or piece[3].translate(_ASCII_SIGNS)

    def quote_name(header: re.Match[str]) -> str:
        return (
            header[0] if re.fullmatch("[A-Za-z0-9_-]+", header[2]) else f'{header[1]}"{header[2]}"'
        )

    line = _BARE_NAME.sub(quote_name, _STRING_COMMENT_OR_CODE.sub(plain, line))
    return _BARE_VALUE.sub(r'\1"\2"', line)


def _mend_tables(editor: TomlEditor, text: str, home: Home) -> Iterator[str]:
    document = parse_toml(substitute(text, home.variables).text)
    tables = document.get("covel")
    if not document or document == {"covel": {}}:
        add_default_story(editor, home)
        yield tr("Add the game's default “story”.")
    for name, table in tables.items() if isinstance(tables, dict) else ():
        try:
            validate_purpose(table)
        except ValidationError as error:
            faulty = {finding["loc"][0] for finding in error.errors() if finding["loc"]}
            for field in table if isinstance(table, dict) else ():
                if field in faulty or field not in FIELD_NAMES:
                    yield from _mend_field(editor, ("covel", name, field), table, text)


def _mend_field(editor: TomlEditor, path: Path, table: dict[str, Any], text: str) -> Iterator[str]:
    field, value = path[-1], table[path[-1]]
    meant = meant_field(field, table)
    is_level = isinstance(value, str) and value in EFFORTS
    if meant and meant not in table and (field != "reasoning_effort" or is_level):
        editor.rename(path, meant)
        yield tr("Change “{written}” to “{meant}”.", written=field, meant=meant)
    elif field in ("thinking", "reasoning_effort") or _is_needless_blank(field, table):
        editor.comment_out(path)
        yield tr("Turn “{field}” into a comment.", field=field)
    elif isinstance(value, str) and value in text and (right := _meant_value(field, value.strip())):
        editor.set(path, right)
        yield tr("Correct the value of “{field}”.", field=field)


def _is_needless_blank(field: str, table: dict[str, Any]) -> bool:
    is_built_in = find_preset(str(table.get("provider"))) is not None
    has_default = field == "reasoningEffort" or (field in ("baseUrl", "protocol") and is_built_in)
    return has_default and table[field] == ""


def _meant_value(field: str, value: str) -> Any:
    if field in _LISTS:
        return [value]
    if field in _COUNTS:
        return int(value) if re.fullmatch("[0-9]{1,15}", value) else None
    known = {"protocol": list(PROTOCOLS), "reasoningEffort": list(EFFORTS)}.get(field, [])
    written = value.lower().replace("_", "-")
    return next((one for one in known if written in (one, re.sub(r"-v\d$", "", one))), None)
