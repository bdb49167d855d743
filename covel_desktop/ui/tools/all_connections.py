"""Testing every model that a purpose uses, all at once."""

from collections.abc import Iterator

from covel_desktop.health.connections import Subject, subjects_in_use
from covel_desktop.i18n import listing, tr
from covel_desktop.ui.theme import SMALL
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.connection_status import ConnectionStatus
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.gradual import Gradual
from covel_desktop.ui.widgets.labels import Label, Line, Paragraph
from covel_desktop.ui.widgets.layout import Card, Scroller, row
from covel_desktop.ui.widgets.model_words import dotted, route
from covel_desktop.ui.workspace import Workspace


class TestAllDialog(Dialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.front, tr("Test all"), 680)
        self._tests = workspace.connection_tests
        self._subjects = subjects_in_use(workspace.home)
        self._list = Scroller(gap=SMALL)
        self._tally = Label(role="strong")
        self._again = Button(tr("Test again"), self._start)
        about = tr(
            "One small request to each model that a purpose uses. Providers may charge for it."
        )
        self.compose_large(
            Paragraph(about, "hint"),
            (self._list, 1),
            aside=(self._tally,),
            buttons=[self._again, self.close_button()],
        )
        self._tests.changed.connect(self._count)
        self._start()
        Gradual(self).start(self._draw())

    def _start(self) -> None:
        self._tests.start(*self._subjects)

    def _draw(self) -> Iterator[None]:
        for subject in self._subjects:
            self._list.body.addWidget(self._card(subject))
            yield

    def _card(self, subject: Subject) -> Card:
        model, status = subject.model, ConnectionStatus(self._tests)
        title = Line(dotted(model.model_id, model.provider), "strong")
        users = Line(tr("Used for: {purposes}", purposes=listing(list(subject.purposes))), "hint")
        card = Card(row((title, 1), users), Line(route(model), "hint"), status, gap=2)
        status.follow(model)
        return card

    def _count(self) -> None:
        models = [subject.model for subject in self._subjects]
        running = sum(map(self._tests.is_running, models))
        roles = [self._tests.status(model)[1] for model in models]
        tally = tr(
            "{good} connected, {bad} failed", good=roles.count("good"), bad=roles.count("fault")
        )
        self._tally.setText(dotted(tally, tr("{count} to go", count=running) if running else ""))
        self._again.setEnabled(not running)
