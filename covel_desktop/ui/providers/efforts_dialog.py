"""A reasoning effort for each of the models about to be added."""

from PySide6.QtWidgets import QWidget

from covel_desktop.i18n import tr
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.labels import Line, Paragraph
from covel_desktop.ui.widgets.layout import row
from covel_desktop.ui.widgets.model_words import effort_picker

_MOST_SHOWN = 30


class EffortsDialog(Dialog):
    def __init__(self, parent: QWidget, model_ids: list[str], efforts: dict[str, str]) -> None:
        super().__init__(parent, tr("Reasoning effort"))
        pickers = {
            model: effort_picker(
                efforts.get(model, ""), tr("Reasoning effort of {model}", model=model)
            )
            for model in model_ids[:_MOST_SHOWN]
        }
        hint = tr(
            "How long a model thinks before it writes. You can change it later for any model."
        )
        self.compose(
            Paragraph(hint, "hint"),
            *(row((Line(model), 3), (picker, 2)) for model, picker in pickers.items()),
            buttons=[self.cancel_button(), Button(tr("Done"), self.accept, "primary")],
        )
        self.accepted.connect(lambda: efforts.update({m: p.value() for m, p in pickers.items()}))
