"""What a trial has seen so far, or saw in all."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QGridLayout

from covel_desktop.i18n import sentences, tr
from covel_desktop.serve.relay.figures import Tally
from covel_desktop.serve.relay.trial import Trial
from covel_desktop.ui.playground.files import SetFiles
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.theme import LARGE, SMALL, TIGHT
from covel_desktop.ui.widgets.buttons import Button, MenuButton, MenuEntry
from covel_desktop.ui.widgets.labels import Label, Line, Paragraph
from covel_desktop.ui.widgets.layout import Card, fill, row
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.workspace import Workspace

_MOST_SETS_LISTED = 20


class TrialFigures(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(gap=SMALL)
        self._workspace = workspace
        self._sets: dict[Path, int] = {}
        self._title, self._comparison = Line(role="heading"), Paragraph(role="strong")
        self._waiting, self._stopped = Banner("info"), Banner("error")
        self._warnings, self._conditions = Banner("warning"), Paragraph(role="hint")
        self._captured = Paragraph()
        label = tr("Label them on the bench")
        self._label = Button(label, lambda: self._open(next(iter(self._sets))), icon="bench")
        self._label_one = MenuButton(label, self._set_menu, "plain", "bench")
        grid, headings = QGridLayout(), Tally().in_words()
        grid.setHorizontalSpacing(LARGE)
        grid.setVerticalSpacing(TIGHT)
        grid.setColumnStretch(0, 1)
        self._rows = [(Line(), [Label() for _ in headings]) for _ in range(2)]
        for place, heading in enumerate(headings, start=1):
            grid.addWidget(Label(heading, "hint"), 0, place)
        for number, (name, cells) in enumerate(self._rows, start=1):
            for place, cell in enumerate([name, *cells]):
                grid.addWidget(cell, number, place)
        capture = row((self._captured, 1), self._label, self._label_one)
        fill(self.body, self._title, self._waiting, self._stopped, self._comparison, grid)
        fill(self.body, capture, self._warnings, self._conditions)

    def display(self, trial: Trial, is_running: bool) -> None:
        figures, names, purpose = trial.figures, trial.names, trial.plan.purpose
        self._title.display(
            tr("In trial: {purpose}", purpose=purpose)
            if is_running
            else tr("Last trial: {purpose}", purpose=purpose)
        )
        is_waiting = is_running and not figures.current.calls
        advice = tr("Click on the game's window, so that it reads its settings again.")
        self._waiting.display(sentences(advice, tr("Then play as usual.")) * is_waiting)
        self._stopped.display(figures.why_stopped)
        self._comparison.display(sentences(*figures.comparison_in_words()))
        self._show_tally(0, tr("Current model"), names["current"], figures.current)
        self._show_tally(1, tr("Candidate"), names["candidate"], figures.candidate)
        self._sets = trial.capture.cases if trial.capture else {}
        self._captured.display(trial.capture.in_words() if trial.capture else "")
        self._label.setVisible(len(self._sets) == 1)
        self._label_one.setVisible(len(self._sets) > 1)
        self._warnings.display("\n".join(figures.warnings))
        conditions = [tr("The canary stops if:"), *trial.plan.conditions.in_words().values()]
        self._conditions.display("\n• ".join(conditions) if figures.share else "")

    def _show_tally(self, number: int, role: str, model: str | None, tally: Tally) -> None:
        name, cells = self._rows[number]
        name.display(tr("{place}: {text}", place=role, text=model))
        for cell, text in zip(cells, tally.in_words().values(), strict=True):
            cell.setText(text)
        for cell in (name, *cells):
            cell.setVisible(model is not None)

    def _set_menu(self) -> list[MenuEntry]:
        largest = sorted(self._sets.items(), key=lambda pair: -pair[1])[:_MOST_SETS_LISTED]
        return [(f"{p.stem}  ({count:,})", "bench", partial(self._open, p)) for p, count in largest]

    def _open(self, path: Path) -> None:
        SetFiles(Session.of(self._workspace)).open(path)
        self._workspace.bench_requested.emit("")
