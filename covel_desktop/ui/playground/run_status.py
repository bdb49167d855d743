"""Who is being asked, who answered, and who failed."""

from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLayout, QProgressBar, QWidget

from covel_desktop.contract.errors import Kind, Outcome
from covel_desktop.contract.jsontext import pretty_json
from covel_desktop.i18n import sentences, shorten, tr
from covel_desktop.playground import readings
from covel_desktop.playground.comparing import Side
from covel_desktop.playground.runs import Asking, Failure
from covel_desktop.ui.charts.grouped_bars import SeriesKey
from covel_desktop.ui.theme import SMALL, TIGHT
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.labels import Line, Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, Card, clear, column, fill, row
from covel_desktop.ui.widgets.model_words import dotted
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.workspace import Workspace

_MENDED_UNDER_PROVIDERS = (
    Kind.AUTH,
    Kind.MISSING_KEY,
    Kind.NOT_FOUND,
    Kind.UNREACHABLE,
    Kind.CONFIG,
)


def _doing(asking: Asking) -> tuple[str, str]:
    """What is happening, and the last thing that went wrong."""
    if not asking.tries:
        return tr("Starting…"), ""
    attempt, failed = asking.tries[-1].attempt, [one for one in asking.tries if one.failure]
    doing = (
        tr("Asking the fallback, {model}…", model=attempt.model)
        if attempt.is_fallback
        else tr("Asking {model}…", model=attempt.model)
    )
    if not failed or failed[-1].failure is None:
        return doing, ""
    return doing, tr(
        "Try {number} failed. {why}", number=failed[-1].attempt.number, why=failed[-1].failure.cause
    )


def _facts(asking: Asking) -> str:
    reply = asking.reply
    return dotted(*readings.call_facts(reply), readings.cost_text(asking.cost)) if reply else ""


class RunProgress(Card):
    def __init__(self) -> None:
        super().__init__(gap=SMALL)
        self._doing = Paragraph()
        self._last_failure = Paragraph(role="hint")
        fill(self.body, self._doing, QProgressBar(textVisible=False, maximum=0), self._last_failure)
        self.hide()

    def display(self, asking: Asking) -> None:
        doing, failure = _doing(asking)
        self._doing.display(doing)
        self._last_failure.display(failure)
        self.show()


def run_summary(workspace: Workspace, asking: Asking) -> QWidget:
    result, summary = asking.result, QWidget()

    def copy() -> None:
        QGuiApplication.clipboard().setText(pretty_json(result.to_json() if result else None))
        workspace.announce(tr("Copied the result as JSON"))

    title = Paragraph(tr("Answered by {model}", model=result.model if result else ""), "strong")
    who = column(title, Paragraph(_facts(asking), "hint"), gap=2)
    button = Button(tr("Copy the result as JSON"), copy, "icon", "copy")
    row((who, 1), button, on=summary).setContentsMargins(TIGHT, 0, 0, 0)
    return summary


def _way_to_mend(workspace: Workspace, failure: Failure, role: str) -> list[Button]:
    if failure.kind not in _MENDED_UNDER_PROVIDERS or not failure.provider:
        return []
    return [
        Button(
            tr("Open Providers & Models"),
            partial(workspace.provider_requested.emit, failure.provider),
            role,
        )
    ]


def failure_banner(workspace: Workspace, failure: Failure) -> Banner:
    return Banner(
        "error", failure.cause, failure.advice, *_way_to_mend(workspace, failure, "plain")
    )


class Legend(Card):
    """Each side of a comparison, with its letter, its colour and how it went."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(gap=SMALL)
        self._workspace = workspace

    def display(self, sides: list[Side]) -> None:
        clear(self.body)
        for position, side in enumerate(sides):
            words = column(Line(side.label, "strong"), *self._status(side.asking), gap=0)
            self.body.addLayout(row(column(SeriesKey(position), STRETCH, gap=0), (words, 1)))

    def _status(self, asking: Asking) -> list[QWidget | QLayout]:
        if reply := asking.reply:
            warnings = [note.text for note in readings.call_notes(reply) if note.is_warning]
            facts = dotted(
                shorten(reply.result.model.rpartition("/")[2], 24),
                readings.duration(reply.latency),
                readings.cost_text(asking.cost),
            )
            return [Line(facts, "hint"), Paragraph(sentences(*warnings), "caution")]
        if failure := asking.failure:
            # A bare button would cap the column at its own width.
            mend = row(*_way_to_mend(self._workspace, failure, "small"), STRETCH)
            return [Paragraph(failure.error.message, "fault"), mend]
        is_cancelled = asking.outcome is Outcome.CANCELLED
        return [Paragraph(tr("Cancelled.") if is_cancelled else sentences(*_doing(asking)), "hint")]
