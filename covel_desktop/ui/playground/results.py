"""The right-hand column: whatever the last run has come to."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from covel_desktop.contract.errors import Outcome
from covel_desktop.i18n import tr
from covel_desktop.playground import comparing, readings
from covel_desktop.playground.runs import Run
from covel_desktop.ui.playground.answers import ReadingCard, note_widget
from covel_desktop.ui.playground.chart_card import ChartCard, ComparisonCard
from covel_desktop.ui.playground.run_status import Legend, RunProgress, failure_banner, run_summary
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.theme import MEDIUM, TIGHT
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.gradual import Gradual
from covel_desktop.ui.widgets.layout import STRETCH, Scroller, clear, column, fill, row
from covel_desktop.ui.widgets.notices import Banner, EmptyState

Wording = dict[str | None, str]

_FIRST_CARDS, _MORE_CARDS = 20, 20


class Results(Scroller):
    def __init__(
        self, session: Session, parent: QWidget, above: QLayout, load_example: Callable[[], None]
    ) -> None:
        super().__init__(parent=parent)
        self.run: Run | None = None
        self.stale = Banner("info")
        """For the page to place above this column, where it cannot scroll away."""
        self._session = session
        self._previous: Run | None = None
        self._earlier: Run | None = None
        """The run that the shown one is being compared with."""
        self._wording: Wording = {}
        self._under_way: tuple[Run, Wording] | None = None
        self._drawing = Gradual(self)
        self._progress = RunProgress()
        self._legend: Legend | None = None
        self._cards: dict[str, ChartCard] = {}
        self._limit = _FIRST_CARDS
        self._head, self._charts, self._foot = (column(gap=MEDIUM) for _ in range(3))
        self._more = Button("", self._show_more, "link")
        self._example = Button(tr("Load an example"), load_example, icon="examples")
        advice = tr("Write a state and a question, then press Ctrl+Enter.")
        self._invitation = EmptyState(
            "playground", tr("Probabilities appear here"), advice, self._example
        )
        fill(
            self.body,
            above,
            self._progress,
            self._head,
            self._charts,
            self._more,
            self._foot,
            self._invitation,
        )
        session.reviewed.connect(self._mark_stale)
        self._draw()

    @property
    def is_blank(self) -> bool:
        return self.run is None and self._under_way is None

    def begin(self, run: Run, wording: Wording) -> None:
        """One model's old answers stay until the new ones come. Several fill in one by one."""
        self._under_way = run, wording
        self.verticalScrollBar().setValue(0)
        if len(run.askings) > 1:
            self.show_run(run, wording)
        else:
            self._progress.display(run.askings[0])
            self._invitation.hide()

    def follow(self, run: Run) -> None:
        if self._under_way is None or run is not self._under_way[0]:
            return
        if run is self.run:
            self._draw_in_place()
        else:
            self._progress.display(run.askings[0])

    def finish(self, run: Run) -> None:
        under_way, self._under_way = self._under_way, None
        self._progress.hide()
        if under_way and run is self.run:
            self._draw_in_place()
        elif under_way and run.askings[0].outcome not in (None, Outcome.CANCELLED):
            self.show_run(*under_way)
        self._invitation.setVisible(self.is_blank)

    def show_run(self, run: Run, wording: Wording) -> None:
        if self.run and self.run.answered:
            self._previous = self.run
        self.run, self._wording, self._limit = run, wording, _FIRST_CARDS
        self._draw()

    def compare_with(self, earlier: Run | None) -> None:
        """It holds for the next runs too, until it is ended."""
        self._earlier = earlier
        self._draw()

    def forget(self) -> None:
        self.run = self._previous = self._earlier = self._under_way = None
        self._draw()

    def inspect(self) -> None:
        from covel_desktop.ui.playground.inspector import Inspector

        if self.run:
            Inspector(self._session.workspace, self.run).open()

    @property
    def _sides(self) -> list[comparing.Side]:
        return comparing.sides_of(self.run, self._earlier) if self.run else []

    def _draw(self) -> None:
        for layout in (self._head, self._charts, self._foot):
            clear(layout)
        self._cards, self._legend = {}, None
        self._invitation.setVisible(self.is_blank)
        self._more.hide()
        self._drawing.start(self._fill(self.run) if self.run else iter(()))
        self._mark_stale()

    def _fill(self, run: Run) -> Iterator[None]:
        workspace, first = self._session.workspace, run.askings[0]
        if len(self._sides) > 1:
            self._legend = Legend(workspace)
            self._legend.display(self._sides)
            self._head.addWidget(self._legend)
            if self._earlier:
                changes = comparing.overall_changes(self._earlier.request, run.request)
                self._head.addWidget(Banner("info", "\n".join(changes)))
        elif first.failure:
            self._head.addWidget(failure_banner(workspace, first.failure))
        elif reply := first.reply:
            self._head.addWidget(run_summary(workspace, first))
            for note in readings.call_notes(reply):
                (self._head if note.is_warning else self._foot).addWidget(note_widget(note))
        self._head.insertLayout(1, row(*self._links(run), STRETCH, gap=TIGHT))
        yield
        yield from self._add_cards(run)

    def _links(self, run: Run) -> Iterator[Button]:
        yield Button(tr("Inspect"), self.inspect, "link", "search")
        if self._earlier:
            yield Button(tr("Stop comparing"), partial(self.compare_with, None), "link", "close")
        elif self._previous and (run.answered or self._under_way):
            yield Button(
                tr("Compare with the last run"),
                partial(self.compare_with, self._previous),
                "link",
                "history",
            )

    def _add_cards(self, run: Run) -> Iterator[None]:
        if not run.answered:
            return
        names, workspace, reply = (
            list(run.request.questions),
            self._session.workspace,
            run.askings[0].reply,
        )
        for name in names[len(self._cards) : self._limit]:
            if self._legend or reply is None:
                card: ChartCard = ComparisonCard(workspace, name)
            else:
                card = ReadingCard(workspace, readings.read_answer(name, run.request, reply))
            self._update(card, run)
            self._cards[name] = card
            self._charts.addWidget(card)
            card.mark_stale(self._is_stale(name))
            yield
        left = len(names) - len(self._cards)
        self._more.display(tr("Show more ({count} left)", count=left))
        self._more.setVisible(left > 0)

    def _update(self, card: ChartCard, run: Run) -> None:
        results = [side.asking.result for side in self._sides if side.asking.result]
        card.mark(readings.standing_marks(results))
        if isinstance(card, ComparisonCard):
            question, changes = run.request.questions[card.name], list[str]()
            if self._earlier:
                changes = list(
                    comparing.question_changes(
                        self._earlier.request.questions.get(card.name), question
                    )
                )
            card.display(
                comparing.compare(card.name, question, self._sides),
                changes,
                comparing.side_notes(card.name, self._sides),
            )

    def _draw_in_place(self) -> None:
        """So that a slow model's answer does not move what the user is reading."""
        if self.run and self._legend:
            self._legend.display(self._sides)
            self._drawing.start(self._refresh(self.run))

    def _refresh(self, run: Run) -> Iterator[None]:
        for card in list(self._cards.values()):
            self._update(card, run)
            yield
        yield from self._add_cards(run)

    def _show_more(self) -> None:
        if self.run:
            self._limit += _MORE_CARDS
            self._drawing.start(self._add_cards(self.run))

    def _is_stale(self, name: str | None) -> bool:
        review = self._session.review
        # Until the checks have caught up with an edit, the marks stay as they were.
        return review.draft is self._session.draft and any(
            review.wording.get(part) != self._wording.get(part) for part in (None, name)
        )

    def _mark_stale(self) -> None:
        self._example.setVisible(not self._session.draft.questions)
        for name, card in self._cards.items():
            card.mark_stale(self._is_stale(name))
        is_stale = self.run is not None and bool(self.run.answered) and self._is_stale(None)
        self.stale.display(tr("The state has changed since these answers.") if is_stale else "")
