"""Trying the rollback before it is needed."""

import asyncio
from functools import partial

from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr
from covel_desktop.selection import report
from covel_desktop.selection.drill import run_drill
from covel_desktop.selection.policy import Drill
from covel_desktop.ui.decisions.dossier import Dossier
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.theme import SMALL
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.fields import Field, side_by_side
from covel_desktop.ui.widgets.inputs import LineInput
from covel_desktop.ui.widgets.labels import Label, Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, Card, fill, row
from covel_desktop.ui.widgets.notices import Banner


class DrillCard(Card):
    def __init__(self, dossier: Dossier) -> None:
        super().__init__(gap=SMALL)
        self._dossier, self._workspace = dossier, dossier.workspace
        self._owner = LineInput(tr("Who answers for the risk"))
        self._risk = LineInput(tr("A risk that remains"), tr("Optional"))
        self._owner_field, risk = (
            Field(one.accessibleName(), one) for one in (self._owner, self._risk)
        )
        self._failure, self._facts = Banner("error"), Paragraph(role="hint")
        drilling = Latest(self._workspace, self._show_failure)
        start = Button(tr("Run the drill"), partial(drilling.start, self._drill), icon="test")
        about = tr(
            "The drill spoils some stored answers, checks that the gates catch that, and "
            "rolls a copy of your settings back. It makes no calls."
        )
        fill(
            self.body,
            row(Label(tr("Try the rollback"), "heading"), STRETCH, start),
            Paragraph(about, "muted"),
            side_by_side(self._owner_field, (risk, 2)),
            self._failure,
            self._facts,
        )

    def display(self, drill: Drill | None) -> None:
        facts = report.drill_facts(drill) if drill else {}
        lines = (tr("{place}: {text}", place=name, text=text) for name, text in facts.items())
        self._facts.display("\n".join(lines))
        if drill and not self._owner.text():
            self._owner.setText(drill.owner)

    async def _drill(self) -> None:
        policy, source, home = self._dossier.policy, self._dossier.source, self._workspace.home
        self._failure.display("")
        if policy and source:
            owner, risk = self._owner.text(), self._risk.text()
            drill = await asyncio.to_thread(run_drill, policy, source, home, owner, risk)
            self._dossier.amend(lambda saved: saved.changed(drill=drill))
            self._workspace.announce(tr("The drill passed"))

    def _show_failure(self, error: CovelError) -> None:
        if error.place == ("owner",):
            self._owner_field.show_error(error.message)
            self._owner.setFocus()
        else:
            self._failure.display(error.message)
