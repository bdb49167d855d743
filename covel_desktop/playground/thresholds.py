"""The thresholds that a question set keeps, for the code that is exported from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from covel_desktop.contract.answers import is_number
from covel_desktop.contract.jsontext import compact_json
from covel_desktop.contract.questions import Question, RequestError
from covel_desktop.i18n import tr
from covel_desktop.playground.desk import digest


@dataclass(frozen=True)
class Threshold:
    accept: float
    """From here up a boolean is yes, and a choice or a score is acted on."""
    reject: float | None = None
    """For a boolean with an unsure band: up to here it is no."""


@dataclass(frozen=True)
class Chosen:
    threshold: Threshold
    model: str
    is_stale: bool
    """Whether the question has been reworded since."""


def with_threshold(
    outer: Mapping[str, Any], name: str, question: Question, threshold: Threshold, model: str
) -> dict[str, Any]:
    written = {
        "type": question.type,
        "accept": threshold.accept,
        **({} if threshold.reject is None else {"reject": threshold.reject}),
        "model": model,
        "wording": _wording(question),
    }
    earlier = outer.get("thresholds")
    return {**outer, "thresholds": (earlier if isinstance(earlier, dict) else {}) | {name: written}}


def chosen_for(outer: Mapping[str, Any], name: str, question: Question) -> Chosen | None:
    every = outer.get("thresholds")
    given = every.get(name) if isinstance(every, dict) else None
    if not isinstance(given, dict) or given.get("type", question.type) != question.type:
        return None
    accept, reject = given.get("accept"), given.get("reject")
    if not (is_number(accept) and 0 <= accept <= 1):
        raise RequestError(
            ("thresholds", name, "accept"),
            tr("Give a number from {least} to {most}.", least=0, most=1),
        )
    if not (reject is None or (is_number(reject) and 0 <= reject < accept)):
        raise RequestError(("thresholds", name, "reject"), tr("This must be below “accept”."))
    is_stale = given.get("wording", _wording(question)) != _wording(question)
    return Chosen(Threshold(accept, reject), str(given.get("model", "")), is_stale)


def _wording(question: Question) -> str:
    return digest(compact_json(question.model_dump()).encode())[:8]
