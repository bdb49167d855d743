"""The preview of a fixture: what will be written, the words to mask, and whether it replays."""

import asyncio
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QTextCursor

from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import sentences, shorten, tr
from covel_desktop.playground.readings import simulated_text
from covel_desktop.recordings.recording import Recording
from covel_desktop.recordings.saving import Preview, preview, save
from covel_desktop.recordings.suggestions import unescaped
from covel_desktop.recordings.writing import SUFFIX
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.theme import MEDIUM, TIGHT
from covel_desktop.ui.widgets.buttons import Button, Segments
from covel_desktop.ui.widgets.code import STRING_COLOURS, CodeView
from covel_desktop.ui.widgets.dialogs import Dialog, choose_path
from covel_desktop.ui.widgets.inputs import TextInput
from covel_desktop.ui.widgets.labels import Label, Paragraph, plain_tooltip
from covel_desktop.ui.widgets.layout import STRETCH, Scroller, clear, column, row
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.workspace import Workspace

_TYPING_PAUSE_SECONDS = 0.2
# The view would leave out the middle of a long line, and all of this has to be readable.
_SHORT_LINE = re.compile(r".{0,2000}\n|.{1000,1999}[, ]|.{2000}")
_MOST_SUGGESTED, _LONGEST_SUGGESTION = 8, 26


class FixtureDialog(Dialog):
    def __init__(self, workspace: Workspace, record: Callable[[], Recording]) -> None:
        """`record` blocks, and is called on a thread."""
        super().__init__(workspace.front, tr("Save as a fixture"), 900)
        self._workspace, self._record = workspace, record
        self._recording: Recording | None = None
        self._shown: Preview | None = None
        self._part = "file"
        self._checking = Latest(workspace, self._show_failure)
        self._saving = Latest(workspace, self._show_failure)
        parts = Segments({"file": tr("File"), "output": tr("The model's output")}, self._part)
        self._text = CodeView(tr("Preview"), STRING_COLOURS, wraps=True)
        mask = Button(tr("Mask the selection"), self._mask_selection)
        mask.setEnabled(False)
        self._words = TextInput(tr("Words to mask"), tr("One on each line"), lines=(6, 6))
        self._suggestions = column(gap=TIGHT)
        self._notes = Paragraph(role="caution")
        side = Scroller(
            Label(tr("Words to mask"), "strong"),
            self._words,
            Paragraph(tr("Keys are always masked. Read the rest before you share it."), "hint"),
            self._notes,
            self._suggestions,
        )
        side.setFixedWidth(250)
        self._refusal = Banner("error")
        self._verdict = Paragraph(role="hint")
        self._save = Button(tr("Save…"), self._choose_file, "primary")
        self.compose_large(
            (row((column(row(parts, STRETCH, mask), (self._text, 1)), 1), side, gap=MEDIUM), 1),
            self._refusal,
            aside=((self._verdict, 99),),
            buttons=[self.cancel_button(), self._save],
        )
        parts.picked.connect(self._show_part)
        self._text.copyAvailable.connect(mask.setEnabled)
        self._words.textChanged.connect(partial(self._check_after, _TYPING_PAUSE_SECONDS))
        self.finished.connect(self._checking.stop)
        self.finished.connect(self._saving.stop)
        self._words.setFocus()
        self._check_after(0)

    def _check_after(self, seconds: float) -> None:
        # Until the preview has caught up, saving would miss the newest word.
        self._save.setEnabled(False)
        self._verdict.display(tr("Replaying…"))
        self._checking.start(partial(self._check, seconds))

    async def _check(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        self._recording = self._recording or await asyncio.to_thread(self._record)
        words, home = self._words.text().split("\n"), self._workspace.home
        self._shown = shown = await asyncio.to_thread(preview, self._recording, words, home)
        verdict = sentences(
            tr("It replays as recorded: {outcome}.", outcome=shown.recording.expected.label),
            simulated_text() * shown.recording.is_simulated,
        )
        self._verdict.display("" if shown.refusal else verdict)
        self._refusal.display(shown.refusal)
        self._notes.display("\n".join(shown.notes))
        self._save.setEnabled(not shown.refusal)
        self._suggest(shown.suggestions)
        self._show_part(self._part)

    def _show_failure(self, error: CovelError) -> None:
        self._verdict.display("")
        self._refusal.display(error.message)

    def _suggest(self, found: list[str]) -> None:
        clear(self._suggestions)
        if found:
            every = Button(tr("Mask all"), partial(self._add, *found), "link")
            self._suggestions.addLayout(row(Label(tr("May be personal"), "strong"), STRETCH, every))
        for word in found[:_MOST_SUGGESTED]:
            button = Button(
                shorten(word, _LONGEST_SUGGESTION), partial(self._add, word), "link", "add"
            )
            button.setToolTip(plain_tooltip(word))
            self._suggestions.addWidget(button)

    def _show_part(self, part: str) -> None:
        if shown := self._shown:
            bar = self._text.verticalScrollBar()
            place = bar.value() if part == self._part else 0
            text = shown.text if part == "file" else shown.recording.expected.output
            lines = (line.removesuffix("\n") for line in _SHORT_LINE.findall(text + "\n"))
            self._text.show_text("\n".join(lines), is_editable=False)
            bar.setValue(place)
        self._part = part

    def _mask_selection(self) -> None:
        selected = self._text.textCursor().selectedText().replace("\u2029", "\n")
        self._add(unescaped(selected) if self._part == "file" else selected)

    def _add(self, *words: str) -> None:
        self._words.moveCursor(QTextCursor.MoveOperation.End)
        fresh_line = "\n" * bool(self._words.textCursor().block().text())
        self._words.insertPlainText(fresh_line + "\n".join(words))

    def _choose_file(self) -> None:
        if shown := self._shown:
            choose_path(
                self,
                tr("Save as a fixture"),
                lambda path: self._saving.start(partial(self._write, shown, path)),
                pattern=f"NDJSON (*{SUFFIX})",
                save_as=shown.file_name,
            )

    async def _write(self, shown: Preview, path: Path) -> None:
        # The file dialog has asked before it gave the name of an existing file.
        await asyncio.to_thread(save, shown, path, self._workspace.home, may_replace=True)
        self._workspace.announce(tr("Saved {file}", file=path.name))
        self.accept()
