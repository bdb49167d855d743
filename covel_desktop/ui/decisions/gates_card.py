"""One candidate's gates, each with what was found."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from covel_desktop.i18n import tr
from covel_desktop.selection.checks import BASIS_LABELS, STATUS_LABELS, Check, Status
from covel_desktop.selection.choosing import Assessment
from covel_desktop.ui.theme import SMALL
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.labels import Badge, Label, Line, Paragraph, Picture
from covel_desktop.ui.widgets.layout import STRETCH, Card, row

_SIGNS = {Status.PASSED: "success", Status.UNPROVEN: "warning", Status.FAILED: "error"}
_TONES = {Status.PASSED: "success", Status.UNPROVEN: "warning", Status.FAILED: "warning"}


class GatesCard(Card):
    def __init__(
        self, title: str, one: Assessment, show_calls: Callable[[Check], object], *actions: QWidget
    ) -> None:
        badge = Badge(tr(STATUS_LABELS[one.status]), _TONES[one.status])
        super().__init__(row(Line(title, "heading"), badge, STRETCH, *actions), gap=SMALL)
        for check in one.checks:
            sign = Picture(_SIGNS[check.status], 17)
            sign.setAccessibleName(tr(STATUS_LABELS[check.status]))
            line = row(sign, (Paragraph(check.text), 1))
            if check.rows and check.status is not Status.PASSED and len(check.rows()):
                line.addWidget(Button(tr("Show them"), partial(show_calls, check), "link"))
            line.addWidget(Label(tr(BASIS_LABELS[check.basis]), "hint"))
            self.body.addLayout(line)
        for text in one.objections.values():
            self.body.addWidget(Paragraph(text, "caution"))
        if one.gain and not one.objections:
            self.body.addWidget(Paragraph(one.gain.text, "muted"))
