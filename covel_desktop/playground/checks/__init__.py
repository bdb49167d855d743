"""Checking a draft as it is typed, for the models that will be asked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from covel_desktop.contract.questions import EvaluationRequest, RequestError, parse_request
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr
from covel_desktop.playground.checks import hints, in_game, keys, limits
from covel_desktop.playground.checks.finding import Finding, Level
from covel_desktop.playground.documents import question_json, spot_in, state_json, wording
from covel_desktop.playground.draft import Draft, DraftError, Spot
from covel_desktop.playground.targets import Target, model_of, models_asked

__all__ = ["Finding", "Level", "Review", "review"]


@dataclass(frozen=True)
class Review:
    draft: Draft
    findings: list[Finding]
    wording: dict[str | None, str]


def review(draft: Draft, home: Home, targets: Sequence[Target]) -> Review:
    """Each question is judged by itself, so that one half-written question hides nothing."""
    targets = [target for target in targets if not target.judging]
    models = models_asked(home, targets)
    first_asked = [model_of(home, target) for target in targets]
    has_builtin = any(target.is_builtin for target in targets)
    said = wording(draft)
    findings = [
        *_state_errors(draft),
        *in_game.in_state(draft, models),
        *hints.in_state(draft),
        *keys.pasted_keys(draft, home),
    ]
    findings += limits.in_all(said, models, has_builtin)
    if not draft.questions:
        findings.append(Finding(Level.ERROR, tr("Add at least one question."), Spot("questions")))
    seen: set[str] = set()
    for index, question in enumerate(draft.questions):
        try:
            if question.name in seen:
                raise DraftError(tr("Another question has this name."), Spot("name", index))
            seen.add(question.name)
            alone = _alone(draft, index)
        except DraftError as error:
            findings.append(Finding(Level.ERROR, error.message, error.spot))
            continue
        findings += limits.in_question(draft, index, alone, models, first_asked)
        findings += in_game.in_question(draft, index, alone, models)
        findings += hints.in_question(draft, index, has_builtin)
    return Review(draft, sorted(dict.fromkeys(findings), key=lambda one: one.level), said)


def _alone(draft: Draft, index: int) -> EvaluationRequest:
    question = draft.questions[index]
    try:
        return parse_request(
            {"state": "", "questions": {question.name: question_json(question, index)}}
        )
    except RequestError as error:
        raise DraftError(error.finding, spot_in(draft, index, error.place[2:])) from None


def _state_errors(draft: Draft) -> Iterator[Finding]:
    try:
        if isinstance(state_json(draft), int | float):
            text = tr("This cannot be a bare number, true or false. Put it in quotes.")
            yield Finding(Level.ERROR, text, Spot("state"))
    except DraftError as error:
        yield Finding(Level.ERROR, error.message, error.spot)
