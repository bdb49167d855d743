"""The last step: the switch and its rollback."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import Operation
from covel_desktop.home.store import HomeStore
from covel_desktop.i18n import sentences, tr
from covel_desktop.selection import rollback, switch_words, switching
from covel_desktop.selection.policy import Policy
from covel_desktop.ui.decisions.dossier import Dossier
from covel_desktop.ui.decisions.drill_card import DrillCard
from covel_desktop.ui.decisions.record_card import RecordCard
from covel_desktop.ui.theme import TIGHT
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.code import DIFF_COLOURS
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import Card, Scroller, fill, row
from covel_desktop.ui.widgets.notices import Banner, EmptyState
from covel_desktop.ui.widgets.text_dialog import offer_text

Act = Callable[[HomeStore, Policy], None]


class SwitchView(Scroller):
    def __init__(self, dossier: Dossier, go_back: Callable[[], object], parent: QWidget) -> None:
        super().__init__(parent=parent)
        self._dossier, self._workspace = dossier, dossier.workspace
        self._cautions, self._title = Banner("warning"), Paragraph(role="heading")
        self._state, self._obstacle = Paragraph(role="muted"), Paragraph(role="caution")
        self._apply = Button(tr("Switch…"), self._offer_switch, "primary")
        self._back = Button(tr("Roll back…"), self._offer_rollback, icon="undo")
        self._card = Card(
            row((self._title, 1), self._back, self._apply), self._state, self._obstacle, gap=TIGHT
        )
        self._no_choice = EmptyState(
            "decisions",
            tr("Choose a model first"),
            tr("A choice holds only for the gates that it was made under."),
            Button(tr("Compare the models"), go_back, "primary"),
        )
        self._drill, self._record = DrillCard(dossier), RecordCard(dossier)
        fill(self.body, self._cautions, self._card, self._no_choice, self._drill, self._record)
        dossier.changed.connect(self._redraw)
        self._workspace.home_changed.connect(self._redraw)

    def showEvent(self, event: QShowEvent) -> None:
        self._redraw()

    def _redraw(self) -> None:
        if not self.isVisible() or (policy := self._dossier.policy) is None:
            return
        store, obstacle, changes_files = self._workspace.store, "", True
        try:
            changes_files = switching.require_ready(store, policy)
        except CovelError as error:
            obstacle = error.message
        in_force = switching.switch_in_force(store.home, policy)
        has_choice = policy.primary is not None and not policy.is_stale
        now = switching.model_in_use(store.home, policy.purpose)
        names = dict.fromkeys(one.target for one in (now, policy.primary) if one)
        self._title.display(tr("{place}: {text}", place=policy.purpose, text=" → ".join(names)))
        self._state.display(switch_words.state_in_words(store.home, policy))
        self._obstacle.display(obstacle)
        self._apply.display(tr("Switch…") if changes_files else tr("Put the policy in force"))
        self._apply.setEnabled(not obstacle)
        self._apply.setVisible(
            changes_files or not (in_force and switching.is_up_to_date(in_force, policy))
        )
        self._back.setVisible(in_force is not None)
        shortfalls = sentences(*rollback.shortfalls(store.home, policy)) if in_force else ""
        self._cautions.display(
            "\n".join(filter(None, [*switch_words.cautions(policy), shortfalls]))
        )
        self._card.setVisible(has_choice or in_force is not None)
        self._no_choice.setVisible(not has_choice)
        self._drill.setVisible(has_choice and (changes_files or policy.drill is not None))
        self._drill.display(policy.drill)
        self._record.setVisible(has_choice)
        self._record.display(policy)

    def _offer_switch(self) -> None:
        self._offer(tr("Switch"), switching.switch_operation, switching.switch)

    def _offer_rollback(self) -> None:
        pending = partial(rollback.pending_rollback, self._workspace.home)
        self._offer(tr("Roll back"), pending, rollback.roll_back)

    def _offer(self, verb: str, operation_of: Callable[[Policy], Operation], act: Act) -> None:
        def offer(policy: Policy) -> None:
            operation = operation_of(policy)
            lines = switching.difference(self._workspace.store, operation)
            text = "\n".join(line.sign + line.text for line in lines) or tr("No file changes.")
            go_on = partial(self._change, act, policy, operation.description)
            offer_text(
                self._workspace.front, tr("What will change"), text, DIFF_COLOURS, verb, go_on
            )

        if policy := self._dossier.policy:
            self._workspace.attempt(partial(offer, policy))

    def _change(self, act: Act, policy: Policy, said: str) -> None:
        workspace = self._workspace
        if workspace.attempt(partial(act, workspace.store, policy)):
            undone = tr("Rolled “{purpose}” back", purpose=policy.purpose)
            undo = partial(self._change, rollback.roll_back, policy, undone)
            workspace.announce(said, undo if act is switching.switch else None)
        # The record may have changed although no file did.
        workspace.home_changed.emit()
