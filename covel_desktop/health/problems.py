"""The problems of a home, found without sending anything."""

from collections.abc import Iterator
from dataclasses import replace

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.problems import Flaw, Problem, Severity
from covel_desktop.contract.protocols import TEXT, describe_protocol, without_text_endpoint
from covel_desktop.health.policies import departures
from covel_desktop.home.faults import faults
from covel_desktop.home.files import LLM_TOML, SETTINGS_JSON
from covel_desktop.home.generation import MOST_CAPABILITY_OVERRIDES, PARAMETER_RANGES, TOKEN_LIMITS
from covel_desktop.home.lapses import lapses
from covel_desktop.home.models import Model
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.home.purposes import Purpose
from covel_desktop.home.readiness import check_callable, new_origin_warning
from covel_desktop.home.settings_file import settings_line
from covel_desktop.home.settings_schema import CAPABILITIES, CONNECTIONS, PARAMETERS
from covel_desktop.home.snapshot import Home
from covel_desktop.home.trial_route import is_abandoned, routed_purposes
from covel_desktop.i18n import sentences, tr


def find_problems(home: Home) -> list[Problem]:
    """Errors first."""
    problems = [
        *faults(home),
        *dead_relay(home),
        *home.keys_file.problems,
        *_new_origins(home),
        *home.toml.warnings,
        *home.settings.warnings,
        *home.config.problems,
        *lapses(home),
        *_nameless_connections(home),
        *_ignored_overrides(home),
        *departures(home),
    ]
    for purpose in home.purposes.values():
        problems += _call_problems(home, purpose)
        if purpose.is_in_toml:
            problems += _toml_problems(home, purpose)
    problems.sort(key=lambda problem: problem.severity is not Severity.ERROR)
    return [replace(problem, text=home.hide_keys(problem.text)) for problem in problems]


def why_unusable(home: Home, purpose: Purpose) -> str | None:
    """Why a call to the purpose's model would fail before it is sent."""
    if purpose.model and not purpose.binding_fault and not purpose.model.plugin_source:
        try:
            check_callable(home, purpose.model)
        except CovelError as error:
            return error.message
    return None


def dead_relay(home: Home) -> Iterator[Problem]:
    if not is_abandoned(home):
        return
    file, text = home.files[SETTINGS_JSON], tr("A trial ended without restoring the settings.")
    if name := next(iter(routed_purposes(home)), None):
        effect = tr("The game sends “{purpose}” to a relay that no longer runs.", purpose=name)
        yield file.error(sentences(text, effect), purpose=name, flaw=Flaw.DEAD_RELAY)
    else:
        yield file.warning(text, flaw=Flaw.DEAD_RELAY)


def _new_origins(home: Home) -> Iterator[Problem]:
    for _, provider in home.keys.in_use(home.providers):
        if origins := home.unapproved_origins(provider.id):
            text = sentences(
                new_origin_warning(home, provider.id, origins),
                tr("The game would send it there; this app will not until you approve."),
            )
            yield Problem(Severity.WARNING, text, flaw=Flaw.NEW_ORIGIN, provider=provider.id)


def _call_problems(home: Home, purpose: Purpose) -> Iterator[Problem]:
    model = purpose.model
    if model is None:
        return

    def error(text: str, flaw: Flaw | None = None) -> Problem:
        place = _address_place(home, model)
        return Problem(Severity.ERROR, text, *place, purpose.name, flaw, model.provider_id)

    if why := why_unusable(home, purpose):
        text = tr("“{purpose}” cannot be used. {why}", purpose=purpose.name, why=why)
        if home.lacks_key(model):
            # The game's own environment may hold a key that ours does not.
            yield Problem(Severity.WARNING, text, purpose=purpose.name, provider=model.provider_id)
        else:
            yield error(text)
    elif _ends_in_endpoint(model) and purpose.tag in (TEXT, "embedding"):
        text = tr(
            "The address of “{purpose}” ends in an endpoint, which Covel adds a second time.",
            purpose=purpose.name,
        )
        yield error(text, Flaw.ENDPOINT_IN_ADDRESS)


def _ends_in_endpoint(model: Model) -> bool:
    protocol = describe_protocol(model.protocol)
    is_built_in_text = protocol.output == TEXT and bool(protocol.endpoint)
    return is_built_in_text and without_text_endpoint(model.base_url) != model.base_url


def _address_place(home: Home, model: Model) -> tuple[str, int | None]:
    if model.toml_purpose is not None:
        return LLM_TOML, home.toml.lines.line_of("covel", model.toml_purpose, "baseUrl")
    ids = [normalise_id(connection.id) for connection in home.settings.models.connections]
    place = (CONNECTIONS, ids.index(model.provider_id), "baseUrl")
    return SETTINGS_JSON, settings_line(home.files[SETTINGS_JSON], *place)


def _toml_problems(home: Home, purpose: Purpose) -> Iterator[Problem]:
    file, name, base = home.files[LLM_TOML], purpose.name, purpose.base

    def warning(text: str, field: str, flaw: Flaw) -> Problem:
        line = home.toml.lines.line_of("covel", name, field)
        return file.warning(text, line, purpose=name, flaw=flaw)

    if base and not base.plugin_source and base.provider != base.provider_id:
        text = tr(
            "Covel may find no key for “{provider}”. Use only lower-case letters, digits and “-”.",
            provider=base.provider,
        )
        yield warning(text, "provider", Flaw.PROVIDER_SPELLING)
    if purpose.fallback and purpose.fallback not in home.purposes:
        text = tr(
            "“{purpose}” falls back to “{fallback}”, which does not exist.",
            purpose=name,
            fallback=purpose.fallback,
        )
        yield warning(text, "fallback", Flaw.UNKNOWN_FALLBACK)


def _nameless_connections(home: Home) -> Iterator[Problem]:
    file = home.files[SETTINGS_JSON]
    for index, connection in enumerate(home.settings.models.connections):
        if not normalise_id(connection.id):
            text = tr(
                "Covel hides the provider “{provider}”: its ID needs English letters or digits.",
                provider=connection.id,
            )
            yield file.warning(text, settings_line(file, CONNECTIONS, index, "id"))


def _ignored_overrides(home: Home) -> Iterator[Problem]:
    file, saved = home.files[SETTINGS_JSON], home.settings.models
    for entry, overrides, ranges in (
        (PARAMETERS, saved.parameters, PARAMETER_RANGES),
        (CAPABILITIES, saved.capabilities, TOKEN_LIMITS),
    ):
        for name, fields in overrides.items():
            for field in filter(fields.__contains__, ranges):
                if complaint := ranges[field].complaint(fields[field]):
                    lead = tr(
                        "“{purpose}”: {field} is out of range.",
                        purpose=name,
                        field=tr(ranges[field].label),
                    )
                    line = settings_line(file, entry, name, field)
                    yield file.warning(sentences(lead, complaint), line, purpose=name)
    for name in list(saved.capabilities)[MOST_CAPABILITY_OVERRIDES:][:1]:
        text = tr(
            "Covel reads the overrides of only {limit} purposes.", limit=MOST_CAPABILITY_OVERRIDES
        )
        yield file.warning(text, settings_line(file, CAPABILITIES, name), purpose=name)
