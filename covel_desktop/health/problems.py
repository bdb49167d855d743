"""The problems of a home, found without sending anything."""

from collections.abc import Iterator
from dataclasses import replace

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.problems import Problem, Severity
from covel_desktop.contract.protocols import EVALUATION, TEXT
from covel_desktop.home.faults import faults
from covel_desktop.home.files import LLM_TOML, SETTINGS_JSON
from covel_desktop.home.models import Source
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.home.purposes import Purpose
from covel_desktop.home.readiness import check_ready
from covel_desktop.home.routing import fallbacks
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr


def find_problems(home: Home) -> list[Problem]:
    """Errors first."""
    problems = [
        *faults(home),
        *home.keys_file.problems,
        *home.toml.warnings,
        *home.settings.warnings,
        *home.config.problems,
        *_nameless_connections(home),
    ]
    for purpose in home.purposes.values():
        problems += _call_problems(home, purpose)
        if purpose.base and purpose.base.source is Source.TOML:
            problems += _toml_problems(home, purpose)
    problems.sort(key=lambda problem: problem.severity is not Severity.ERROR)
    return [replace(problem, text=home.hide_keys(problem.text)) for problem in problems]


def why_unusable(home: Home, purpose: Purpose) -> str | None:
    """Why a call to the purpose's model would fail before it is sent."""
    if purpose.model and not purpose.binding_fault and not purpose.model.plugin_source:
        try:
            check_ready(home, purpose.model)
        except CovelError as error:
            return error.message
    return None


def _call_problems(home: Home, purpose: Purpose) -> Iterator[Problem]:
    if purpose.model and (why := why_unusable(home, purpose)):
        # The game's own environment may hold a key that ours does not.
        severity = Severity.WARNING if home.lacks_key(purpose.model) else Severity.ERROR
        text = tr("“{purpose}” cannot be used. {why}", purpose=purpose.name, why=why)
        yield Problem(severity, text, purpose=purpose.name)


def _toml_problems(home: Home, purpose: Purpose) -> Iterator[Problem]:
    file, name, base = home.files[LLM_TOML], purpose.name, purpose.base

    def line(field: str) -> int | None:
        return home.toml.lines.line_of("covel", name, field)

    if base and not purpose.binding and purpose.tag in (TEXT, EVALUATION):
        if not base.can(purpose.tag):
            text = tr("The tag, output and protocol of “{purpose}” do not agree.", purpose=name)
            yield file.error(text, line("protocol"), name)
        elif name == EVALUATION != purpose.tag:
            text = tr("Plugins expect an evaluation model here. Give it an evaluation protocol.")
            yield file.warning(text, line("protocol"), name)
    if base and not base.plugin_source and base.provider != base.provider_id:
        text = tr(
            "Covel may find no key for “{provider}”. Use only lower-case letters, digits and “-”.",
            provider=base.provider,
        )
        yield file.warning(text, line("provider"), name)
    if complaint := _fallback_complaint(home, purpose):
        yield file.warning(complaint, line("fallback"), name)


def _fallback_complaint(home: Home, purpose: Purpose) -> str | None:
    if purpose.fallback is None:
        return None
    names = {"purpose": purpose.name, "fallback": purpose.fallback}
    spare = home.purposes.get(purpose.fallback)
    if spare is None:
        return tr("“{purpose}” falls back to “{fallback}”, which does not exist.", **names)
    if purpose.tag in (TEXT, EVALUATION) and spare.model and not spare.model.can(purpose.tag):
        return tr("“{purpose}” falls back to “{fallback}”, which is of another kind.", **names)
    if [purpose, *fallbacks(home, purpose.name)][-1].fallback == purpose.name:
        return tr("The fallbacks of “{purpose}” lead back to it.", purpose=purpose.name)
    return None


def _nameless_connections(home: Home) -> Iterator[Problem]:
    for connection in home.settings.models.connections:
        if not normalise_id(connection.id):
            text = tr(
                "Covel hides the provider “{provider}”: its ID needs English letters or digits.",
                provider=connection.id,
            )
            yield home.files[SETTINGS_JSON].warning(text)
