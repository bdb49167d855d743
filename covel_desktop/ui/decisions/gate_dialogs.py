"""Adding a floor for a slice, a mistake that must never happen, or what a provider declares."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from covel_desktop.bench.cases.labels import KINDS, labels_of
from covel_desktop.bench.runs.jobs import Source
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import shorten, tr
from covel_desktop.selection.cases import require_fit
from covel_desktop.selection.policy import Declared, NeverError, Policy, SliceFloor
from covel_desktop.structured.validators import FAULT_LABELS, Fault
from covel_desktop.ui.decisions.dossier import Dossier
from covel_desktop.ui.decisions.gate_fields import AMOUNT, PERCENT
from covel_desktop.ui.run_options import NumberField
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.fields import Field, side_by_side
from covel_desktop.ui.widgets.inputs import Entry, LineInput, Picker
from covel_desktop.ui.widgets.layout import Item
from covel_desktop.ui.widgets.notices import Banner

_MOST_VALUES = 200


def add_slice_floor(dossier: Dossier, source: Source) -> None:
    facts, by, value = source.checked.cases.facts, Picker(tr("Slice by")), Picker(tr("Slice"))
    floor = NumberField(tr("Least quality, in %"), PERCENT, "70")
    by.offer(
        [
            *((name, name) for name in dict.fromkeys([*facts.slices, *facts.columns])),
            (tr("Kind"), "kind"),
        ]
    )

    def offer_values() -> None:
        cells = dict.fromkeys(filter(None, map(str.strip, facts.columns.get(by.value(), []))))
        own = [(shorten(cell, 60), cell) for cell in list(cells)[:_MOST_VALUES]]
        value.offer([(tr("Each of them"), ""), *(_kinds() if by.value() == "kind" else own)])

    def change(policy: Policy) -> Policy:
        added = SliceFloor(by=by.value(), value=value.value(), floor=(floor.value() or 0) / 100)
        return policy.with_value("quality_floors.slices", [*policy.quality_floors.slices, added])

    by.activated.connect(offer_values)
    offer_values()
    _ask(
        dossier,
        source,
        tr("A floor for a slice"),
        change,
        side_by_side(_field(by), _field(value)),
        floor,
    )


def add_never_error(dossier: Dossier, source: Source) -> None:
    names = tr("Question"), tr("Label"), tr("Answer"), tr("Kind"), tr("Class")
    question, label, answer, kind, fault = map(Picker, names)
    anything: Entry = tr("Any"), ""
    asked = source.request.questions
    question.offer(
        [*((shorten(name, 60), name) for name in asked), anything],
        "" if source.task else next(iter(asked)),
    )
    kind.offer([anything, *_kinds()])
    fault.offer([anything, *((tr(text), one.value) for one, text in FAULT_LABELS.items())])

    def offer_answers() -> None:
        words = labels_of(asked[question.value()]) if question.value() else None
        own = [(title, words.cell(n)) for n, title in enumerate(words.titles)] if words else []
        for picker in (label, answer):
            picker.offer([anything, *own])

    def change(policy: Policy) -> Policy:
        if not (question.value() or kind.value() or fault.value()):
            raise CovelError(tr("Narrow it down, or no model could ever pass."))
        added = NeverError.model_construct(
            question=question.value(),
            label=label.value(),
            answer=answer.value(),
            kind=kind.value(),
            fault=Fault(fault.value()) if fault.value() else None,
        )
        return policy.with_value("forbidden.errors", [*policy.forbidden.errors, added])

    question.activated.connect(offer_answers)
    offer_answers()
    last = side_by_side(_field(kind), _field(fault)) if source.task else _field(kind)
    title = tr("A mistake that is never acceptable")
    _ask(
        dossier,
        source,
        title,
        change,
        _field(question),
        side_by_side(_field(label), _field(answer)),
        last,
    )


def declare_provider(dossier: Dossier, source: Source) -> None:
    provider, region = Picker(tr("Provider")), LineInput(tr("Data region"))
    provider.offer([(one.label, name) for name, one in dossier.workspace.home.providers.items()])
    rate = NumberField(tr("Calls a minute that it allows"), AMOUNT, blank=tr("Not stated"))

    def change(policy: Policy) -> Policy:
        declared = Declared(region=region.text().strip(), calls_per_minute=rate.value())
        return policy.changed(declared=policy.declared | {provider.value(): declared})

    title = tr("What a provider declares")
    _ask(dossier, source, title, change, _field(provider), side_by_side(_field(region), rate))


def _kinds() -> list[tuple[str, str]]:
    return [(tr(title), key) for key, title in KINDS.items()]


def _field(control: QWidget) -> Field:
    return Field(control.accessibleName(), control)


def _ask(
    dossier: Dossier, source: Source, title: str, change: Callable[[Policy], Policy], *items: Item
) -> None:
    dialog, failure = Dialog(dossier.workspace.front, title, 520), Banner("error")

    def checked(policy: Policy) -> Policy:
        require_fit(changed := change(policy), source)
        return changed

    def save() -> None:
        try:
            dossier.amend(checked)
        except CovelError as error:
            failure.display(error.message)
            dialog.fit_height()
        else:
            dialog.accept()

    dialog.compose(
        *items, failure, buttons=[dialog.cancel_button(), Button(tr("Add"), save, "primary")]
    )
    dialog.open()
