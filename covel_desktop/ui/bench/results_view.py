"""The Results tab."""

import asyncio
from collections.abc import Callable, Iterator

from PySide6.QtWidgets import QWidget

from covel_desktop.bench.metrics.slices import divide, division_titles, usual_divisions
from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.report import sections
from covel_desktop.bench.report.groups import slices_section
from covel_desktop.bench.report.parts import Section, Subset
from covel_desktop.i18n import sentences, tr
from covel_desktop.ui.bench.run_tab import RunTab
from covel_desktop.ui.bench.section_card import SectionCard
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.widgets.inputs import Picker
from covel_desktop.ui.widgets.notices import Aside, Banner


class ResultsView(RunTab):
    async def prepare(self, standing: Standing, question: str) -> Iterator[QWidget]:
        run, everyone = standing.run, self.shelf.everyone

        def work_out() -> tuple[list[str], list[Section]]:
            has_several = len(everyone) > 1 or (
                len(run.snapshot.questions) > 1 and not run.snapshot.task
            )
            found = [
                *sections.question_sections(standing, question),
                *sections.call_sections(standing),
            ]
            if has_several:
                found.insert(1, sections.overview(everyone))
            return list(sections.warnings(everyone)), found

        warnings, found = await asyncio.to_thread(work_out)
        picked = self.opener(standing, question)

        def widgets() -> Iterator[QWidget]:
            for text in warnings:
                yield Banner("warning", text)
            yield Aside(sentences(tr("Click any number to see its cases."), *sections.remarks(run)))
            for section in found:
                if section.key == "slices":
                    yield self._slices_card(section, standing, question, picked)
                else:
                    yield SectionCard(section, picked, caveats=warnings)

        return widgets()

    def _slices_card(
        self, section: Section, standing: Standing, question: str, picked: Callable[[Subset], None]
    ) -> SectionCard:
        facts, picker, slicing = (
            standing.run.facts,
            Picker(tr("Slice by")),
            Latest(self.shelf.workspace),
        )
        picker.offer(
            [
                (tr("The usual slices"), ""),
                *((title, key) for key, title in division_titles(facts).items()),
            ]
        )
        picker.setFixedWidth(190)
        card = SectionCard(section, picked, picker, caveats=[*sections.warnings([standing])])

        def sliced(key: str) -> Section:
            divisions = [divide(facts, key)] if key else usual_divisions(facts)
            return slices_section(standing.answers(question).labelled, divisions)

        async def slice_again() -> None:
            card.display(await asyncio.to_thread(sliced, picker.value()))

        picker.activated.connect(lambda: slicing.start(slice_again))
        card.destroyed.connect(lambda: slicing.stop())
        return card
