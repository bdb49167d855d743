"""Where a home departs from a policy that was applied to it."""

import time
from collections.abc import Iterator

from covel_desktop.contract.problems import Problem, Severity
from covel_desktop.home.routing import fallbacks
from covel_desktop.home.snapshot import Home
from covel_desktop.home.trial_route import is_routed
from covel_desktop.i18n import sentences, tr
from covel_desktop.selection.applied import Switch, called, read_switches


def departures(home: Home) -> Iterator[Problem]:
    for purpose, switches in read_switches(home.folder).items():
        for last in switches[-1:] if not is_routed(home, purpose) else ():
            lead = tr(
                "“{purpose}” departs from the policy “{policy}”.",
                purpose=purpose,
                policy=last["policy"],
            )
            advice = tr("Apply it again, decide again or roll it back, under Decisions.")
            if found := list(_differences(home, purpose, last)):
                yield Problem(Severity.WARNING, sentences(lead, *found, advice), purpose=purpose)


def _differences(home: Home, purpose: str, last: Switch) -> Iterator[str]:
    model, chosen = home.purpose(purpose).model, ":".join(last["primary"][:2])
    if model is None or called(model) != last["primary"]:
        yield tr("Its model is no longer {model}.", model=chosen)
    elif last["seenVersion"] != last["version"]:
        yield tr(
            "The version was “{was}”, and is now “{now}”.",
            was=last["version"],
            now=last["seenVersion"],
        )
    for spare in fallbacks(home, purpose):
        if spare.model and called(spare.model) not in (last["primary"], *last["compatible"]):
            yield tr(
                "It falls back to {model}, which has not passed the gates.",
                model=spare.model.target,
            )
    if last["retestAt"] and time.time() > last["retestAt"]:
        yield tr("A retest is due.")
