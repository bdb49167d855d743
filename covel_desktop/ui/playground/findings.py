"""What the checks found about one part of the draft, each with its fix."""

from functools import partial

from PySide6.QtWidgets import QWidget

from covel_desktop.i18n import tr
from covel_desktop.playground.checks import Finding, Level
from covel_desktop.ui.icons import NEUTRAL
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.theme import TIGHT
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.labels import Paragraph, Picture
from covel_desktop.ui.widgets.layout import STRETCH, clear, column, row


def tone_of(finding: Finding, insists: bool) -> str:
    if finding.level is Level.ERROR and insists:
        return "error"
    return "info" if finding.level is Level.HINT else "warning"


class FindingList(QWidget):
    def __init__(self, session: Session, most_shown: int = 6) -> None:
        super().__init__()
        self._most_shown = most_shown
        self._session = session
        self._shown: list[tuple[Finding, str]] = []
        self._lines = column(gap=TIGHT, on=self)
        self.hide()

    def display(self, findings: list[Finding]) -> None:
        shown = [(one, tone_of(one, self._session.insists)) for one in findings]
        # Equal findings look the same, but only the new ones' fixes suit the present draft.
        earlier, self._shown = self._shown, shown
        if shown == earlier:
            return
        clear(self._lines)
        for index, (finding, tone) in enumerate(shown[: self._most_shown]):
            role = {"error": "fault", "warning": "caution", "info": "hint"}[tone]
            picture = Picture(tone, 15, NEUTRAL if tone == "info" else None)
            line = row(
                column(picture, STRETCH, gap=0), (Paragraph(finding.text, role), 1), gap=TIGHT + 2
            )
            if finding.fix:
                line.addLayout(
                    column(
                        Button(finding.remedy, partial(self._fix, index), "small"), STRETCH, gap=0
                    )
                )
            self._lines.addLayout(line)
        if (left := len(shown) - self._most_shown) > 0:
            self._lines.addWidget(Paragraph(tr("…and {count} more", count=left), "hint"))
        self.setVisible(bool(shown))

    def _fix(self, index: int) -> None:
        self._session.fix(self._shown[index][0])
