"""What the user asks of a trial, and the checks that it passes before anything listens."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from covel_desktop.contract.address import is_loopback, origin
from covel_desktop.contract.answers import Usage
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import BUILTIN_TARGET, EVALUATION
from covel_desktop.gateway.costs import Prices
from covel_desktop.gateway.spending import Caps
from covel_desktop.home.models import Model
from covel_desktop.home.purposes import DEFAULT_EVALUATION_PURPOSE
from covel_desktop.home.readiness import check_callable
from covel_desktop.home.routing import model_for, purpose_chain
from covel_desktop.home.snapshot import Home
from covel_desktop.home.trial_route import RELAY_ID, TrialUnderWay, is_routed
from covel_desktop.i18n import listing, sentences, tr
from covel_desktop.selection.policy import Policy
from covel_desktop.serve.relay.conditions import SHARES, Conditions
from covel_desktop.serve.relay.loops import refuse_relay
from covel_desktop.serve.relay.strictness import refuse_kind_address


class Mode(StrEnum):
    RELAY = "relay"
    SHADOW = "shadow"
    CANARY = "canary"


@dataclass(frozen=True)
class Plan:
    purpose: str = DEFAULT_EVALUATION_PURPOSE
    serves_builtin: bool = False
    """In place of the purpose's own model."""
    mode: Mode = Mode.RELAY
    candidate: str = ""
    """A target. Blank means the policy's primary."""
    capture: Path | None = None
    policy: Policy | None = None
    policy_path: Path | None = None
    conditions: Conditions = field(default_factory=Conditions)
    caps: Caps = field(default_factory=Caps)
    """On the candidate's calls; with no candidate, on those that are relayed."""


def current_model(home: Home, plan: Plan) -> Model | None:
    """None is the built-in model, here and for the candidate."""
    if plan.policy and plan.policy.purpose != plan.purpose:
        raise CovelError(tr("The policy is for “{purpose}”.", purpose=plan.policy.purpose))
    if plan.serves_builtin:
        return None
    if is_routed(home, plan.purpose):
        raise TrialUnderWay()
    return _checked(home, purpose_chain(home, plan.purpose, EVALUATION)[0].model)


def candidate_model(home: Home, plan: Plan, current: Model | None) -> Model | None:
    policy, is_canary = plan.policy, plan.mode is Mode.CANARY
    if is_canary and policy is None:
        raise CovelError(tr("A canary needs a decision's policy, which says who may answer."))
    if plan.candidate == BUILTIN_TARGET:
        if is_canary:
            raise CovelError(tr("The built-in model runs only in this app, so it cannot be bound."))
        model = None
    else:
        model = _checked(home, model_for(home, plan.candidate or _primary(home, plan), EVALUATION))
    if _identity(model) == _identity(current):
        raise CovelError(tr("The candidate is the current model."), tr("Choose another model."))
    if policy and model:
        barred = policy.bars_data(model.provider_id)
        if objection := barred or (policy.forbids(model) if is_canary else ""):
            raise CovelError(objection)
    return model


def consent_text(home: Home, plan: Plan, candidate: Model | None) -> str:
    """What the user agrees to before a shadow or a canary."""
    is_here = candidate is None or is_loopback(candidate.base_url)
    names = {
        "model": candidate.target if candidate else tr("Built-in model"),
        "place": tr("this computer") if is_here else candidate and origin(candidate.shown_url),
    }
    steps = listing([f"{share:.0%}" for share in SHARES])
    calls, dollars = plan.caps.calls, plan.caps.dollars
    is_priced = Prices(home, candidate, plan.purpose).estimate(Usage(input_tokens=1)) is not None
    return sentences(
        tr("What the game asks about your play will also go to {model} ({place}).", **names),
        tr("It will answer a rising share of the game's calls: {shares}.", shares=steps)
        if plan.mode is Mode.CANARY
        else tr("The game never gets its answers."),
        "" if calls is None else tr("At most {count:,} calls.", count=calls),
        "" if dollars is None else tr("At most ${dollars:g}.", dollars=dollars),
        "" if is_priced else tr("No price is known for: {names}.", names=names["model"]),
        tr("Its calls have no cap.") if plan.caps == Caps() else "",
    )


def routable_purposes(home: Home) -> list[str]:
    return [
        name
        for name, purpose in home.purposes.items()
        if purpose.model and purpose.model.can(EVALUATION) and not purpose.binding_fault
    ]


def possible_candidates(home: Home) -> list[Model]:
    return [m for m in home.models.values() if m.can(EVALUATION) and m.provider_id != RELAY_ID]


def primary_model(home: Home, policy: Policy) -> Model | None:
    primary = policy.primary
    return next(filter(primary.is_model, possible_candidates(home)), None) if primary else None


def _primary(home: Home, plan: Plan) -> str:
    if not (plan.policy and plan.policy.primary):
        raise CovelError(tr("No model has passed the policy's gates yet."))
    model = primary_model(home, plan.policy)
    return model.ref if model else plan.policy.primary.target


def _checked(home: Home, model: Model) -> Model:
    refuse_relay(model)
    check_callable(home, model)
    refuse_kind_address(model)
    return model


def _identity(model: Model | None) -> object:
    return model and (model.target, model.protocol, model.base_url.rstrip("/"))
