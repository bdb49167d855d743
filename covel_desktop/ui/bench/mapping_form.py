"""Which column is the state, which hold labels, and which to slice by."""

from dataclasses import replace

from PySide6.QtCore import Signal

from covel_desktop.bench.cases.mapping import ROLES, CaseMapping, label_names
from covel_desktop.bench.cases.table import folded
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.i18n import shorten, tr
from covel_desktop.ui.widgets.checklist import Checklist
from covel_desktop.ui.widgets.fields import Field
from covel_desktop.ui.widgets.inputs import Picker
from covel_desktop.ui.widgets.layout import Scroller, fill

_SEVERAL = "\n"
"""No column's name, since names are shown trimmed."""


def _ends_of(name: str) -> str:
    """Long names often differ only at the end."""
    return name if len(name) <= 20 else f"{name[:9]}…{name[-10:]}"


class MappingForm(Scroller):
    changed = Signal()

    def __init__(self, request: EvaluationRequest) -> None:
        super().__init__()
        self.setFixedWidth(270)
        self._state, self._parts = Picker(tr("State")), Checklist(tr("Columns of the state"), 5)
        self._labels = {
            name: Picker(tr("Label for “{name}”", name=_ends_of(name)))
            for name in request.questions
        }
        self._roles = {role: Picker(tr(title)) for role, title in ROLES.items()}
        self._slices = Checklist(tr("Slice the results by"), 4)
        fill(
            self.body,
            Field(tr("State"), self._state, tr("Only this is sent to the model.")),
            self._parts,
            *(
                Field(one.accessibleName(), one)
                for one in (*self._labels.values(), self._slices, *self._roles.values())
            ),
        )
        self._parts.hide()
        for picker in (self._state, *self._labels.values(), *self._roles.values()):
            picker.activated.connect(self._tell)
        for checklist in (self._parts, self._slices):
            checklist.toggled.connect(self._tell)

    def display(self, names: list[str], mapping: CaseMapping) -> None:
        spelling = {folded(name): name.strip() for name in names if name.strip()}
        columns = [(shorten(name, 60), name) for name in spelling.values()]

        def spelled(name: str) -> str:
            return spelling.get(folded(name), "")

        state = _SEVERAL if mapping.is_object else spelled(mapping.state[0])
        self._state.offer([*columns, (tr("Several columns, as JSON"), _SEVERAL)], state)
        self._parts.offer(columns, [*map(spelled, mapping.state)])
        self._parts.setVisible(mapping.is_object)
        self._slices.offer(columns, [*map(spelled, mapping.slices)])
        self._order = [*map(spelled, mapping.state)]
        for name, picker in self._labels.items():
            unlabelled = [] if any(map(spelled, label_names(name))) else [(tr("None"), "")]
            picker.offer([*unlabelled, *columns], spelled(mapping.labels.get(name, name)))
        for role, picker in self._roles.items():
            picker.offer(
                [(tr("By its usual name, if any"), ""), *columns],
                spelled(mapping.roles.get(role, "")),
            )

    def mapping(self, earlier: CaseMapping) -> CaseMapping:
        is_object = self._state.value() == _SEVERAL
        # The order of a state's keys can change an answer, so the set's own is kept.
        ticked = [
            *dict.fromkeys([n for n in self._order if n in self._parts.ticked] + self._parts.ticked)
        ]
        labels = {name: picker.value() for name, picker in self._labels.items()}
        return replace(
            earlier,
            state=tuple(ticked or self._order) if is_object else (self._state.value(),),
            is_object=is_object,
            labels={
                name: column
                for name, column in labels.items()
                if column and folded(column) != folded(name)
            },
            slices=tuple(self._slices.ticked),
            roles={role: picker.value() for role, picker in self._roles.items() if picker.value()},
        )

    def _tell(self) -> None:
        self._parts.setVisible(self._state.value() == _SEVERAL)
        self.changed.emit()
