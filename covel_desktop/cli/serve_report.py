"""What `serve` says while it relays. It never quotes a state."""

import time
from pathlib import Path
from typing import Any

from covel_desktop.cli.console import plain, say
from covel_desktop.contract.protocols import TYPESAFE_SYSTEM_ONE
from covel_desktop.i18n import sentences, tr
from covel_desktop.serve.relay.trial import Trial

_SECONDS_BETWEEN_FIGURES = 2


class Report:
    def __init__(self, trial: Trial, *, stderr: bool) -> None:
        self._trial = trial
        self._stderr = stderr
        self._warnings: set[str] = set()
        self._shown = self._figures()
        self._shown_at = 0.0

    def opening_json(self, is_routed: bool, token_path: Path | None) -> dict[str, Any]:
        summary = self._trial.summary()
        return {
            "url": self._trial.url,
            "protocol": TYPESAFE_SYSTEM_ONE.id,
            **{name: summary[name] for name in ("mode", "purpose", "current", "candidate")},
            "routed": is_routed,
            "tokenFile": token_path and str(token_path),
        }

    def begin(self, is_routed: bool, token_path: Path | None) -> None:
        trial = self._trial
        self._say(tr("Serving {model} at {url}", model=trial.names["current"], url=trial.url))
        if is_routed:
            self._say(tr("Routed “{purpose}” through the relay", purpose=trial.plan.purpose))
            self._say(tr("Click on the game's window, so that it reads its settings again."))
        elif token_path:
            self._say(tr("Its API key is in {path}", path=token_path))
        else:
            self._say(tr("{place}: {text}", place=tr("API key"), text=trial.token))
        self._say(tr("Ctrl+C stops it, and restores what it changed."))

    def news(self) -> None:
        figures = self._trial.figures
        for warning in filter(None, (*figures.warnings, figures.why_stopped)):
            if warning not in self._warnings:
                self._warnings.add(warning)
                self._say(f"! {warning}", "yellow")
        if time.monotonic() > self._shown_at + _SECONDS_BETWEEN_FIGURES:
            self._show_figures()

    def end(self) -> None:
        self.news()
        self._show_figures()
        for path, count in (self._trial.capture.cases if self._trial.capture else {}).items():
            self._say(f"{path}  +{count}")

    def _show_figures(self) -> None:
        if (lines := self._figures()) != self._shown:
            self._shown, self._shown_at = lines, time.monotonic()
            for line in lines:
                self._say(f"{time.strftime('%H:%M:%S')}  {line}")

    def _figures(self) -> list[str]:
        figures, capture = self._trial.figures, self._trial.capture
        tallies = {tr("Current model"): figures.current, tr("Candidate"): figures.candidate}
        lines = [
            " · ".join([who, *(f"{name} {value}" for name, value in tally.in_words().items())])
            for who, tally in tallies.items()
            if tally.calls
        ]
        rest = sentences(*figures.comparison_in_words(), capture.in_words() if capture else "")
        return [*lines, rest] if lines and rest else lines

    def _say(self, text: str, style: str = "") -> None:
        say(plain(text, style), stderr=self._stderr)
