"""The pace and the caps, as fields that remember what was typed."""

from covel_desktop.contract import numbers
from covel_desktop.contract.errors import CovelError
from covel_desktop.gateway.spending import Caps
from covel_desktop.storage.preferences import Preferences
from covel_desktop.ui.widgets.fields import Field
from covel_desktop.ui.widgets.inputs import LineInput


class NumberField(Field):
    def __init__(
        self, caption: str, allowed: numbers.Range, text: str = "", blank: str = ""
    ) -> None:
        """`blank` says what an empty field means; without it, a number is needed."""
        self.line = LineInput(caption, blank, text)
        super().__init__(caption, self.line)
        self._allowed = allowed

    def value(self) -> float | None:
        """Raises, once it has shown why."""
        if self.line.placeholderText() and not self.line.text().strip():
            return None
        try:
            return self._allowed.read(self.line.text())
        except CovelError as error:
            self.show_error(error.message)
            raise


def caps_of(calls: float | None, dollars: float | None) -> Caps:
    return Caps(None if calls is None else int(calls), dollars)


def saved_caps(preferences: Preferences) -> Caps:
    typed = [preferences.run_options.get(name, "").strip() for name in ("calls", "cost")]
    pairs = zip((numbers.CALL_CAP, numbers.COST_CAP), typed, strict=True)
    return caps_of(*(allowed.read(text) if text else None for allowed, text in pairs))
