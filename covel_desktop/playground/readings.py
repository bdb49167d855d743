"""A reply as people read it. The window's charts and the command line's bars both draw this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from covel_desktop.contract.answers import (
    Answer,
    BooleanAnswer,
    ChoiceAnswer,
    EvaluationResult,
    ScoreAnswer,
    verdict,
)
from covel_desktop.contract.chat import FORMAT_LABELS, Judging
from covel_desktop.contract.jsontext import as_text
from covel_desktop.contract.notes import Note
from covel_desktop.contract.protocols import SIMULATED_MODEL
from covel_desktop.contract.questions import (
    BooleanQuestion,
    EvaluationRequest,
    Question,
    QuestionType,
)
from covel_desktop.gateway.call import Reply
from covel_desktop.gateway.costs import Cost
from covel_desktop.i18n import mark, sentences, tr, tr_count

TYPE_LABELS: dict[QuestionType, str] = {
    "choice": mark("Choice"),
    "score": mark("Score"),
    "boolean": mark("Yes / no"),
}

# Providers round to two decimals after choosing, so a choice may trail the top by this much.
_ROUNDING_GAP = 0.0101


@dataclass(frozen=True)
class Bar:
    key: str
    description: str
    probability: float | None
    is_answer: bool


@dataclass(frozen=True)
class Reading:
    name: str
    instructions: str
    answer: Answer
    headline: str
    bars: list[Bar]
    """Options from likeliest down, or levels from 0. Empty for a boolean."""
    confidence: float | None
    notes: list[Note]
    is_discrete: bool = False
    """Its yes is given as 1, which is no probability."""


def percent(probability: float) -> str:
    """Never rounds a small chance to none, or a large one to certainty."""
    if 0 < probability < 0.001:
        return "<0.1%"
    if 0.999 < probability < 1:
        return ">99.9%"
    return f"{probability * 100:.1f}".removesuffix(".0") + "%"


def duration(seconds: float) -> str:
    if seconds < 1:
        return tr("{number:.0f} ms", number=seconds * 1000)
    return tr("{number:.1f} s", number=seconds)


def cost_text(cost: Cost | None) -> str:
    if cost is None:
        return tr("cost unknown")
    if cost.dollars == 0 and not cost.is_estimate:
        return tr("no cost")
    decimals = 2 - math.floor(math.log10(cost.dollars)) if 0 < cost.dollars < 1 else 2
    dollars = f"{cost.dollars:.{min(decimals, 12)}f}".rstrip("0").removesuffix(".")
    return tr("about ${dollars} (estimate)", dollars=dollars) if cost.is_estimate else f"${dollars}"


def score_text(score: float) -> str:
    return tr("Score: {score}", score=score)


def confidence_text(confidence: float) -> str:
    return tr("Provider's confidence: {value:g} (not a probability)", value=round(confidence, 3))


def simulated_text() -> str:
    return tr("These answers are simulated. No model gave them.")


def judge_text(judging: Judging) -> str:
    return sentences(
        tr("A chat model is standing in, which the game cannot do."),
        tr("Its probabilities are self-reported: it wrote them as text.")
        if judging.states_probabilities
        else tr("It names answers, and gives no probabilities."),
    )


def standing_notes(result: EvaluationResult) -> list[Note]:
    """If it was not an evaluation model that answered."""
    simulated = [Note(simulated_text())] * (result.model == SIMULATED_MODEL)
    return simulated + ([Note(judge_text(result.judging))] if result.judging else [])


def standing_marks(results: Sequence[EvaluationResult]) -> str:
    """The same in a word or two, for a chart, which may be copied without the notes."""
    is_simulated = any(one.model == SIMULATED_MODEL for one in results)
    is_self_reported = any(one.judging and one.judging.states_probabilities for one in results)
    return " · ".join([tr("Simulated")] * is_simulated + [tr("Self-reported")] * is_self_reported)


def call_facts(reply: Reply[EvaluationResult]) -> list[str]:
    attempt, usage = reply.attempt, reply.result.usage
    facts = [reply.result.provider]
    if attempt.purpose is not None:
        facts.append(tr("purpose “{purpose}”", purpose=attempt.purpose))
    facts.append(duration(reply.latency))
    if attempt.number > 1:
        total = duration(reply.elapsed)
        facts.append(
            tr_count(
                "{count} try, {total} in all",
                "{count} tries, {total} in all",
                attempt.number,
                total=total,
            )
        )
    if usage.input_tokens or usage.output_tokens:
        facts.append(
            tr(
                "tokens: {read:,} in, {written:,} out",
                read=usage.input_tokens,
                written=usage.output_tokens,
            )
        )
    else:
        facts.append(tr("tokens not reported"))
    return facts


def call_notes(reply: Reply[EvaluationResult]) -> list[Note]:
    notes = standing_notes(reply.result) + [note for note in reply.notes if note.question is None]
    if judging := reply.result.judging:
        output = tr("Output format: {format}.", format=tr(FORMAT_LABELS[judging.format]))
        notes.append(Note(output, is_warning=False))
    if not reply.attempt.is_fallback:
        return notes
    lead = tr("The fallback “{purpose}” answered.", purpose=reply.attempt.purpose)
    return [Note(sentences(lead, *(error.message for _, error in reply.failures))), *notes]


def read_answers(request: EvaluationRequest, reply: Reply[EvaluationResult]) -> list[Reading]:
    return [read_answer(name, request, reply) for name in request.questions]


def read_answer(name: str, request: EvaluationRequest, reply: Reply[EvaluationResult]) -> Reading:
    question, answer = request.questions[name], reply.result.answers[name]
    bars = _bars(question, answer)
    return Reading(
        name,
        "" if question.instructions is None else as_text(question.instructions),
        answer,
        _headline(answer, bars),
        bars,
        reply.result.confidence(name),
        answer_notes(name, reply),
        is_discrete(reply.result.judging),
    )


def is_discrete(judging: Judging | None) -> bool:
    return judging is not None and not judging.states_probabilities


def answer_notes(name: str, reply: Reply[EvaluationResult]) -> list[Note]:
    if reply.result.judging:
        marked = Note(tr("Self-reported probabilities."), name, is_warning=False)
        return [] if is_discrete(reply.result.judging) else [marked]
    given = [note for note in reply.notes if note.question == name]
    return [*_oddities(name, reply.result.answers[name]), *given]


def _bars(question: Question, answer: Answer) -> list[Bar]:
    if isinstance(question, BooleanQuestion) or isinstance(answer, BooleanAnswer):
        return []
    chosen = verdict(answer)
    given = answer.probabilities or {}
    bars = [
        Bar(key, "" if text is None else as_text(text), given.get(key), key == chosen)
        for key, text in question.outcomes.items()
    ]
    if isinstance(answer, ChoiceAnswer):
        bars.sort(key=lambda bar: (-(bar.probability or 0), not bar.is_answer))
    return bars


def _headline(answer: Answer, bars: list[Bar]) -> str:
    if isinstance(answer, BooleanAnswer):
        return tr("Yes") if verdict(answer) == "true" else tr("No")
    if isinstance(answer, ScoreAnswer):
        return tr(
            "{score:g} on a scale of 0–{top}", score=round(answer.score, 2), top=len(bars) - 1
        )
    return answer.choice


def _oddities(name: str, answer: Answer) -> list[Note]:
    """Answers are shown as they came, so whatever looks wrong in one is said beside it."""
    if isinstance(answer, BooleanAnswer):
        return []
    if answer.probabilities is None:
        return [Note(tr("The provider gave no probabilities for this answer."), name, False)]
    top = max(answer.probabilities.values())
    if top == 0:
        return [Note(tr("Every probability came back as 0, so they tell you nothing."), name)]
    if (
        isinstance(answer, ChoiceAnswer)
        and top - answer.probabilities[answer.choice] > _ROUNDING_GAP
    ):
        return [Note(tr("The provider chose an option that is not its likeliest one."), name)]
    return []
