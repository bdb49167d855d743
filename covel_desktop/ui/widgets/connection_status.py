"""How a model's connection test went."""

from covel_desktop.home.models import Model
from covel_desktop.ui.connection_tests import ConnectionTests
from covel_desktop.ui.widgets.labels import Paragraph, restyle


class ConnectionStatus(Paragraph):
    def __init__(self, tests: ConnectionTests) -> None:
        super().__init__(role="hint")
        self._tests = tests
        self._model: Model | None = None
        tests.changed.connect(self._redraw)

    def follow(self, model: Model | None) -> None:
        self._model = model
        self._redraw()

    def _redraw(self) -> None:
        text, role = self._tests.status(self._model) if self._model else ("", "hint")
        restyle(self, "role", role)
        self.display(text)
