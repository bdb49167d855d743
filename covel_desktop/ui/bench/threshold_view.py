"""The Threshold tab. It works from stored answers alone."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.metrics.thresholds import Part, halves
from covel_desktop.bench.report import deciding, sections
from covel_desktop.bench.report.parts import Point, Section
from covel_desktop.bench.runs.rescoring import is_comparable
from covel_desktop.bench.runs.samples import as_measured
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import listing, sentences, tr
from covel_desktop.playground.readings import judge_text
from covel_desktop.playground.thresholds import Threshold, chosen_for, with_threshold
from covel_desktop.ui.bench.case_book import questions_of
from covel_desktop.ui.bench.run_tab import RunTab
from covel_desktop.ui.bench.section_card import SectionCard
from covel_desktop.ui.bench.targets import target_key
from covel_desktop.ui.bench.threshold_card import ThresholdCard
from covel_desktop.ui.charts.plot import PlotChart
from covel_desktop.ui.widgets.notices import Aside, Banner


def _coverage_point(threshold: Threshold, *parts: Part) -> Point | None:
    splits = [part.split(threshold) for part in parts]
    decided = sum(split.decided for split in splits)
    right = sum(split.right_yes + split.right_no for split in splits)
    return (decided / sum(map(len, parts)), right / decided) if decided else None


class ThresholdView(RunTab):
    _last: tuple[object, Threshold] = None, Threshold(0.5)
    """Kept while a label is corrected, or another tab is looked at."""

    async def prepare(self, standing: Standing, question: str) -> Iterator[QWidget]:
        run = standing.run
        if run.snapshot.task:
            raise CovelError(
                tr("A task's replies have no probabilities, so there is no threshold.")
            )
        answers = await asyncio.to_thread(lambda: standing.answers(question).labelled)
        choosing, held_out = await asyncio.to_thread(halves, answers, run.fingerprints)
        if not len(choosing):
            raise CovelError(
                tr("A threshold needs labelled cases whose answers have probabilities.")
            )
        reading = tr(
            "The more of the least sure answers are set aside, the fewer are decided and the more "
            "of those are right. This is over all cases; the ring is your threshold."
        )
        plot = await asyncio.to_thread(deciding.coverage_plot, answers)
        picked, subject = (
            self.opener(standing, question),
            (run.entry.id, standing.candidate, question),
        )

        def widgets() -> Iterator[QWidget]:
            if judging := standing.candidate.judging:
                yield Banner("warning", judge_text(judging))
            yield from (Banner("warning", text) for text in sections.warnings([standing]))
            if too_few := deciding.too_few_text(choosing, held_out):
                yield Banner("warning", too_few)
            card = ThresholdCard(choosing, held_out, picked, partial(self._use, standing, question))
            section = Section("coverage", plot.name, reading, [plot])
            trade = SectionCard(section, picked, caveats=[*sections.warnings([standing])])

            def follow(threshold: Threshold) -> None:
                self._last = subject, threshold
                trade.findChildren(PlotChart)[0].mark(
                    _coverage_point(threshold, choosing, held_out)
                )

            card.changed.connect(follow)
            card.display(
                self._last[1] if self._last[0] == subject else self._first(standing, question)
            )
            yield card
            yield trade
            if remarks := sentences(*sections.remarks(run)):
                yield Aside(remarks)

        return widgets()

    def _first(self, standing: Standing, question: str) -> Threshold:
        asked = standing.run.snapshot.request.questions[question]
        try:
            chosen = chosen_for(self.book.session.draft.outer, question, asked)
        except CovelError:
            chosen = None
        return (
            chosen.threshold if chosen and self.book.holds_set_of(standing.run) else Threshold(0.5)
        )

    def _use(self, standing: Standing, question: str, threshold: Threshold) -> None:
        from covel_desktop.ui.playground.code_dialog import CodeDialog

        session, run = self.book.session, standing.run
        asked = run.snapshot.request.questions[question]
        try:
            if not self.book.holds_set_of(run):
                raise CovelError(
                    tr(
                        "Open this run's question set first: {name}",
                        name=run.snapshot.set_path or run.snapshot.set_name,
                    )
                )
            if standing.candidate.judging:
                raise CovelError(
                    tr("A judge's threshold says nothing about a model that the game can use.")
                )
            if not is_comparable(questions_of(session.desk).questions.get(question), asked):
                raise CovelError(tr("The set no longer has this question."))
        except CovelError as error:
            session.workspace.complain(error)
            return
        outer = with_threshold(
            session.draft.outer, question, asked, threshold, listing([*standing.versions], 2)
        )
        session.set_draft(replace(session.draft, outer=outer))

        async def show_code() -> None:
            if checked := await session.checked_request():
                request = await asyncio.to_thread(as_measured, checked[0], run.entry.id)
                CodeDialog(session, request, None, target_key(standing.candidate)).open()

        session.workspace.tasks.start(show_code())
