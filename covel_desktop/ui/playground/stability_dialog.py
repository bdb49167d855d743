"""How much the answers move when nothing changes but the order of the options."""

import asyncio
from collections.abc import Iterator

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.i18n import sentences, tr, tr_count
from covel_desktop.playground.readings import standing_marks, standing_notes
from covel_desktop.playground.stability import Probe, can_shuffle, flips, spread
from covel_desktop.ui.playground.chart_card import ComparisonCard
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.run_options import saved_caps
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.fields import Field, side_by_side
from covel_desktop.ui.widgets.gradual import Gradual
from covel_desktop.ui.widgets.inputs import Picker
from covel_desktop.ui.widgets.labels import Label, Paragraph
from covel_desktop.ui.widgets.layout import Scroller, clear
from covel_desktop.ui.widgets.notices import Banner, EmptyState

_COUNTS = (2, 3, 5, 10, 20)
_USUAL_COUNT = "5"


def _spread_text(moved: float) -> str:
    if points := round(100 * moved, 1):
        return tr("No probability moved by more than {points:g} points.", points=points)
    return tr("The probabilities did not move.")


class StabilityDialog(Dialog):
    def __init__(self, session: Session, request: EvaluationRequest) -> None:
        super().__init__(session.workspace.front, tr("Stability"), 680)
        self._workspace = session.workspace
        self._request = request
        self._targets = {target.key: target for target in session.targets}
        self._task: asyncio.Task[None] | None = None
        self._cards: dict[str, ComparisonCard] = {}
        self._drawing = Gradual(self)
        self._target = Picker(tr("Model"))
        self._repeats = Picker(tr("Calls in the same order"))
        self._shuffles = Picker(tr("Calls with shuffled options"))
        self._target.offer([(target.label, key) for key, target in self._targets.items()])
        self._repeats.offer([(str(n), str(n)) for n in _COUNTS], _USUAL_COUNT)
        self._shuffles.offer(
            [(str(n), str(n)) for n in (0, *_COUNTS)], _USUAL_COUNT if can_shuffle(request) else "0"
        )
        self._shuffles.setEnabled(can_shuffle(request))
        self._failure, self._cautions = Banner("error"), Paragraph(role="caution")
        self._list = Scroller(
            EmptyState(
                "test",
                tr("The spread appears here"),
                tr("An answer that flips when only the order changes is not one to build on."),
            )
        )
        self._tally = Label(role="hint")
        self._go = Button("", self._start_or_stop, "primary")
        pickers = self._target, self._repeats, self._shuffles
        about = tr(
            "Asks again and again, with no fallback, to show how far the answers move by "
            "themselves. Each call costs as much as a run, and the test bench's caps apply."
        )
        self.compose_large(
            Paragraph(about, "hint"),
            side_by_side(*(Field(picker.accessibleName(), picker) for picker in pickers)),
            self._failure,
            self._cautions,
            (self._list, 1),
            aside=(self._tally,),
            buttons=[Button(tr("Close"), self.accept), self._go],
        )
        for picker in pickers:
            picker.activated.connect(self._label_button)
        self.finished.connect(self._stop)
        self._label_button()

    def _new_probe(self) -> Probe:
        counts = int(self._repeats.value()), int(self._shuffles.value())
        return Probe(self._request, self._targets[self._target.value()], *counts)

    def _label_button(self) -> None:
        probe = self._new_probe()
        calls = probe.repeats + probe.shuffles
        self._go.display(
            tr("Stop") if self._task else tr_count("Make {count} call", "Make {count} calls", calls)
        )

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = None

    def _start_or_stop(self) -> None:
        if self._task:
            self._stop()
        else:
            clear(self._list.body)
            self._cards = {}
            self._task = self._workspace.tasks.start(self._run(self._new_probe()))
        self._label_button()

    async def _run(self, probe: Probe) -> None:
        self._show(probe)
        try:
            await probe.run(
                self._workspace.gateway,
                saved_caps(self._workspace.preferences),
                lambda: self._show(probe),
            )
        except CovelError as error:
            self._failure.display(error.message)
        self._task = None
        self._label_button()

    def _show(self, probe: Probe) -> None:
        failures = [one.failure for one in probe.failures if one.failure]
        counts = {
            "done": len(probe.done) - len(failures),
            "total": probe.repeats + probe.shuffles,
            "failed": len(failures),
        }
        reply = next(filter(None, (one.reply for _, one in probe.done)), None)
        cautions = [note.text for note in standing_notes(reply.result)] if reply else []
        self._cautions.display(sentences(*cautions))
        self._tally.setText(tr("{done} of {total} answered, {failed} failed", **counts))
        self._failure.display(failures[-1].error.message if failures else "")
        if counts["done"]:
            self._drawing.start(self._draw(probe))

    def _draw(self, probe: Probe) -> Iterator[None]:
        for name in self._request.questions:
            if name not in self._cards:
                self._cards[name] = ComparisonCard(self._workspace, name)
                self._list.body.addWidget(self._cards[name])
            comparison, card = probe.comparison(name), self._cards[name]
            moved, flipped = spread(comparison), flips(comparison)
            card.display(comparison, [], [] if moved is None else [_spread_text(moved)])
            card.mark(standing_marks([one.result for _, one in probe.done if one.result]))
            flipped_text = tr_count("{count} flip", "{count} flips", flipped)
            card.verdict.display(
                *((flipped_text, "warning") if flipped else (tr("No flips"), "success"))
            )
            yield
