"""From a purpose's name, or a target, to the models that a call may use."""

from dataclasses import dataclass

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import BUILTIN_TARGET, EVALUATION, TEXT
from covel_desktop.home.models import Model, Source
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.home.purposes import DEFAULT_EVALUATION_PURPOSE, Purpose
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import listing, tr

_MOST_CHOICES_SHOWN = 12


@dataclass(frozen=True)
class Hop:
    model: Model
    purpose: str | None = None


def purpose_chain(home: Home, name: str | None, output: str) -> list[Hop]:
    """The purpose's model, then its fallbacks. None means the default purpose for this output."""
    if home.settings.rejections:
        # Any binding could be in there, so any other answer could be the wrong model.
        raise CovelError(home.settings.rejections[0].message)
    name = _default_purpose(home, output) if name is None else name
    purpose = home.purpose(name)
    if not purpose.binding and name in home.models:
        first = Hop(home.models[name], home.models[name].toml_purpose)
    elif purpose.model and not purpose.binding_fault:
        first = Hop(purpose.model, name)
    else:
        raise _unusable(home, purpose, output)
    if first.model.source is Source.DEFAULT:
        require_toml(home)
    require_output(first.model, output)

    chain = {first.model.ref: first}
    for spare in fallbacks(home, first.purpose) if first.purpose is not None else ():
        if spare.model and not spare.binding_fault and spare.model.can(output):
            chain.setdefault(spare.model.ref, Hop(spare.model, spare.name))
    return list(chain.values())


def fallbacks(home: Home, name: str) -> list[Purpose]:
    """The purposes that follow this one, up to a repeat or an unknown name."""
    seen = {name: home.purpose(name)}
    link = seen[name].fallback
    while link in home.purposes and link not in seen:
        seen[link] = home.purposes[link]
        link = seen[link].fallback
    return list(seen.values())[1:]


def stand_in(home: Home, purpose: Purpose) -> Purpose | None:
    """What the game uses for a purpose that nothing defines. Pictures get no stand-in."""
    if purpose.source or purpose.tag in (None, "image"):
        return None
    return next(
        (one for one in home.purposes.values() if one.base and one.tag == purpose.tag), None
    )


def find_model(home: Home, target: str) -> Model:
    """The model that `provider:modelId`, a `ref` or a preset ID names."""
    if target in home.models:
        return home.models[target]
    provider, _, model_id = target.partition(":")
    owner = home.providers.get(normalise_id(provider) or provider)
    matches = [model for model in (owner.models if owner else []) if model.model_id == model_id]
    if not matches:
        for rejection in (*home.toml.rejections, *home.settings.rejections):
            raise CovelError(rejection.message)
        targets = list(dict.fromkeys(model.target for model in home.models.values()))
        raise CovelError(
            tr("No model matches “{target}”.", target=target),
            tr("Name one of these: {choices}.", choices=listing(targets, _MOST_CHOICES_SHOWN)),
        )
    if len({(m.base_url.rstrip("/"), m.protocol, m.reasoning_effort) for m in matches}) > 1:
        choices = [
            f"{m.ref} ({listing([*filter(None, [m.name, m.protocol, m.shown_url])])})"
            for m in matches
        ]
        raise CovelError(
            tr("“{target}” matches models that are set up differently.", target=target),
            tr("Name one of these: {choices}.", choices=listing(choices, _MOST_CHOICES_SHOWN)),
            details={"choices": [model.ref for model in matches]},
        )
    return matches[0]


def model_for(home: Home, target: str, output: str) -> Model:
    """The target's model, if it gives this output."""
    if target == BUILTIN_TARGET and output == TEXT:
        raise _writes_no_text(target)
    model = find_model(home, target)
    require_output(model, output)
    return model


def require_output(model: Model, output: str) -> None:
    if model.can(output):
        return
    if output == EVALUATION:
        raise CovelError(
            tr(
                "{model} is not an evaluation model, so it cannot answer questions.",
                model=model.target,
            ),
            tr("Choose a model that has an evaluation protocol, or the built-in model."),
        )
    raise _writes_no_text(model.target)


def _writes_no_text(target: str) -> CovelError:
    return CovelError(tr("{model} does not write text.", model=target), tr("Choose a text model."))


def _default_purpose(home: Home, output: str) -> str:
    name = DEFAULT_EVALUATION_PURPOSE if output == EVALUATION else "default"
    if home.purpose(name).source:
        return name
    require_toml(home)
    same_tag = (p.name for p in home.purposes.values() if p.tag == output and p.source)
    return next(same_tag, name)


def require_toml(home: Home) -> None:
    """Raise the reason, if the game rejects llm.toml."""
    for rejection in home.toml.rejections:
        raise CovelError(rejection.message)


def _unusable(home: Home, purpose: Purpose, output: str) -> CovelError:
    if purpose.model is None:
        require_toml(home)
    if purpose.binding_fault:
        return CovelError(purpose.binding_fault, tr("Choose its model again under Purposes."))
    others = [p.name for p in home.purposes.values() if p.model and p.model.can(output)]
    return CovelError(
        tr("No model is set up for the purpose “{purpose}”.", purpose=purpose.name),
        tr("Name one of these: {choices}.", choices=listing(others, _MOST_CHOICES_SHOWN))
        if others
        else tr("Add a model and choose it under Purposes, or try the built-in model (builtin)."),
    )
