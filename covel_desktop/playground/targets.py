"""Who can be asked in the playground."""

from collections.abc import Iterable
from dataclasses import dataclass

from covel_desktop.contract.chat import Judging
from covel_desktop.contract.protocols import (
    BUILTIN_TARGET,
    EVALUATION,
    PROTOCOLS,
    TEXT,
    describe_protocol,
)
from covel_desktop.home.models import Model, Source
from covel_desktop.home.presets import presets
from covel_desktop.home.purposes import DEFAULT_EVALUATION_PURPOSE
from covel_desktop.home.routing import fallbacks
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr

BUILTIN_KEY = f"model:{BUILTIN_TARGET}"
TASK_PURPOSE = "plugin"
"""What the game's plugins ask for structured replies."""


@dataclass(frozen=True)
class Target:
    key: str
    """Names it in a saved draft."""
    label: str
    purpose: str | None = None
    model: str | None = None
    has_fallback: bool = False
    judging: Judging | None = None
    """Set for a chat model that stands in."""

    @property
    def is_builtin(self) -> bool:
        return self.model == BUILTIN_TARGET


def purpose_key(name: str) -> str:
    return f"purpose:{name}"


def model_key(model: Model) -> str:
    return f"model:{model.ref}"


def judge_key(ref: str) -> str:
    return f"judge:{ref}"


def evaluation_targets(home: Home) -> list[Target]:
    """Purposes, then models, then the built-in model; the first is the default."""
    builtin = Target(BUILTIN_KEY, tr("Built-in model (no key needed)"), model=BUILTIN_TARGET)
    return [*_targets(home, EVALUATION, DEFAULT_EVALUATION_PURPOSE), builtin]


def task_targets(home: Home) -> list[Target]:
    return _targets(home, TEXT, TASK_PURPOSE)


def judge_targets(home: Home, judging: Judging) -> list[Target]:
    return [
        Target(
            judge_key(m.ref), tr("Judge: {model}", model=_label(m)), model=m.ref, judging=judging
        )
        for m in home.models.values()
        if _is_callable(m, TEXT)
    ]


def _targets(home: Home, output: str, first_purpose: str) -> list[Target]:
    purposes = [
        Target(purpose_key(p.name), f"{p.name} → {p.model.label}", p.name, None, bool(p.fallback))
        for p in home.purposes.values()
        if p.model and _is_callable(p.model, output) and not p.binding_fault
    ]
    purposes.sort(key=lambda target: target.purpose != first_purpose)
    models = [m for m in home.models.values() if _is_callable(m, output)]
    return [*purposes, *(Target(model_key(m), _label(m), model=m.ref) for m in models)]


def _is_callable(model: Model, output: str) -> bool:
    """The text model that the game falls back on when nothing is set up is not the user's."""
    is_ours = model.protocol in PROTOCOLS and model.source is not Source.DEFAULT
    return model.can(output) and (is_ours or output == EVALUATION)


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
