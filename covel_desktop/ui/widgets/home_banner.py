"""Tells, above a settings page, that the game would reject one of the home's files."""

from covel_desktop.home.editing import why_settings_are_locked
from covel_desktop.home.snapshot import Home
from covel_desktop.ui.widgets.notices import Banner


class HomeBanner(Banner):
    def __init__(self) -> None:
        super().__init__("error")

    def describe(self, home: Home) -> bool:
        """Returns whether the settings can be edited."""
        locked = why_settings_are_locked(home)
        messages = [locked, *(rejection.message for rejection in home.toml.rejections[:1])]
        self.display(home.hide_keys("\n".join(filter(None, messages))))
        return locked is None
