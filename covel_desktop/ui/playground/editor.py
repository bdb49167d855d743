"""The left-hand column: the set's name, undo, and the draft as forms or as JSON."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QWidget

from covel_desktop.i18n import tr
from covel_desktop.playground.draft import DraftError, Spot
from covel_desktop.ui.playground.forms import Forms
from covel_desktop.ui.playground.json_editor import JsonEditor
from covel_desktop.ui.playground.session import Session, finish_composing
from covel_desktop.ui.theme import SMALL, TIGHT
from covel_desktop.ui.widgets.buttons import Button, Segments
from covel_desktop.ui.widgets.dialogs import confirm
from covel_desktop.ui.widgets.labels import Badge, Line
from covel_desktop.ui.widgets.layout import STRETCH, column, row


class DraftEditor(QWidget):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self._title = Line(role="strong")
        self._unsaved = Badge(tr("Unsaved"))
        self._undo = Button(tr("Undo"), lambda: session.step(back=True), "icon", "undo")
        self._redo = Button(tr("Redo"), lambda: session.step(back=False), "icon", "redo")
        self._views = Segments({"forms": tr("Forms"), "json": tr("JSON view")}, "forms")
        self._forms = Forms(session, self)
        self._json: JsonEditor | None = None
        self._left_at = Spot("state")
        self._view: Forms | JsonEditor = self._forms
        tools = row(
            self._title, self._unsaved, STRETCH, self._undo, self._redo, self._views, gap=TIGHT
        )
        self._layout = column(tools, (self._forms, 1), gap=SMALL, on=self)
        self._views.picked.connect(self._switch)
        session.changed.connect(self._redraw)
        session.reviewed.connect(self._show_findings)
        session.focus_requested.connect(self._go_to)
        session.typing_ended.connect(self.finish_editing)
        redo_keys = [
            *QKeySequence.keyBindings(QKeySequence.StandardKey.Redo),
            QKeySequence("Ctrl+Y"),
        ]
        QShortcut(QKeySequence.StandardKey.Undo, self).activated.connect(self._undo.click)
        redo = QShortcut(self)
        redo.setKeys(list({one.toString(): one for one in redo_keys}.values()))
        redo.activated.connect(self._redo.click)
        QShortcut(QKeySequence("Ctrl+J"), self).activated.connect(self._toggle)
        self._redraw()

    def finish_editing(self) -> None:
        finish_composing()
        if self._json:
            self._json.finish_editing()

    def _redraw(self) -> None:
        session = self._session
        path = session.desk.origin.path
        self._title.display(Path(path).name if path else session.draft.name or tr("Untitled"))
        self._undo.setEnabled(session.timeline.can_undo)
        self._redo.setEnabled(session.timeline.can_redo)
        self._unsaved.setVisible(session.has_unsaved_work)
        # An undo can bring back what only the other view can show.
        self._use(self._view is self._json or session.draft.unread_json is not None)

    def _use(self, is_json: bool) -> DraftError | None:
        failure = None
        if is_json:
            if self._json is None:
                self._json = JsonEditor(self._session, self)
                self._json.hide()
                self._layout.addWidget(self._json, 1)
            try:
                self._json.redraw()
            except DraftError as error:
                failure = error
        self._view = self._json if self._json and is_json and not failure else self._forms
        if self._view is self._forms:
            self._forms.redraw()
        self._views.select("forms" if self._view is self._forms else "json")
        had_focus = self.isAncestorOf(QApplication.focusWidget() or self.window())
        self.setFocusProxy(self._view.first_input)
        if self._view.isHidden():
            self._view.show()
            if had_focus:
                self.setFocus()
        if self._json:
            (self._json if self._view is self._forms else self._forms).hide()
        return failure

    def _toggle(self) -> None:
        self._switch("json" if self._view is self._forms else "forms")

    def _switch(self, name: str) -> None:
        self.finish_editing()
        session = self._session
        if self._view is self._forms:
            self._left_at = self._forms.caret()
        if name == "forms" and session.draft.unread_json is not None:
            self._views.select("json")
            text = tr("The JSON cannot be read, so the forms still hold what was there before it.")
            confirm(
                self.window(), tr("Discard your edits?"), text, tr("Discard"), self._discard_json
            )
        elif failure := self._use(name == "json"):
            session.point_at(failure)
        else:
            self._show_findings()
            self._view.go_to(self._left_at)

    def _discard_json(self) -> None:
        self._session.set_draft(replace(self._session.draft, unread_json=None))
        self._switch("forms")

    def _show_findings(self) -> None:
        self._unsaved.setVisible(self._session.has_unsaved_work)
        self._view.show_findings()

    def _go_to(self, spot: Spot) -> None:
        self._view.go_to(spot)
