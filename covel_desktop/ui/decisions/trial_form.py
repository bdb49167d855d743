"""What a trial should do, chosen and agreed to before it starts."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from covel_desktop.contract import numbers
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import BUILTIN_TARGET
from covel_desktop.home.purposes import DEFAULT_EVALUATION_PURPOSE
from covel_desktop.i18n import mark, tr
from covel_desktop.selection.policy import Policy
from covel_desktop.serve.relay.conditions import Conditions
from covel_desktop.serve.relay.plan import (
    Mode,
    Plan,
    possible_candidates,
    primary_model,
    routable_purposes,
)
from covel_desktop.storage.folders import home_data_folder
from covel_desktop.ui.decisions.trial_conditions import ConditionFields
from covel_desktop.ui.run_options import NumberField, caps_of
from covel_desktop.ui.theme import MEDIUM, TIGHT
from covel_desktop.ui.widgets.buttons import Button, Segments
from covel_desktop.ui.widgets.dialogs import choose_path
from covel_desktop.ui.widgets.fields import Field, side_by_side
from covel_desktop.ui.widgets.inputs import Picker, Tick
from covel_desktop.ui.widgets.labels import Line, Paragraph
from covel_desktop.ui.widgets.layout import Card, column, fill, row
from covel_desktop.ui.workspace import Workspace

_MODES = {
    Mode.RELAY: (
        mark("Relay only"),
        mark("The game's questions pass through this app, and get the same answers as before."),
    ),
    Mode.SHADOW: (
        mark("Shadow"),
        mark("The game gets the current model's answers. A candidate is asked on the side."),
    ),
    Mode.CANARY: (
        mark("Canary"),
        mark("A candidate answers more and more of the game, and is dropped if it does badly."),
    ),
}


class TrialForm(Card):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._policy: Policy | None = None
        self._path: Path | None = None
        self._mode = Mode.RELAY
        self._folder = home_data_folder("captures", workspace.home.folder)
        self._purpose, self._candidate = Picker(tr("Purpose")), Picker(tr("Candidate"))
        self._modes = modes = Segments(
            {mode: tr(words[0]) for mode, words in _MODES.items()}, self._mode
        )
        self._meaning = Paragraph(role="muted")
        self._caps = [
            NumberField(tr("Most calls"), numbers.CALL_CAP, "1000", tr("No limit")),
            NumberField(tr("Most US dollars"), numbers.COST_CAP, "1", tr("No limit")),
        ]
        self._trying = QWidget()
        candidate = Field(tr("Candidate"), self._candidate)
        column(side_by_side((candidate, 3), *self._caps), on=self._trying)
        self._conditions = ConditionFields()
        self._capture = Tick(tr("Capture the game's states as cases"))
        self._where = Line(str(self._folder), "hint")
        self._move = Button(tr("Choose a folder…"), self._choose_folder, "link")
        fill(
            self.body,
            column(row((self._purpose, 1), modes, gap=MEDIUM), self._meaning, gap=TIGHT + 2),
            self._trying,
            self._conditions,
            row(self._capture, (self._where, 1), self._move, gap=MEDIUM),
        )
        policy = self._where.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._where.setSizePolicy(policy)
        modes.picked.connect(self._set_mode)
        for signal in (
            self._purpose.activated,
            self._candidate.activated,
            self._capture.toggled,
            self._conditions.changed,
            *(field.line.textEdited for field in self._caps),
        ):
            signal.connect(self._tell)
        self._arrange()

    def follow(self, policy: Policy | None, path: Path | None) -> None:
        was, self._policy, self._path = self._policy, policy, path
        limits = [Conditions.of(one) if one else Conditions() for one in (was, policy)]
        if limits[0] != limits[1]:
            self._conditions.fill_in(limits[1])
        is_new = (was and was.primary) != (policy and policy.primary)
        primary = primary_model(self._workspace.home, policy) if policy and is_new else None
        self.offer_choices(primary.ref if primary else "")

    def propose_shadow(self) -> None:
        """Relaying alone would not try the model that was just chosen."""
        if self._mode is Mode.RELAY:
            self._modes.select(Mode.SHADOW)
            self._set_mode(Mode.SHADOW)

    def offer_choices(self, candidate: str = "") -> None:
        home, policy = self._workspace.home, self._policy
        names = [policy.purpose] if policy else routable_purposes(home)
        purposes = [
            (f"{name} → {model.target}" if (model := home.purpose(name).model) else name, name)
            for name in names
        ]
        candidates = [(one.target, one.ref) for one in possible_candidates(home)]
        if not self._workspace.gateway.builtin.folder.missing():
            builtin = tr("Built-in model (no key needed)")
            candidates.append((builtin, BUILTIN_TARGET))
            # Blank, which no purpose is called.
            purposes += [] if policy else [(f"{DEFAULT_EVALUATION_PURPOSE} → {builtin}", "")]
        fallback = [(DEFAULT_EVALUATION_PURPOSE, DEFAULT_EVALUATION_PURPOSE)]
        self._purpose.offer(
            purposes or fallback,
            self._purpose.value() if self._purpose.count() else DEFAULT_EVALUATION_PURPOSE,
        )
        self._purpose.setEnabled(policy is None)
        self._candidate.offer(
            [(tr("Choose a model…"), None), *candidates], candidate or self._candidate.value()
        )
        self._arrange()

    def plan(self) -> Plan:
        """Raises for a field that cannot be read."""
        purpose, has_candidate = self._purpose.value(), self._mode is not Mode.RELAY
        if has_candidate and self._can_try and not self._candidate.value():
            raise CovelError(tr("Choose a candidate."))
        calls, dollars = (field.value() if has_candidate else None for field in self._caps)
        return Plan(
            purpose=purpose or DEFAULT_EVALUATION_PURPOSE,
            serves_builtin=not purpose,
            mode=self._mode,
            candidate=self._candidate.value(),
            capture=self._folder if self._capture.isChecked() else None,
            policy=self._policy,
            policy_path=self._path,
            conditions=self._conditions.value() if self._mode is Mode.CANARY else Conditions(),
            caps=caps_of(calls, dollars),
        )

    @property
    def _can_try(self) -> bool:
        return self._mode is Mode.SHADOW or (self._mode is Mode.CANARY and bool(self._policy))

    def _set_mode(self, mode: str) -> None:
        self._mode = Mode(mode)
        self._tell()

    def _choose_folder(self) -> None:
        choose_path(self, tr("Choose a folder…"), self._set_folder, is_folder=True)

    def _set_folder(self, folder: Path) -> None:
        self._folder = folder
        self._where.display(str(folder))

    def _tell(self) -> None:
        self._arrange()
        self.changed.emit()

    def _arrange(self) -> None:
        self._meaning.display(tr(_MODES[self._mode][1]))
        self._trying.setVisible(self._can_try)
        self._conditions.setVisible(self._can_try and self._mode is Mode.CANARY)
        for part in (self._where, self._move):
            part.setVisible(self._capture.isChecked())
