"""The first step: the gates that a model has to pass."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QBoxLayout, QWidget

from covel_desktop.bench.runs.jobs import Source
from covel_desktop.contract.numbers import Range
from covel_desktop.i18n import listing, shorten, tr
from covel_desktop.playground.readings import percent
from covel_desktop.selection.policy import Capability, Policy
from covel_desktop.selection.quality_gates import describe_never
from covel_desktop.selection.service_gates import CAPABILITY_LABELS
from covel_desktop.ui.decisions import gate_dialogs
from covel_desktop.ui.decisions.dossier import Dossier
from covel_desktop.ui.decisions.gate_fields import AMOUNT, COUNT, PERCENT, GateField, GateTick
from covel_desktop.ui.theme import LARGE, TIGHT
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.fields import Field, side_by_side
from covel_desktop.ui.widgets.inputs import Picker
from covel_desktop.ui.widgets.labels import Label, Line
from covel_desktop.ui.widgets.layout import STRETCH, Card, Scroller, clear, column, fill, row
from covel_desktop.ui.widgets.notices import Aside


class RequirementsView(Scroller):
    def __init__(self, dossier: Dossier, parent: QWidget) -> None:
        super().__init__(parent=parent)
        self._dossier = dossier
        self._fields: list[GateField] = []
        self._question = self._picker(tr("Quality is about"), "question")
        self._goal = self._picker(tr("Switch for the sake of"), "goal")
        self._rules, self._declared = column(gap=0), column(gap=0)
        advice = tr("Set these before you look at results. A blank field is no gate.")
        fill(
            self.body, Aside(advice), self._quality_card(), self._service_card(), self._other_card()
        )
        dossier.changed.connect(self._redraw)
        self._redraw()

    def finish_editing(self) -> bool:
        return False not in [field.commit() for field in self._fields]

    def _quality_card(self) -> Card:
        return Card(
            Label(tr("Quality"), "heading"),
            side_by_side(
                Field(self._question.accessibleName(), self._question),
                self._field("quality_floors.overall", tr("Least quality, in %"), PERCENT),
                self._field(
                    "forbidden.high_risk_regressions", tr("High-risk cases that may worsen"), COUNT
                ),
            ),
            self._rules,
            row(
                self._adder(tr("A floor for a slice"), gate_dialogs.add_slice_floor),
                self._adder(tr("A mistake that is never acceptable"), gate_dialogs.add_never_error),
                STRETCH,
            ),
        )

    def _service_card(self) -> Card:
        ticks = {
            "service.pinned_version": tr("A pinned version"),
            "service.reports_usage_and_version": tr("Usage and version reported"),
        }
        return Card(
            Label(tr("Speed, cost and abilities"), "heading"),
            side_by_side(
                self._field("service.failure_rate", tr("Most calls with no answer, in %"), PERCENT),
                self._field("service.deadline_seconds", tr("Deadline (p95), in seconds"), AMOUNT),
                self._field("budget.cost_per_success", tr("Most US dollars per success"), AMOUNT),
            ),
            row(*map(self._capability_tick, CAPABILITY_LABELS), STRETCH, gap=LARGE),
            row(*(self._tick(text, place) for place, text in ticks.items()), STRETCH, gap=LARGE),
        )

    def _other_card(self) -> Card:
        return Card(
            Label(tr("Providers, and when to switch"), "heading"),
            side_by_side(
                self._field("service.providers", tr("Allowed providers"), None),
                self._field("service.regions", tr("Allowed data regions"), None),
                self._field("service.calls_per_minute", tr("Calls a minute that you need"), AMOUNT),
            ),
            self._declared,
            row(
                self._adder(tr("What a provider declares"), gate_dialogs.declare_provider), STRETCH
            ),
            side_by_side(
                Field(self._goal.accessibleName(), self._goal),
                self._field("least_gain", tr("Least gain worth it, in %"), PERCENT),
                self._field("retest.after_days", tr("Retest after this many days"), AMOUNT),
            ),
        )

    def _field(self, place: str, caption: str, allowed: Range | None) -> GateField:
        self._fields.append(GateField(self._dossier, place, caption, allowed))
        return self._fields[-1]

    def _picker(self, name: str, place: str) -> Picker:
        picker = Picker(name)
        picker.activated.connect(lambda: self._set(place, picker.value()))
        return picker

    def _tick(self, text: str, place: str) -> GateTick:
        return GateTick(
            self._dossier, text, lambda p: p.value_at(place), lambda p, on: p.with_value(place, on)
        )

    def _capability_tick(self, name: Capability) -> GateTick:
        def turned(policy: Policy, is_on: bool) -> Policy:
            others = [one for one in policy.required_capabilities if one != name]
            return policy.changed(required_capabilities=others + [name] * is_on)

        text = tr(CAPABILITY_LABELS[name])
        return GateTick(self._dossier, text, lambda p: name in p.required_capabilities, turned)

    def _adder(self, text: str, ask: Callable[[Dossier, Source], None]) -> Button:
        def add() -> None:
            if self._dossier.source:
                ask(self._dossier, self._dossier.source)

        return Button(text, add, "link", "add")

    def _set(self, place: str, value: Any) -> None:
        dossier = self._dossier
        dossier.workspace.attempt(lambda: dossier.amend(lambda p: p.with_value(place, value)))

    def _redraw(self) -> None:
        if (policy := self._dossier.policy) is None:
            return
        source = self._dossier.source
        names = dict.fromkeys([*(source.request.questions if source else ()), policy.question])
        whole = tr("Whole task") if source and source.task else tr("All questions at once")
        self._question.offer(
            [(whole, ""), *((shorten(n, 60), n) for n in names if n)], policy.question
        )
        goals = [(tr("Quality"), "quality"), (tr("Cost"), "cost"), (tr("Speed"), "latency")]
        self._goal.offer(goals, policy.goal)
        for layout in (self._rules, self._declared):
            clear(layout)
        floors, errors = policy.quality_floors.slices, policy.forbidden.errors
        for floor in floors:
            name = tr("{place}: {text}", place=floor.by, text=floor.value or tr("Each of them"))
            text = tr("At least {floor} on “{slice}”", floor=percent(floor.floor), slice=name)
            self._list(
                self._rules, text, "quality_floors.slices", [o for o in floors if o is not floor]
            )
        for error in errors:
            self._list(
                self._rules,
                describe_never(error),
                "forbidden.errors",
                [o for o in errors if o is not error],
            )
        for provider, said in policy.declared.items():
            rate = said.calls_per_minute and tr(
                "{count:,g} calls a minute", count=said.calls_per_minute
            )
            text = tr(
                "{place}: {text}",
                place=provider,
                text=listing([*filter(None, [said.region, rate or ""])]),
            )
            self._list(
                self._declared,
                text,
                "declared",
                {n: o for n, o in policy.declared.items() if n != provider},
            )

    def _list(self, layout: QBoxLayout, text: str, place: str, without_it: Any) -> None:
        remove = Button(tr("Remove"), partial(self._set, place, without_it), "icon", "close")
        layout.addLayout(row((Line(text), 1), remove, gap=TIGHT))
