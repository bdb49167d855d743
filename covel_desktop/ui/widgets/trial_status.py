"""How a model's connection test went."""

from covel_desktop.home.models import Model
from covel_desktop.ui.trials import Trials
from covel_desktop.ui.widgets.labels import Paragraph, restyle


class TrialStatus(Paragraph):
    def __init__(self, trials: Trials) -> None:
        super().__init__(role="hint")
        self._trials = trials
        self._model: Model | None = None
        trials.changed.connect(self._redraw)

    def follow(self, model: Model | None) -> None:
        self._model = model
        self._redraw()

    def _redraw(self) -> None:
        text, role = self._trials.status(self._model) if self._model else ("", "hint")
        restyle(self, "role", role)
        self.display(text)
