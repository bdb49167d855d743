"""The state: as text, as JSON or null, and as a preview when it is very large."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr
from covel_desktop.playground.checks.keys import refuse_keys
from covel_desktop.playground.documents import state_json
from covel_desktop.playground.draft import Spot, Value, ValueKind
from covel_desktop.storage.reading import read_text_file
from covel_desktop.ui.playground.findings import FindingList
from covel_desktop.ui.playground.inputs import FieldBox, set_kind
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.theme import SMALL, TIGHT
from covel_desktop.ui.widgets.buttons import Button, MenuButton, MenuEntry, Segments
from covel_desktop.ui.widgets.dialogs import choose_path
from covel_desktop.ui.widgets.labels import Label, Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, Card, fill, row

_SPOT = Spot("state")


class StateCard(Card):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(gap=SMALL, parent=parent)
        self._session = session
        self.input = FieldBox(session, tr("State"), (3, 12))
        self.findings = FindingList(session)
        self._kinds = Segments({"text": tr("Text"), "json": "JSON", "null": "null"}, "text")
        self._size = Paragraph(role="hint")
        more = MenuButton(tr("More for the state"), self._menu)
        keep = Button(tr("Add as a case"), self._add_as_case, "link")
        keep.setToolTip(tr("Keep this state among the set's cases, to label on the test bench"))
        heading = row(Label(tr("State"), "strong"), STRETCH, keep, self._kinds, more, gap=TIGHT + 2)
        fill(self.body, heading, self.input, self._size, self.findings)
        self._kinds.picked.connect(self._set_kind)

    def display(self, state: Value) -> None:
        self._kinds.select(state.kind)
        self.input.display(
            _SPOT, state, tr("What the questions are about: a player's line, a scene, a memory…")
        )
        size = tr(
            "All {count:,} characters are sent, but that is too many to edit here. "
            "Paste over it to replace it.",
            count=len(state.text),
        )
        self._size.display(size if self.input.is_preview else "")

    def _set_kind(self, kind: ValueKind) -> None:
        set_kind(self._session, _SPOT, kind)

    def _add_as_case(self) -> None:
        from covel_desktop.bench.cases.mapping import CaseMapping
        from covel_desktop.bench.cases.worksheet import with_state_added

        session = self._session
        session.finish_typing()
        try:
            refuse_keys(session.draft, session.workspace.home)
            mapping, state = CaseMapping.of(session.draft.outer), state_json(session.draft)
            session.set_cases(with_state_added(session.desk.case_edits, mapping, state))
        except CovelError as error:
            session.complain(error)
        else:
            session.workspace.announce(tr("Added. Label it on the test bench."))

    def _menu(self) -> list[MenuEntry]:
        text = self._session.draft.state.text
        return [
            (
                tr("Read it from a file…"),
                "folder",
                lambda: choose_path(self, tr("State"), self._read),
            ),
            (tr("Copy it"), "copy", lambda: QGuiApplication.clipboard().setText(text)),
            (tr("Clear it"), "close", lambda: self._replace(Value())),
        ]

    def _read(self, path: Path) -> None:
        kind: ValueKind = "json" if path.suffix.lower() == ".json" else "text"
        self._session.workspace.attempt(lambda: self._replace(Value(read_text_file(path), kind)))

    def _replace(self, state: Value) -> None:
        self._session.edit(lambda draft: (replace(draft, state=state), _SPOT))
