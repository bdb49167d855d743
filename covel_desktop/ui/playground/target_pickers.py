"""Who is asked: one purpose or model, and any to compare it with."""

from functools import partial

from PySide6.QtWidgets import QWidget

from covel_desktop.i18n import tr
from covel_desktop.playground.targets import model_of
from covel_desktop.ui.chat_options import ChatOptions
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.theme import TIGHT
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.inputs import Entry, Picker, Tick
from covel_desktop.ui.widgets.layout import STRETCH, column, row

_MOST_COMPARED = 5


class TargetPickers(QWidget):
    def __init__(self, session: Session, run: Button, probe: Button) -> None:
        super().__init__()
        self._session = session
        self._pickers = [Picker(tr("Purpose or model to ask"))]
        self._other_rows: list[QWidget] = []
        self._chat: ChatOptions | None = None
        self.others = column(gap=TIGHT)
        """For the page to place where they can scroll away."""
        self._add = Button(tr("Compare"), self._add_target, "link", "add")
        self.fallback = Tick(tr("Use fallbacks"), tr("Use the purpose's fallbacks if it fails"))
        self.fallback.setToolTip(self.fallback.accessibleName())
        self.fallback.setChecked(True)
        links = row(self._add, probe, STRETCH, self.fallback, gap=TIGHT)
        self._column = column(row((self._pickers[0], 1), run), links, gap=TIGHT, on=self)
        self._pickers[0].activated.connect(self._store)
        session.targets_changed.connect(self._redraw)

    def _redraw(self) -> None:
        known, targets = self._session.known_targets.values(), self._session.targets
        entries: list[Entry] = []
        groups = {
            tr("Purposes"): [t for t in known if t.purpose],
            tr("Models"): [t for t in known if not (t.purpose or t.judging)],
            tr("Chat models, as stand-in judges"): [t for t in known if t.judging],
        }
        for heading, group in groups.items():
            if group:
                entries += [(f"— {heading} —", None), *((t.label, t.key) for t in group)]
        while len(self._pickers) < len(targets):
            self._add_row()
        for picker, target in zip(self._pickers, targets, strict=False):
            picker.offer(entries, target.key)
        for position, other in enumerate(self._other_rows, start=1):
            other.setVisible(position < len(targets))
        self._add.setEnabled(len(targets) < min(len(known), _MOST_COMPARED))
        self._add.setToolTip(
            tr("Ask another model at the same time")
            if len(known) > 1
            else tr("Add a second model first")
        )
        self.fallback.setVisible(any(target.has_fallback for target in targets))
        self._show_chat_options(any(target.judging for target in targets))

    def _show_chat_options(self, has_judge: bool) -> None:
        if has_judge and self._chat is None:
            self._chat = ChatOptions(self._session.workspace.preferences)
            self._chat.changed.connect(partial(self._store_chat_options, self._chat))
            self._column.insertWidget(1, self._chat)
        if self._chat:
            self._chat.load()
            self._chat.setVisible(has_judge)

    def _store_chat_options(self, options: ChatOptions) -> None:
        workspace = self._session.workspace
        options.remember()
        workspace.attempt(workspace.preferences.save)
        self._session.follow_home()

    def _add_row(self) -> None:
        picker, holder = Picker(tr("Model to compare")), QWidget()
        remove = Button(
            tr("Stop comparing it"), partial(self._remove, len(self._pickers)), "icon", "close"
        )
        row((picker, 1), remove, on=holder)
        picker.activated.connect(self._store)
        self._pickers.append(picker)
        self._other_rows.append(holder)
        self.others.addWidget(holder)

    @property
    def _keys(self) -> list[str]:
        return [target.key for target in self._session.targets]

    def _store(self) -> None:
        self._session.set_targets([picker.value() for picker in self._pickers[: len(self._keys)]])

    def _add_target(self) -> None:
        home, targets = self._session.workspace.home, self._session.targets
        asked = [model_of(home, target) for target in targets]
        free = [t for t in self._session.known_targets.values() if t not in targets]
        # A purpose and its own model would only give the same answer twice.
        other = next((t for t in free if model_of(home, t) not in asked), free[0])
        self._session.set_targets([*self._keys, other.key])

    def _remove(self, position: int) -> None:
        self._session.set_targets([key for n, key in enumerate(self._keys) if n != position])
