"""An API key pasted into a draft, which would send it to a model or save it in a file."""

from collections.abc import Iterator

from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr
from covel_desktop.playground.checks.finding import Finding, Level
from covel_desktop.playground.desk import Desk
from covel_desktop.playground.draft import Draft, DraftError, Spot


def pasted_keys(draft: Draft, home: Home) -> Iterator[Finding]:
    def hide(current: Draft) -> Draft:
        return Desk(current).without_keys(home.hide_keys).draft

    texts = {Spot("state"): draft.state.text + repr(draft.outer)}
    texts |= {Spot("instructions", n): repr(one) for n, one in enumerate(draft.questions)}
    for spot, text in texts.items():
        if home.hide_keys(text) != text:
            cause = tr("This holds one of your API keys.")
            yield Finding(Level.ERROR, cause, spot, tr("Hide it"), hide)


def refuse_keys(draft: Draft, home: Home) -> None:
    for finding in pasted_keys(draft, home):
        raise DraftError(finding.text, finding.spot)
