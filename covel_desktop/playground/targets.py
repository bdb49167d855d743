"""Who can be asked in the playground."""

from dataclasses import dataclass
from typing import Literal

from covel_desktop.contract.protocols import EVALUATION, describe_protocol
from covel_desktop.home.models import Model
from covel_desktop.home.purposes import DEFAULT_EVALUATION_PURPOSE
from covel_desktop.home.routing import BUILTIN_TARGET
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr


@dataclass(frozen=True)
class Target:
    kind: Literal["purpose", "model"]
    name: str
    label: str
    has_fallback: bool = False

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.name}"

    @property
    def is_builtin(self) -> bool:
        return self.kind == "model" and self.name == BUILTIN_TARGET


def evaluation_targets(home: Home) -> list[Target]:
    """Purposes, then models, then the built-in model; the first is the default."""
    purposes = [
        Target("purpose", p.name, f"{p.name} → {p.model.label}", p.fallback is not None)
        for p in home.purposes.values()
        if p.model and p.model.can(EVALUATION) and not p.binding_fault
    ]
    purposes.sort(key=lambda target: target.name != DEFAULT_EVALUATION_PURPOSE)
    distinct: dict[object, Model] = {}
    for model in home.models.values():
        if model.can(EVALUATION):
            distinct.setdefault((model.target, model.name, model.base_url, model.protocol), model)
    models = [
        Target("model", m.ref, f"{m.label} · {m.provider} · {describe_protocol(m.protocol).label}")
        for m in distinct.values()
    ]
    return [
        *purposes,
        *models,
        Target("model", BUILTIN_TARGET, tr("Built-in model (no key needed)")),
    ]
