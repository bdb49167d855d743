"""The draft as code to paste: a plugin's call, its purpose in llm.toml, curl and Python."""

import asyncio
from functools import partial

from PySide6.QtGui import QGuiApplication

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.i18n import sentences, shorten, tr, tr_count
from covel_desktop.playground.checks import Finding, Level, review
from covel_desktop.playground.code.export import Export, Form, answered_version, plan_export
from covel_desktop.playground.runs import Run
from covel_desktop.playground.targets import Target
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.widgets.buttons import Button, Segments
from covel_desktop.ui.widgets.code import CodeView
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.fields import Field, side_by_side
from covel_desktop.ui.widgets.inputs import LineInput, Picker, Tick
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, row
from covel_desktop.ui.widgets.notices import Banner

_COLOURS = (
    r"""(?P<muted>^\s*(?://|#).*)|(?P<success>"(?:[^"\\]|\\.)*+"|'[^']*+')"""
    r"|(?P<accent_text>\b(?:const|await|switch|case|break|import|with|as)\b|^\[.*\])"
)


class CodeDialog(Dialog):
    def __init__(
        self, session: Session, request: EvaluationRequest, last_run: Run | None, target: str = ""
    ) -> None:
        super().__init__(session.workspace.front, tr("Get the code"), 820)
        self._session = session
        self._request = request
        self._targets = {k: one for k, one in session.known_targets.items() if not one.judging}
        self._last_run = last_run
        self._form = Form.PLUGIN
        self._code = ""
        self._writing = Latest(session.workspace)
        self._target = Picker(tr("Model"))
        self._target.offer(
            [(one.label, key) for key, one in self._targets.items()],
            target if target in self._targets else session.targets[0].key,
        )
        self._purpose = LineInput(tr("Purpose that the plugin asks"))
        forms = Segments({form: form.label for form in Form}, self._form)
        self._pin = Tick("")
        self._risks = Banner("warning", beside=Button(tr("Show me"), self._show_risk))
        self._advice = Paragraph(role="hint")
        self._text = CodeView(tr("Code"), _COLOURS)
        self._outcome = Paragraph(role="good")
        self._apply = Button(tr("Put it in my llm.toml"), self._write_toml)
        self._copy = Button(tr("Copy"), self._copy_code, "primary", "copy")
        stand_in = tr("The game cannot use a judge, so this code is for an evaluation model.")
        self.compose_large(
            side_by_side(
                *(Field(one.accessibleName(), one) for one in (self._target, self._purpose))
            ),
            Banner("info", stand_in if any(one.judging for one in session.targets) else ""),
            self._risks,
            row(forms, STRETCH, self._pin),
            (self._text, 1),
            self._advice,
            aside=((self._outcome, 99),),
            buttons=[Button(tr("Close"), self.accept), self._apply, self._copy],
        )
        self._game_risks: list[Finding] = []
        self._target.activated.connect(self._follow_target)
        self._purpose.textEdited.connect(self._redraw)
        self._pin.toggled.connect(self._redraw)
        forms.picked.connect(self._set_form)
        self.finished.connect(self._writing.stop)
        self._follow_target()
        self._text.setFocus()

    @property
    def _picked(self) -> Target:
        return self._targets[self._target.value()]

    def _export(self) -> Export:
        home, target = self._session.workspace.home, self._picked
        pinned = self._version if self._pin.isChecked() else ""
        return plan_export(
            home, self._request, target, self._purpose.text(), pinned, self._session.draft.outer
        )

    def _follow_target(self) -> None:
        home, target = self._session.workspace.home, self._picked
        self._version = answered_version(home, target, self._last_run)
        self._purpose.setText(plan_export(home, self._request, target, "", "", {}).purpose)
        self._pin.setText(
            tr("Pin {version}, which answered", version=self._version[:60]).replace("&", "&&")
        )
        self._pin.setAccessibleName(tr("Pin the version that answered"))
        self._pin.setChecked(False)
        self._redraw()

    def _set_form(self, form: str) -> None:
        self._form = Form(form)
        self._redraw()

    def _redraw(self) -> None:
        export, is_toml = self._export(), self._form is Form.TOML
        self._pin.setVisible(is_toml and bool(self._version))
        self._apply.setVisible(is_toml and not export.is_example)
        self._outcome.display("")
        self._copy.setEnabled(False)
        self._writing.start(partial(self._write, export, self._form))

    async def _write(self, export: Export, form: Form) -> None:
        try:
            self._code, advice = await asyncio.to_thread(export.code, form), export.advice(form)
        except CovelError as error:
            self._code, advice = "", error.message
        self._copy.setEnabled(bool(self._code))
        self._advice.display(advice)
        self._text.show_text(self._code, is_editable=False)
        found = await asyncio.to_thread(review, self._session.draft, export.home, [self._picked])
        self._game_risks = [one for one in found.findings if one.level is Level.GAME]
        risks = tr_count(
            "{count} thing may fail or differ in the game.",
            "{count} things may fail or differ in the game.",
            len(self._game_risks),
        )
        first = [shorten(one.named(found.draft).text, 160) for one in self._game_risks[:1]]
        self._risks.display(sentences(risks * (len(self._game_risks) > 1), *first))

    def _copy_code(self) -> None:
        QGuiApplication.clipboard().setText(self._code)
        self._outcome.display(tr("Copied"))

    def _write_toml(self) -> None:
        operation = self._export().operation()
        self._session.workspace.change(
            operation, done=self._after_writing, failed=self._show_failure
        )

    def _after_writing(self) -> None:
        self._outcome.display(tr("llm.toml now has it."))

    def _show_failure(self, error: CovelError) -> None:
        self._advice.display(error.message)

    def _show_risk(self) -> None:
        self.accept()
        # The bench opens this dialog too.
        self._session.workspace.playground_requested.emit("")
        if self._picked not in self._session.targets:
            self._session.set_targets([self._picked.key])
        self._session.focus_requested.emit(self._game_risks[0].spot)
