"""What a switch leaves to the author: the plugin's code, and the evidence."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from covel_desktop.i18n import sentences, tr
from covel_desktop.selection import steps, switch_words
from covel_desktop.selection.evidence import free_folder, write_pack
from covel_desktop.selection.policy import Policy, Release
from covel_desktop.selection.releases import plugin_code
from covel_desktop.ui.decisions.dossier import Dossier
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.theme import SMALL
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.code import STRING_COLOURS
from covel_desktop.ui.widgets.dialogs import choose_path
from covel_desktop.ui.widgets.labels import Label, Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, Card, fill, row
from covel_desktop.ui.widgets.text_dialog import offer_text


class RecordCard(Card):
    def __init__(self, dossier: Dossier) -> None:
        super().__init__(gap=SMALL)
        self._dossier, self._workspace = dossier, dossier.workspace
        self._exporting = Latest(self._workspace)
        self._about = Paragraph(role="muted")
        code = Button(tr("Code for the plugin"), partial(self._show_code, "primary"), icon="code")
        self._before = Button(
            tr("Code from before"), partial(self._show_code, "previous"), icon="code"
        )
        self._pack = Button(tr("Export the evidence…"), self._choose_folder, icon="download")
        heading = Label(tr("Your plugin, and the record"), "heading")
        fill(self.body, heading, self._about, row(code, self._before, self._pack, STRETCH))

    def display(self, policy: Policy) -> None:
        gate = tr(
            "Save the policy beside it, and its CI can run: {command}",
            command="covel-desktop gate policy.json",
        )
        self._about.display(sentences(switch_words.what_is_left(policy), gate))
        now, before = policy.primary, policy.previous
        self._before.setVisible(bool(now and before and now.plugin != before.plugin))

    def _show_code(self, which: str) -> None:
        def show(release: Release, purpose: str) -> None:
            code, title = plugin_code(release, purpose), tr("Code for the plugin")
            copy = partial(QGuiApplication.clipboard().setText, code)
            offer_text(self._workspace.front, title, code, STRING_COLOURS, tr("Copy"), copy)

        if policy := self._dossier.policy:
            self._workspace.attempt(partial(show, policy.value_at(which), policy.purpose))

    def _choose_folder(self) -> None:
        def export(parent: Path) -> None:
            self._exporting.start(partial(self._export, free_folder(parent)))

        choose_path(self, tr("Export the evidence…"), export, is_folder=True)

    async def _export(self, folder: Path) -> None:
        policy, source, home = self._dossier.policy, self._dossier.source, self._workspace.home
        if not (policy and source):
            return
        self._show_export(is_busy=True)
        try:
            decision = await asyncio.to_thread(steps.as_recorded, policy, source, home)
            await asyncio.to_thread(write_pack, decision, folder)
        finally:
            self._show_export(is_busy=False)
        self._workspace.announce(tr("Saved {file}", file=folder / "index.html"))

    def _show_export(self, *, is_busy: bool) -> None:
        self._pack.display(tr("Exporting…") if is_busy else tr("Export the evidence…"))
        self._pack.setEnabled(not is_busy)
