"""The language, the theme and the home. Each applies at once."""

from covel_desktop.i18n import LANGUAGES, tr
from covel_desktop.ui.shell.choices import THEMES, Choices
from covel_desktop.ui.shell.home_card import HomeCard
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.fields import Field, side_by_side
from covel_desktop.ui.widgets.inputs import Picker
from covel_desktop.ui.workspace import Workspace


class PreferencesDialog(Dialog):
    def __init__(self, workspace: Workspace, choices: Choices) -> None:
        super().__init__(workspace.screens.window(), tr("Preferences"), 540)
        self._workspace = workspace
        self._choices = choices
        self._language = Picker(tr("Language"))
        names = [(name, code) for code, name in LANGUAGES.items()]
        self._language.offer([(tr("Same as the game"), ""), *names], workspace.preferences.language)
        self._language.activated.connect(self._set_language)
        theme = Picker(tr("Theme"))
        theme.offer([(tr(name), key) for key, name in THEMES.items()], workspace.preferences.theme)
        theme.activated.connect(lambda: choices.set_theme(theme.value()))
        self.compose(
            side_by_side(*(Field(one.accessibleName(), one) for one in (self._language, theme))),
            HomeCard(workspace, choices),
            buttons=[self.close_button()],
        )
        choices.language_changed.connect(self._reopen)

    def _set_language(self) -> None:
        self._choices.set_language(self._language.value())
        # The user may yet decline the change.
        self._language.select(self._workspace.preferences.language)

    def _reopen(self) -> None:
        self.accept()
        PreferencesDialog(self._workspace, self._choices).open()
