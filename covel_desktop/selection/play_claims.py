"""What a policy's trials and its drill show about its choice."""

from collections.abc import Iterator

from covel_desktop.bench.metrics.statistics import wilson
from covel_desktop.bench.report.parts import share_text
from covel_desktop.i18n import mark, sentences, tr
from covel_desktop.selection.checks import Basis, Check, Status, status_of
from covel_desktop.selection.policy import Json, Policy

_STOPS = {
    "disagreement": mark("Disagreement"),
    "refusals": mark("Refusals"),
    "unsure": mark("Unsure"),
    "failures": mark("Failures"),
    "latency": mark("Speed"),
    "cost": mark("Cost"),
    "calls": mark("Most calls"),
}
_FEWEST_CALLS = 20
_MODES = {"shadow": mark("Shadow"), "canary": mark("Canary")}


def play_claims(policy: Policy) -> Iterator[Check]:
    """A trial shows that calls came to the relay, and not that the game made them."""
    trials = trials_of_choice(policy)
    yield from (_trial_claim(trial, policy.service.failure_rate) for trial in trials)
    if not trials:
        yield Check("trial", tr("Try in play"), Status.UNPROVEN, tr("Not tried."), Basis.UNTESTED)
    if policy.drill:
        finding = tr("A simulated regression was blocked, and a copy of the home was restored.")
        yield Check("drill", tr("Drill"), Status.PASSED, finding, Basis.SIMULATED)
    else:
        yield Check("drill", tr("Drill"), Status.UNPROVEN, tr("Not tried."), Basis.UNTESTED)


def trials_of_choice(policy: Policy) -> list[Json]:
    """A capture, or a trial of another model, says nothing about the chosen one."""
    chosen = policy.primary.target.casefold() if policy.primary else None
    return [one for one in policy.trials if str(one.get("candidate")).casefold() == chosen]


def _trial_claim(trial: Json, most_failures: float | None) -> Check:
    calls, failures = (int(_number(trial, name) or 0) for name in ("calls", "failures"))
    stop, mode = trial.get("stoppedBy"), str(trial.get("mode"))
    finding = sentences(
        tr(
            "{calls} calls to {model}; agreement {share}.",
            calls=calls,
            model=trial.get("candidate"),
            share=share_text(_number(trial, "agreement")),
        ),
        tr("Failed calls: {count:,}.", count=failures) if failures else "",
        tr("Stopped by: {what}.", what=tr(_STOPS.get(str(stop), "{stop}"), stop=stop))
        if stop
        else "",
    )
    share, limit = min(1, failures / max(1, calls)), 1 if most_failures is None else most_failures
    is_broken = bool(stop) or (calls > 0 and wilson(share, calls)[0] > limit)
    is_sound = calls - failures >= _FEWEST_CALLS and share <= limit
    status = status_of(is_met=is_sound and not is_broken, is_missed=is_broken)
    basis = Basis.LOCAL if trial.get("isLocal") else Basis.PROVIDER
    if trial.get("simulated"):
        basis = Basis.SIMULATED
    elif calls <= failures:
        basis = Basis.UNTESTED
    return Check("trial", tr(_MODES[mode]) if mode in _MODES else mode, status, finding, basis)


def _number(trial: Json, name: str) -> float | None:
    """The file may have been edited."""
    value = trial.get(name)
    return value if isinstance(value, int | float) and value >= 0 else None
