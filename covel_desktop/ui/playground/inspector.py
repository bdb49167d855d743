"""Every attempt of a run: its timing, and its request and response as they travelled."""

from functools import partial

from PySide6.QtGui import QGuiApplication

from covel_desktop.i18n import tr
from covel_desktop.playground import inspection
from covel_desktop.playground.runs import Message, Run
from covel_desktop.playground.traces import trace_text
from covel_desktop.recordings.capture import can_record, from_playground
from covel_desktop.ui.fixture_dialog import FixtureDialog
from covel_desktop.ui.theme import MEDIUM
from covel_desktop.ui.widgets.buttons import Button, Segments
from covel_desktop.ui.widgets.code import JSON_COLOURS, CodeView
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.inputs import Tick
from covel_desktop.ui.widgets.item_list import ItemList, ItemRow
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, column, row
from covel_desktop.ui.workspace import Workspace


class Inspector(Dialog):
    def __init__(self, workspace: Workspace, run: Run) -> None:
        super().__init__(workspace.front, tr("Inspect"), 900)
        self._workspace, self._run = workspace, run
        self._steps = inspection.steps(run)
        self._part = "summary"
        self._list = ItemList(tr("Attempts"))
        self._list.setFixedWidth(250)
        has_stream = any(step.one_try and step.one_try.steps for step in self._steps)
        parts = Segments(
            {"summary": tr("Summary"), "request": tr("Request"), "response": tr("Response")}
            | ({"trace": tr("Events")} if has_stream else {}),
            self._part,
        )
        self._tidy = Tick(tr("Indent the JSON"))
        self._tidy.setChecked(True)
        self._copy = Button(tr("Copy the body"), self._copy_body, icon="copy")
        self._record = Button(tr("Save as a fixture…"), self._save_fixture)
        self._text = CodeView(tr("Details"), JSON_COLOURS, wraps=True)
        details = column(row(parts, STRETCH, self._tidy, self._copy), (self._text, 1))
        hint = Paragraph(
            tr("Keys are never shown. The header that carried one is left out."), "hint"
        )
        self.compose_large(
            (row(self._list, (details, 1), gap=MEDIUM), 1),
            aside=((hint, 99),),
            buttons=[self._record, self.close_button()],
        )
        rows = [
            ItemRow(str(n), step.title, step.summary, step.has_failed)
            for n, step in enumerate(self._steps)
        ]
        self._list.display(rows, str(len(rows) - 1) if len(run.askings) == 1 else None)
        self._list.currentRowChanged.connect(self._redraw)
        self._tidy.toggled.connect(self._redraw)
        parts.picked.connect(self._show_part)
        self._redraw()

    @property
    def _message(self) -> Message | None:
        one = self._steps[self._list.currentRow()].one_try
        return {"request": one.request, "response": one.response}.get(self._part) if one else None

    def _show_part(self, part: str) -> None:
        self._part = part
        self._redraw()

    def _redraw(self) -> None:
        message = self._message
        for control in (self._tidy, self._copy):
            control.setEnabled(message is not None)
        self._record.setEnabled(can_record(self._steps[self._list.currentRow()].one_try))
        if self._part == "summary":
            text = inspection.summary_text(self._steps[self._list.currentRow()])
        elif self._part == "trace":
            one = self._steps[self._list.currentRow()].one_try
            text = trace_text(one.steps if one else [])
        elif message:
            text = inspection.message_text(message, is_indented=self._tidy.isChecked())
        else:
            text = (
                tr("Nothing was sent.")
                if self._part == "request"
                else tr("Nothing came back over the network.")
            )
        self._text.show_text(text, is_editable=False)

    def _save_fixture(self) -> None:
        step, home = self._steps[self._list.currentRow()], self._workspace.home
        if step.one_try:
            record = partial(from_playground, self._run, step.asking, step.one_try, home)
            FixtureDialog(self._workspace, record).open()

    def _copy_body(self) -> None:
        if message := self._message:
            QGuiApplication.clipboard().setText(message.body)
