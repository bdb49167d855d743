"""What the user is told around a switch."""

from collections.abc import Iterator

from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr
from covel_desktop.playground.runs import local_time
from covel_desktop.selection.applied import called
from covel_desktop.selection.play_claims import trials_of_choice
from covel_desktop.selection.policy import Policy
from covel_desktop.selection.switching import model_in_use, switch_in_force


def cautions(policy: Policy) -> Iterator[str]:
    if policy.evidence and policy.evidence.is_simulated:
        yield tr("This choice rests on simulated answers.")
    if any(one.get("stoppedBy") for one in trials_of_choice(policy)[-1:]):
        yield tr("The last trial in play was stopped automatically.")


def state_in_words(home: Home, policy: Policy) -> str:
    last, model = switch_in_force(home, policy), model_in_use(home, policy.purpose)
    if last is None:
        return tr("The binding and the fallback change together, and you see the difference first.")
    if model is None or called(model) != last["primary"]:
        return tr(
            "The switch of {time} has since been undone or replaced.", time=local_time(last["at"])
        )
    return tr(
        "In force since {time}. The health check reports any departure.",
        time=local_time(last["at"]),
    )


def what_is_left(policy: Policy) -> str:
    is_task = policy.primary is not None and "task" in policy.primary.plugin
    return (
        tr("The prompt, the schema and the tools live in your plugin, and are yours to change.")
        if is_task
        else tr("The questions and the thresholds live in your plugin, and are yours to change.")
    )
