"""llm.toml as text, checked as it is typed. What the game would reject cannot be saved."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.problems import Flaw
from covel_desktop.health.repairs.rejected_toml import mend_text
from covel_desktop.home.editing import NeedsConsent
from covel_desktop.home.files import LLM_TOML
from covel_desktop.home.guards import WouldBreak
from covel_desktop.home.operations.toml_text import TomlDraft
from covel_desktop.i18n import tr
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.code import CodeView
from covel_desktop.ui.widgets.dialogs import Dialog, confirm
from covel_desktop.ui.widgets.labels import Line, Paragraph
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.workspace import Workspace

_CHECK_AFTER_MILLISECONDS = 400
_TOML = (
    r"""(?P<success>"(?:[^"\\]|\\.)*+"|'[^']*+')|(?P<muted>#.*)|(?P<accent_text>^\s*\[[^#]*\])"""
)


class EditorDialog(Dialog):
    def __init__(self, workspace: Workspace, line: int | None = None) -> None:
        super().__init__(workspace.front, tr("Edit llm.toml"), 820)
        self._workspace = workspace
        workspace.store.refresh()
        self._line_at_fault: int | None = None
        self._text = CodeView(LLM_TOML, _TOML, is_numbered=True)
        self._load()
        self._mend = Button(tr("Correct what is certain"), self._mend_certain)
        self._reload = Button(tr("Load the saved file"), self._load)
        self._show_line = Button(
            tr("Show the line"), lambda: self._text.select_line(self._line_at_fault or 1)
        )
        self._failure = Banner("error", "", "", self._show_line, self._mend, self._reload)
        self._warning = Banner("warning")
        self._verdict = Paragraph(role="good")
        save = Button(tr("Save"), self._save, "primary")
        save.setShortcut(QKeySequence.StandardKey.Save)
        self.compose_large(
            Line(str(workspace.home.folder / LLM_TOML), "hint"),
            (self._text, 1),
            self._failure,
            self._warning,
            aside=((self._verdict, 99),),
            buttons=[self.cancel_button(), save],
        )
        self._pause = QTimer(self, singleShot=True, interval=_CHECK_AFTER_MILLISECONDS)
        self._pause.timeout.connect(self._check)
        self._text.textChanged.connect(self._pause.start)
        workspace.home_changed.connect(self._follow_file)
        self._check()
        QTimer.singleShot(0, self, lambda: self._text.select_line(line or self._line_at_fault or 1))

    def reject(self) -> None:
        if self._text.text() == self._opened_with:
            self._discard()
        else:
            text = tr("What you typed has not been saved.")
            confirm(self, tr("Discard your edits?"), text, tr("Discard"), self._discard)

    def _load(self) -> None:
        self._file = self._workspace.home.files[LLM_TOML]
        self._draft = TomlDraft(self._workspace.home, self._workspace.store.masks)
        self._text.setPlainText(self._draft.text)
        self._opened_with = self._text.text()

    @property
    def _is_outdated(self) -> bool:
        return self._workspace.home.files[LLM_TOML] != self._file

    def _follow_file(self) -> None:
        if self._is_outdated and self._text.text() == self._opened_with:
            self._load()
        self._pause.start()

    def _mend_certain(self) -> None:
        self._text.replace_text(mend_text(self._text.text(), self._workspace.home)[0])
        self._check()
        self._text.select_line(self._line_at_fault or 1)

    def _discard(self) -> None:
        self.done(Dialog.DialogCode.Rejected)

    def _check(self) -> None:
        home = self._workspace.home
        try:
            plan = self._workspace.store.rehearse(self._draft.save(self._typed()))
            if plan is None and home.toml.rejections:
                raise WouldBreak(home.toml.rejections[0], home)
        except NeedsConsent:
            self._show_failure(None)
        except CovelError as error:
            self._show_failure(error)
        else:
            self._show_failure(None)
            # A file can be accepted and still not mean what its author thinks.
            after = plan.after if plan else home
            for problem in after.toml.warnings[:1]:
                self._warning.display(after.hide_keys(problem.message))

    def _typed(self) -> str:
        typed = self._text.text()
        return self._draft.text if typed == self._opened_with else typed

    def _show_failure(self, error: CovelError | None) -> None:
        problem = error.problem if isinstance(error, WouldBreak) else None
        self._line_at_fault = problem.line if problem and problem.file == LLM_TOML else None
        self._show_line.setVisible(self._line_at_fault is not None)
        is_rejected = problem is not None and problem.flaw is Flaw.REJECTED
        self._mend.setVisible(
            is_rejected and bool(mend_text(self._text.text(), self._workspace.home)[1])
        )
        self._reload.setVisible(self._is_outdated)
        message = self._workspace.home.hide_keys(problem.message) if problem else str(error or "")
        self._failure.display(message)
        self._warning.display("")
        self._verdict.display("" if error else tr("Covel accepts this."))

    def _save(self) -> None:
        operation = self._draft.save(self._typed())
        self._workspace.change(operation, done=self.accept, failed=self._show_failure)
