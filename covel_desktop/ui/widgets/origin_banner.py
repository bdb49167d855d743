"""Asks about a key whose provider has been pointed at a new address from outside."""

from covel_desktop.home.readiness import new_origin_warning
from covel_desktop.i18n import tr
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.workspace import Workspace


class OriginBanner(Banner):
    def __init__(self, workspace: Workspace) -> None:
        advice = tr(
            "The game would send it there; this app will not until you approve. "
            "If you did not expect this, change the address back or remove the key."
        )
        super().__init__("warning", "", advice, Button(tr("I trust this address"), self._approve))
        self._workspace = workspace
        self._shown: tuple[str, list[str]] = ("", [])

    def describe(self, provider_id: str) -> None:
        home = self._workspace.home
        origins = home.unapproved_origins(provider_id)
        self._shown = provider_id, origins
        self.display(new_origin_warning(home, provider_id, origins) if origins else "")

    def _approve(self) -> None:
        self._workspace.attempt(lambda: self._workspace.store.approve_origins(*self._shown))
