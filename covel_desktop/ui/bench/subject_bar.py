"""Which question, and which candidate, the tabs are about."""

from PySide6.QtWidgets import QWidget

from covel_desktop.i18n import shorten, tr
from covel_desktop.playground.readings import TYPE_LABELS
from covel_desktop.ui.bench.shelf import Shelf
from covel_desktop.ui.widgets.inputs import Picker
from covel_desktop.ui.widgets.labels import Label
from covel_desktop.ui.widgets.layout import row


class SubjectBar(QWidget):
    def __init__(self, shelf: Shelf) -> None:
        super().__init__()
        self._shelf = shelf
        self._question, self._candidate = Picker(tr("Question")), Picker(tr("Model"))
        self._caption = Label(tr("Question"), "muted")
        row(
            self._caption,
            (self._question, 1),
            Label(tr("Model"), "muted"),
            (self._candidate, 1),
            on=self,
        )
        for picker in (self._question, self._candidate):
            picker.activated.connect(
                lambda: shelf.focus(int(self._candidate.value()), self._question.value())
            )
        shelf.changed.connect(self._redraw)

    @property
    def has_choices(self) -> bool:
        run = self._shelf.run
        return run is not None and len(run.snapshot.subjects) * len(run.snapshot.candidates) > 1

    def _redraw(self) -> None:
        if run := self._shelf.run:
            snapshot = run.snapshot
            self._caption.setText(tr("Field") if snapshot.task else tr("Question"))
            labels = [
                (
                    shorten(snapshot.title_of(name), 60)
                    + ("" if snapshot.task else f" · {tr(TYPE_LABELS[one.type])}"),
                    name,
                )
                for name, one in snapshot.subjects.items()
            ]
            self._question.offer(labels, self._shelf.question)
            candidates = [(one.name, str(n)) for n, one in enumerate(run.snapshot.candidates)]
            self._candidate.offer(candidates, str(self._shelf.place))
