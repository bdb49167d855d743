"""One model's answer to one question, as a chart."""

from PySide6.QtWidgets import QWidget

from covel_desktop.contract.answers import BooleanAnswer, ScoreAnswer
from covel_desktop.contract.notes import Note
from covel_desktop.playground import readings
from covel_desktop.playground.readings import Reading
from covel_desktop.ui.charts.gauge import Gauge
from covel_desktop.ui.charts.levels import Levels
from covel_desktop.ui.charts.ranked_bars import RankedBars
from covel_desktop.ui.playground.chart_card import ChartCard
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import fill
from covel_desktop.ui.widgets.notices import Aside, Banner
from covel_desktop.ui.workspace import Workspace


def note_widget(note: Note) -> QWidget:
    return Banner("warning", note.text) if note.is_warning else Aside(note.text)


class ReadingCard(ChartCard):
    def __init__(self, workspace: Workspace, reading: Reading) -> None:
        super().__init__(workspace, reading.name)
        self.headline.display(reading.headline)
        self.describe(reading.instructions)
        answer = reading.answer
        if isinstance(answer, BooleanAnswer):
            if not reading.is_discrete:
                self.body.addWidget(Gauge(answer.probability))
        elif isinstance(answer, ScoreAnswer):
            self.body.addWidget(Levels(reading.bars, answer.score))
        elif answer.probabilities is not None:
            chart = RankedBars(reading.bars)
            fill(self.body, chart, self.show_all)
            self.offer_all(len(reading.bars) if chart.is_shortened else 0)
            self.show_all.clicked.connect(chart.show_all)
        if reading.confidence is not None:
            self.body.addWidget(Paragraph(readings.confidence_text(reading.confidence), "hint"))
        fill(self.body, *map(note_widget, reading.notes))
