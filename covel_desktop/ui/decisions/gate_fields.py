"""Fields that each show one value of the policy, and save it when they are left."""

import re
from collections.abc import Callable
from typing import Any

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.numbers import Range
from covel_desktop.i18n import tr
from covel_desktop.selection.policy import Policy
from covel_desktop.ui.decisions.dossier import Dossier
from covel_desktop.ui.widgets.fields import Field
from covel_desktop.ui.widgets.inputs import LineInput, Tick

PERCENT = Range(0, 100)
AMOUNT = Range(1e-9, 1e9)
COUNT = Range(0, 1_000_000, is_whole=True)


class GateField(Field):
    """A number in this range, or with None a list of words. Blank turns the gate off."""

    def __init__(
        self, dossier: Dossier, place: str, caption: str, allowed: Range | None, hint: str = ""
    ) -> None:
        self._line = LineInput(caption, tr("No limit"))
        super().__init__(caption, self._line, hint)
        self._dossier, self._place, self._allowed = dossier, place, allowed
        self._shown: tuple[object, str] = None, ""
        self._line.editingFinished.connect(self.commit)
        dossier.changed.connect(self._redraw)
        self._redraw()

    def commit(self) -> bool:
        if self._line.text() == self._shown[1] or self._dossier.policy is None:
            return True
        try:
            value = self._read(self._line.text().strip())
            self._dossier.amend(lambda policy: policy.with_value(self._place, value))
        except CovelError as error:
            self.show_error(error.message)
            return False
        self._shown = None, ""
        self._redraw()
        return True

    def _read(self, typed: str) -> Any:
        if self._allowed is None:
            return [word for word in map(str.strip, re.split("[,，、;；]", typed)) if word]
        if not typed:
            return None
        number = self._allowed.read(typed.strip("%％$ "))
        return round(number / 100, 10) if self._allowed is PERCENT else number

    def _redraw(self) -> None:
        if (policy := self._dossier.policy) is None:
            return
        value = policy.value_at(self._place)
        if isinstance(value, list):
            text = ", ".join(value)
        else:
            scale = 100 if self._allowed is PERCENT else 1
            text = "" if value is None else f"{scale * value:.9f}".rstrip("0").removesuffix(".")
        # What is being typed stays, unless the saved value has changed under it.
        if self._shown != (shown := (self._dossier.path, text)):
            self._shown = shown
            self._line.setText(text)


class GateTick(Tick):
    def __init__(
        self,
        dossier: Dossier,
        text: str,
        is_on: Callable[[Policy], bool],
        turned: Callable[[Policy, bool], Policy],
    ) -> None:
        super().__init__(text)
        self._dossier, self._is_on, self._turned = dossier, is_on, turned
        self.clicked.connect(self._save)
        dossier.changed.connect(self._redraw)
        self._redraw()

    def _save(self, is_on: bool) -> None:
        dossier = self._dossier
        dossier.workspace.attempt(lambda: dossier.amend(lambda p: self._turned(p, is_on)))
        self._redraw()

    def _redraw(self) -> None:
        self.setChecked(self._dossier.policy is not None and self._is_on(self._dossier.policy))
