"""The Decisions screen: four steps over one policy."""

import asyncio
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QWidget

from covel_desktop.i18n import tr
from covel_desktop.selection.policy import Policy
from covel_desktop.selection.policy_files import moved, save_policy
from covel_desktop.ui.decisions.compare_view import CompareView
from covel_desktop.ui.decisions.dossier import Dossier
from covel_desktop.ui.decisions.new_dialog import NewDecisionDialog
from covel_desktop.ui.decisions.requirements_view import RequirementsView
from covel_desktop.ui.decisions.switch_view import SwitchView
from covel_desktop.ui.theme import SMALL
from covel_desktop.ui.widgets.buttons import Button, MenuButton, MenuEntry, Segments
from covel_desktop.ui.widgets.dialogs import choose_path
from covel_desktop.ui.widgets.inputs import Picker
from covel_desktop.ui.widgets.layout import STRETCH, column, fill, row
from covel_desktop.ui.widgets.notices import Banner, EmptyState
from covel_desktop.ui.widgets.page import Page
from covel_desktop.ui.workspace import Workspace

_PATTERN = "JSON (*.json)"


class DecisionsPage(Page):
    _trial_wanted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            workspace,
            tr("Decisions"),
            tr("Choose a model by evidence, try it in play, and switch safely."),
            MenuButton(tr("File"), self._file_menu, "plain", "folder"),
            Button(tr("New decision…"), self._begin, icon="add"),
        )
        self._dossier = Dossier(workspace, self)
        titles = {
            "requirements": tr("Requirements"),
            "compare": tr("Compare"),
            "trial": tr("Try in play"),
            "switch": tr("Switch"),
        }
        self._step = "requirements"
        numbered = {key: f"{n}  {title}" for n, (key, title) in enumerate(titles.items(), start=1)}
        self._steps, self._open = Segments(numbered, self._step), Picker(tr("Decision to show"))
        self._next = Button(tr("Next"), self._go_on, "primary")
        self._views: dict[str, QWidget] = {}
        self._error = Banner("error")
        self._invitation = EmptyState(
            "decisions",
            tr("Which model should a purpose use?"),
            tr(
                "Say what it must do, hold a run of the bench to that, try the winner in real "
                "play, and switch with a way back."
            ),
            Button(tr("Start a decision"), self._begin, "primary", "add"),
        )
        self._content = column(
            row(self._steps, (self._open, 99), STRETCH, self._next),
            self._error,
            self._invitation,
            STRETCH,
            gap=SMALL,
        )
        fill(self.body, (self._content, 1))
        self._steps.picked.connect(self._show_step)
        self._open.activated.connect(lambda: self._switch_to(Path(self._open.value())))
        self._dossier.changed.connect(self._arrange)
        for number, step in enumerate(titles, start=1):
            QShortcut(QKeySequence(f"Alt+{number}"), self).activated.connect(
                partial(self._show_step, step)
            )
        self._arrange()
        # The relay's server is slow to load, and the third step would wait for it.
        workspace.tasks.start(asyncio.to_thread(import_module, "covel_desktop.serve.relay.trial"))

    def redraw(self) -> None:
        """Each step follows the home by itself."""

    def showEvent(self, event: QShowEvent) -> None:
        self._dossier.reload()

    def select(self, key: str) -> None:
        self._show_step(key)

    @property
    def has_work_in_view(self) -> bool:
        view = self._views.get("compare")
        return isinstance(view, CompareView) and view.active.runner is not None

    def finish_editing(self) -> bool:
        view = self._views.get("requirements")
        return view.finish_editing() if isinstance(view, RequirementsView) else True

    def _show_step(self, step: str) -> None:
        if self.finish_editing():
            self._step = step
            self._arrange()
            self._dossier.reload()
        self._steps.select(self._step)

    def _arrange(self) -> None:
        dossier, step = self._dossier, self._step
        self._open.offer(
            [(f"{one.stem}  ({one.parent.name})", str(one)) for one in dossier.recent],
            str(dossier.path),
        )
        self._open.setVisible(dossier.path is not None)
        self._next.setVisible(dossier.policy is not None and step in ("requirements", "trial"))
        self._error.display(dossier.error.message if dossier.error else "")
        has_view = dossier.policy is not None or step == "trial"
        if has_view and step not in self._views:
            self._views[step] = self._make_view(step)
            self._content.insertWidget(self._content.count() - 1, self._views[step], 99)
        for name, view in self._views.items():
            view.setVisible(has_view and name == step)
        self._invitation.setVisible(dossier.path is None and not has_view)

    def _make_view(self, step: str) -> QWidget:
        dossier = self._dossier
        if step == "requirements":
            return RequirementsView(dossier, self)
        if step == "compare":
            return CompareView(dossier, self._after_choosing, self)
        if step == "switch":
            return SwitchView(dossier, partial(self._show_step, "compare"), self)
        from covel_desktop.ui.decisions.trial_view import TrialView

        trial = TrialView(self.workspace, self)
        trial.follow(dossier.policy, dossier.path)
        dossier.changed.connect(lambda: trial.follow(dossier.policy, dossier.path))
        self._trial_wanted.connect(trial.propose_shadow)
        trial.ended.connect(dossier.reload)
        return trial

    def _go_on(self) -> None:
        # The button may be about to hide, which would throw the focus to the status strip.
        self.setFocus()
        self._show_step("compare" if self._step == "requirements" else "switch")

    def _after_choosing(self, can_be_tried: bool) -> None:
        self._show_step("trial" if can_be_tried else "switch")
        if self._step == "trial":
            self._trial_wanted.emit()

    def _begin(self) -> None:
        if self.finish_editing():
            dialog = NewDecisionDialog(self._dossier)
            dialog.accepted.connect(partial(self._show_step, "requirements"))
            dialog.open()

    def _switch_to(self, path: Path) -> None:
        if self.finish_editing():
            self._dossier.open(path)
        self._arrange()

    def _file_menu(self) -> list[MenuEntry]:
        policy, path = self._dossier.policy, self._dossier.path
        title = tr("Save the policy as…")
        save = partial(
            choose_path, self, title, self._save_as, pattern=_PATTERN, save_as="policy.json"
        )
        return [
            (
                tr("Open…"),
                "folder",
                partial(choose_path, self, tr("Open a policy"), self._switch_to, pattern=_PATTERN),
            ),
            (title, "download", save if policy else None),
            (tr("Take it off the list"), "close", self._dossier.forget if path else None),
        ]

    def _save_as(self, new: Path) -> None:
        dossier = self._dossier
        if not (self.finish_editing() and dossier.policy and dossier.path):
            return
        rebased: Policy = moved(dossier.policy, dossier.path, new)
        if self.workspace.attempt(partial(save_policy, rebased, new, self.workspace.home)):
            dossier.forget()
            dossier.open(new)
            self.workspace.announce(tr("Saved {file}", file=new.name))
