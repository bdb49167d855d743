"""The first run: the home, and then three ways in."""

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import why_settings_are_locked
from covel_desktop.home.first_run import create_home
from covel_desktop.i18n import LANGUAGES, current_language, tr
from covel_desktop.playground.targets import BUILTIN_KEY
from covel_desktop.ui.icons import ACCENT
from covel_desktop.ui.shell.choices import Choices
from covel_desktop.ui.shell.home_card import HomeCard
from covel_desktop.ui.theme import MEDIUM, SMALL
from covel_desktop.ui.widgets.buttons import Button, MenuButton, MenuEntry
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.labels import Paragraph, Picture
from covel_desktop.ui.widgets.layout import Card, row
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from covel_desktop.playground.draft import Draft


class WelcomeDialog(Dialog):
    def __init__(self, workspace: Workspace, choices: Choices) -> None:
        super().__init__(workspace.screens.window(), tr("Welcome to Covel Desktop"), 640)
        self._workspace = workspace
        self._choices = choices
        self._home = HomeCard(workspace, choices)
        self._languages = tuple(
            Button(name, partial(choices.set_language, code), "quiet", "language")
            for code, name in LANGUAGES.items()
            if code != current_language()
        )
        if os.path.isdir(workspace.home.folder):  # noqa: PTH112 - never raises
            self._offer_ways_in()
        else:
            self._offer_to_create()
        choices.language_changed.connect(self._reopen)

    def _offer_to_create(self) -> None:
        text = tr(
            "Covel keeps its settings in a folder called its home, and there is none here yet. "
            "Create it, or choose the one that you already have."
        )
        self._failure = Banner("error")
        create = Button(tr("Create it"), self._create, "primary")
        buttons = [Button(tr("Skip"), self.reject), create]
        self.compose(
            Paragraph(text), self._home, self._failure, buttons=buttons, aside=self._languages
        )
        create.setFocus()

    def _offer_ways_in(self) -> None:
        add = Button(tr("Add provider"), partial(self._leave_for, self._add_provider), "primary")
        add.setEnabled(why_settings_are_locked(self._workspace.home) is None)
        keyless = Button(tr("Try without a key"), partial(self._leave_for, self._try_builtin))
        example = MenuButton(tr("Open an example"), self._examples, "plain", "chevron")
        ways = (
            ("providers", tr("Have an API key? Add it, so that the game can use its models."), add),
            ("run", tr("Ask a small model on this computer. It is downloaded once."), keyless),
            ("examples", tr("See what a plugin can ask a model."), example),
        )
        width = max(button.sizeHint().width() for _, _, button in ways)
        cards = []
        for icon, text, button in ways:
            button.setMinimumWidth(width + SMALL)
            button.setAccessibleDescription(text)
            cards.append(
                Card(row(Picture(icon, 22, ACCENT), (Paragraph(text), 1), button, gap=MEDIUM))
            )
        skip = Button(tr("Skip"), self.reject)
        self.compose(self._home, *cards, buttons=[skip], aside=self._languages)
        add.setFocus()

    def reject(self) -> None:
        self._leave_for(lambda: None)

    def _leave_for(self, way: Callable[[], object]) -> None:
        self._workspace.preferences.was_welcomed = True
        self._workspace.attempt(self._workspace.preferences.save)
        self.accept()
        way()

    def _reopen(self) -> None:
        self.accept()
        WelcomeDialog(self._workspace, self._choices).open()

    def _create(self) -> None:
        try:
            create_home(self._workspace.home.folder)
        except CovelError as error:
            self._failure.display(error.message)
            self.fit_height()
        else:
            self._reopen()

    def _add_provider(self) -> None:
        from covel_desktop.ui.providers.add_dialogs import AddProviderDialog

        workspace = self._workspace
        dialog = AddProviderDialog(workspace)
        dialog.accepted.connect(lambda: workspace.provider_requested.emit(dialog.provider_id))
        dialog.open()

    def _try_builtin(self) -> None:
        from covel_desktop.playground.draft import Draft
        from covel_desktop.playground.question_sets import examples
        from covel_desktop.ui.playground.session import Session

        if Session.of(self._workspace).draft == Draft():
            self._open_example(next(iter(examples().values())).draft)
        self._workspace.playground_requested.emit(BUILTIN_KEY)

    def _examples(self) -> list[MenuEntry]:
        from covel_desktop.playground.question_sets import examples

        drafts = [one.draft for one in examples().values()]
        return [
            (draft.name, "examples", partial(self._leave_for, partial(self._open_example, draft)))
            for draft in drafts[: len(drafts) // len(LANGUAGES)]
        ]

    def _open_example(self, draft: "Draft") -> None:
        from covel_desktop.ui.playground.files import SetFiles
        from covel_desktop.ui.playground.session import Session

        self._workspace.playground_requested.emit("")
        SetFiles(Session.of(self._workspace)).load_example(draft)
