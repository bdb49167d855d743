"""A reply as cards: who answered, then a chart for each question."""

from collections.abc import Iterator

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from covel_desktop.contract.answers import BooleanAnswer, EvaluationResult, ScoreAnswer
from covel_desktop.contract.jsontext import pretty_json
from covel_desktop.contract.notes import Note
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.gateway import Reply
from covel_desktop.i18n import tr
from covel_desktop.playground import readings
from covel_desktop.playground.readings import Reading
from covel_desktop.ui.charts.gauge import Gauge
from covel_desktop.ui.charts.levels import Levels
from covel_desktop.ui.charts.ranked_bars import RankedBars
from covel_desktop.ui.theme import SMALL, TIGHT
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.labels import Line, Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, Card, column, fill, row
from covel_desktop.ui.widgets.notices import Aside, Banner
from covel_desktop.ui.workspace import Workspace


def answer_cards(
    workspace: Workspace, request: EvaluationRequest, reply: Reply[EvaluationResult]
) -> Iterator[QWidget]:
    def copy() -> None:
        QGuiApplication.clipboard().setText(pretty_json(reply.result.to_json()))
        workspace.announce(tr("Copied the result as JSON"))

    notes = readings.call_notes(reply)
    who = column(
        Paragraph(tr("Answered by {model}", model=reply.result.model), "strong"),
        Paragraph(" · ".join(readings.call_facts(reply)), "hint"),
        gap=2,
    )
    summary = QWidget()
    row(
        (who, 1), Button(tr("Copy the result as JSON"), copy, "icon", "copy"), on=summary
    ).setContentsMargins(TIGHT, 0, 0, 0)
    yield summary
    yield from (_note(note) for note in notes if note.is_warning)
    yield from map(_card, readings.read_answers(request, reply))
    yield from (_note(note) for note in notes if not note.is_warning)


def _note(note: Note) -> QWidget:
    return Banner("warning", note.text) if note.is_warning else Aside(note.text)


def _card(reading: Reading) -> Card:
    heading = row(Line(reading.name, "strong"), STRETCH, Line(reading.headline, "answer"))
    about = column(heading, gap=0)
    if reading.instructions:
        about.addWidget(Line(reading.instructions, "hint"))
    card = Card(about, *_chart(reading), gap=SMALL)
    if reading.confidence is not None:
        card.body.addWidget(Paragraph(readings.confidence_text(reading.confidence), "hint"))
    fill(card.body, *map(_note, reading.notes))
    return card


def _chart(reading: Reading) -> list[QWidget]:
    answer = reading.answer
    if isinstance(answer, BooleanAnswer):
        return [Gauge(answer.probability)]
    if isinstance(answer, ScoreAnswer):
        return [Levels(reading.bars, answer.score)]
    if answer.probabilities is None:
        return []
    chart = RankedBars(reading.bars)
    if not chart.is_shortened:
        return [chart]
    more = Button(tr("Show all {count} options", count=len(reading.bars)), chart.show_all, "link")
    more.clicked.connect(more.hide)
    return [chart, more]
