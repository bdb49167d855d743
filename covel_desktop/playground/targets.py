"""Who can be asked in the playground."""

from collections.abc import Iterable
from dataclasses import dataclass

from covel_desktop.contract.protocols import BUILTIN_TARGET, EVALUATION, describe_protocol
from covel_desktop.home.models import Model, Source
from covel_desktop.home.presets import presets
from covel_desktop.home.purposes import DEFAULT_EVALUATION_PURPOSE
from covel_desktop.home.routing import fallbacks
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr

BUILTIN_KEY = f"model:{BUILTIN_TARGET}"


@dataclass(frozen=True)
class Target:
    key: str
    """Names it in a saved draft."""
    label: str
    purpose: str | None = None
    model: str | None = None
    has_fallback: bool = False

    @property
    def is_builtin(self) -> bool:
        return self.model == BUILTIN_TARGET


def purpose_key(name: str) -> str:
    return f"purpose:{name}"


def model_key(model: Model) -> str:
    return f"model:{model.ref}"


def evaluation_targets(home: Home) -> list[Target]:
    """Purposes, then models, then the built-in model; the first is the default."""
    purposes = [
        Target(purpose_key(p.name), f"{p.name} → {p.model.label}", p.name, None, bool(p.fallback))
        for p in home.purposes.values()
        if p.model and p.model.can(EVALUATION) and not p.binding_fault
    ]
    purposes.sort(key=lambda target: target.purpose != DEFAULT_EVALUATION_PURPOSE)
    models = [
        Target(model_key(m), _label(m), model=m.ref)
        for m in home.models.values()
        if m.can(EVALUATION)
    ]
    builtin = Target(BUILTIN_KEY, tr("Built-in model (no key needed)"), model=BUILTIN_TARGET)
    return [*purposes, *models, builtin]


def model_of(home: Home, target: Target) -> Model | None:
    """None for the built-in model."""
    return (
        home.purpose(target.purpose).model
        if target.purpose
        else home.models.get(target.model or "")
    )


def models_asked(home: Home, targets: Iterable[Target]) -> list[Model]:
    """With their fallbacks, which the game would ask too."""
    models = []
    for target in targets:
        spares = fallbacks(home, target.purpose) if target.purpose else []
        models += [model_of(home, target), *(spare.model for spare in spares)]
    return [model for model in dict.fromkeys(models) if model and model.can(EVALUATION)]


def example_model() -> Model:
    """Stands for the model that the game will need, while only the built-in one is asked."""
    preset = next(
        one for one in presets().values() if describe_protocol(one.protocol).output == EVALUATION
    )
    address, model_id = preset.base_url, preset.evaluation_model or ""
    return Model(
        "", Source.DEFAULT, preset.id, model_id, address, address, preset.protocol, (EVALUATION,)
    )


def _label(model: Model) -> str:
    parts = [model.label, model.provider, describe_protocol(model.protocol).label]
    if model.toml_purpose is not None:
        parts.append(tr("as set for “{purpose}”", purpose=model.toml_purpose))
    return " · ".join(parts)
