"""Editing llm.toml as text, with its keys masked and its untouched lines left byte for byte."""

from difflib import SequenceMatcher

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import Edit, Operation, add_default_story
from covel_desktop.home.files import LLM_TOML, legible_line
from covel_desktop.home.history.masks import Masks
from covel_desktop.home.history.merging import Conflict, merge_lines, split_lines
from covel_desktop.home.snapshot import Home
from covel_desktop.home.toml_editing import TomlEditor
from covel_desktop.i18n import tr


class TomlDraft:
    def __init__(self, home: Home, masks: Masks) -> None:
        self._masks = masks
        self._file = home.files[LLM_TOML]
        original = self._file.legible_text
        if self._file.content is None:
            editor = TomlEditor(b"")
            add_default_story(editor, home)
            original = editor.content().decode()
        self._bom = "\ufeff" * original.startswith("\ufeff")
        self._lines = split_lines(original.removeprefix("\ufeff"))
        masked = masks.hide("".join(self._lines), home.keys.secrets)
        # A line that is edited is saved as UTF-8.
        self.text = "".join(map(legible_line, split_lines(masked))).replace("\r\n", "\n")

    def save(self, typed: str) -> Operation:
        def apply(edit: Edit) -> None:
            wanted, current = self._as_file(typed, edit.home), edit.home.files[LLM_TOML]
            if current != self._file:
                wanted = self._merged(wanted, current.legible_text)
            edit.contents[LLM_TOML] = wanted.encode(errors="surrogateescape")

        return Operation(tr("Edited llm.toml"), apply)

    def _as_file(self, typed: str, home: Home) -> str:
        newline = "\r\n" if any(line.endswith("\r\n") for line in self._lines) else "\n"
        new = split_lines(typed.encode(errors="replace").decode())
        lines = []
        for kind, a, b, c, d in SequenceMatcher(None, split_lines(self.text), new).get_opcodes():
            if kind == "equal":
                lines += self._lines[a:b]
            else:
                lines.append(self._masks.reveal("".join(new[c:d]), home).replace("\n", newline))
        return self._bom + "".join(lines)

    def _merged(self, wanted: str, current: str) -> str:
        try:
            if self._file.content is None:
                raise Conflict
            return merge_lines(self._file.legible_text, wanted, current)
        except Conflict:
            raise CovelError(
                tr("Another program changed the same lines meanwhile."),
                tr("Copy what you need, then load the saved file."),
            ) from None
