"""Whether an answer is one that a plugin would not act on."""

from collections.abc import Mapping
from typing import Any

from covel_desktop.contract.answers import Answer, BooleanAnswer, EvaluationResult, verdict
from covel_desktop.contract.questions import Question
from covel_desktop.playground.thresholds import Threshold, chosen_for

_USUAL_FOR_BOOLEANS = Threshold(accept=0.6, reject=0.4)
_USUAL = Threshold(accept=0.5)


def is_unsure(
    plugin: Mapping[str, Any], questions: Mapping[str, Question], result: EvaluationResult
) -> bool:
    """Of any of its answers. `plugin` holds the set's `thresholds`, if it has any."""
    for name, answer in result.answers.items():
        chosen = chosen_for(plugin, name, questions[name])
        if _is_in_doubt(answer, chosen.threshold if chosen else None):
            return True
    return False


def _is_in_doubt(answer: Answer, chosen: Threshold | None) -> bool:
    if isinstance(answer, BooleanAnswer):
        band = chosen or _USUAL_FOR_BOOLEANS
        return band.reject is not None and band.reject < answer.probability < band.accept
    return (answer.probabilities or {}).get(verdict(answer), 0) < (chosen or _USUAL).accept
