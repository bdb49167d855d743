"""What the game accepts in llm.toml, but then cannot use. Our edits add none of these either."""

from collections.abc import Iterator

from covel_desktop.contract.problems import Flaw, Problem
from covel_desktop.contract.protocols import EVALUATION, TEXT
from covel_desktop.home.files import LLM_TOML
from covel_desktop.home.purposes import WELL_KNOWN, Purpose
from covel_desktop.home.routing import fallbacks
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr

CHAINED_TAGS = (TEXT, EVALUATION)
"""The kinds of call that the game gives a fallback."""


def lapses(home: Home) -> Iterator[Problem]:
    file = home.files[LLM_TOML]
    for purpose in home.purposes.values():
        if purpose.is_in_toml:
            yield from _kind_lapses(home, purpose)
        spare = home.purposes.get(purpose.fallback) if purpose.fallback else None
        if complaint := spare and fallback_complaint(home, purpose, spare):
            line = home.toml.lines.line_of("covel", purpose.name, "fallback")
            yield file.warning(complaint, line, purpose=purpose.name, flaw=Flaw.BAD_FALLBACK)
    has_text_base = any(p.base and p.tag == TEXT for p in home.purposes.values())
    if not has_text_base and home.purpose("story").model is None:
        text = tr("It has no text purpose, so the game has no model to tell the story with.")
        yield file.warning(text, flaw=Flaw.NO_STORY_MODEL)


def fallback_complaint(home: Home, purpose: Purpose, spare: Purpose) -> str | None:
    """Why `spare` cannot be the purpose's fallback."""
    if purpose.tag in CHAINED_TAGS and spare.model and not spare.model.can(purpose.tag):
        return tr(
            "“{purpose}” falls back to “{fallback}”, which is of another kind.",
            purpose=purpose.name,
            fallback=spare.name,
        )
    if purpose.name in (one.name for one in (spare, *fallbacks(home, spare.name))):
        return tr("The fallbacks of “{purpose}” lead back to it.", purpose=purpose.name)
    return None


def _kind_lapses(home: Home, purpose: Purpose) -> Iterator[Problem]:
    file, name, tag = home.files[LLM_TOML], purpose.name, purpose.tag
    line = home.toml.lines.line_of("covel", name, "protocol")
    expected = WELL_KNOWN[name][0] if name in WELL_KNOWN else tag
    if purpose.binding or purpose.base is None:
        return
    if tag in CHAINED_TAGS and not purpose.base.can(tag):
        text = tr("The tag, output and protocol of “{purpose}” do not agree.", purpose=name)
        yield file.error(text, line, purpose=name)
    elif expected == EVALUATION != tag:
        text = tr("Plugins expect an evaluation model here. Give it an evaluation protocol.")
        yield file.warning(text, line, purpose=name)
    elif expected == TEXT and not purpose.base.can(TEXT):
        text = tr("The game needs a text model for “{purpose}”.", purpose=name)
        yield file.warning(text, line, purpose=name)
