"""A stream's events and changes of state, as a person reads them."""

from covel_desktop.contract.errors import Outcome
from covel_desktop.contract.streams import Step
from covel_desktop.i18n import listing, mark, shorten, tr
from covel_desktop.playground.inspection import OUTCOME_LABELS

_MOST_SHOWN, _LONGEST_DATA = 2000, 600
_WORDS = {
    "text": mark("text"),
    "reasoning": mark("thinking"),
    "refusal": mark("refusal"),
    "tool": mark("tool call"),
    "usage": mark("token count"),
    "stop": mark("finish marker"),
    "end": mark("end"),
    "error": mark("error"),
    "unknown": mark("ignored: unknown"),
    "repeat": mark("ignored: a repeat"),
    "late": mark("ignored: after the end"),
    "closed": mark("closed"),
    "dropped": mark("connection lost"),
    "timeout": mark("out of time"),
    "cancelled": mark("cancelled"),
}
_STATES = {
    "streaming": mark("Streaming"),
    "stopped": mark("Output over"),
    "ended": mark("Ended"),
    **{outcome.value: OUTCOME_LABELS[outcome] for outcome in Outcome},
}


def trace_text(steps: list[Step]) -> str:
    if not steps:
        return tr("This call had no stream.")
    if len(steps) <= _MOST_SHOWN:
        return "\n".join(map(_step_text, steps))
    half, gap = _MOST_SHOWN // 2, tr("…{count:,} more events…", count=len(steps) - _MOST_SHOWN)
    return "\n".join([*map(_step_text, steps[:half]), gap, *map(_step_text, steps[-half:])])


def _step_text(step: Step) -> str:
    parts = [
        tr("{number:.0f} ms", number=1000 * step.seconds),
        shorten(step.name, 60),
        listing([tr(_WORDS[effect]) for effect in step.effect.split()]),
    ]
    state = f" → {tr(_STATES[step.state])}" if step.state else ""
    data = f"\n  {shorten(' '.join(step.data.splitlines()), _LONGEST_DATA)}" if step.data else ""
    return " · ".join(filter(None, parts)) + state + data
