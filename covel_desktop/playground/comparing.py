"""Answers side by side: from several models, from two runs, or from repeats of one call."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from covel_desktop.contract.answers import Answer, BooleanAnswer, ScoreAnswer, verdict
from covel_desktop.contract.jsontext import as_text, compact_json
from covel_desktop.contract.questions import BooleanQuestion, EvaluationRequest, Question
from covel_desktop.i18n import listing, shorten, tr
from covel_desktop.playground.readings import TYPE_LABELS, answer_notes, is_discrete
from covel_desktop.playground.runs import Asking, Run, local_time

_QUOTED_CHARACTERS = 60
_NAME_CHARACTERS = 32
_MOST_NAMED = 5


@dataclass(frozen=True)
class Series:
    """One model's, one run's or one kind of repeat's answers to a question."""

    label: str
    answers: Sequence[Answer]
    is_discrete: bool = False

    @property
    def verdicts(self) -> Counter[str]:
        return Counter(map(verdict, self.answers))

    def probabilities(self, key: str) -> list[float]:
        """Only those that were given."""
        if self.is_discrete:
            return []
        return [given[key] for given in map(_distribution, self.answers) if key in given]


@dataclass(frozen=True)
class Comparison:
    name: str
    question: Question
    series: list[Series]
    is_over_time: bool = False
    """Whether it is just an earlier answer and a later one."""

    @property
    def disagrees(self) -> bool:
        return len({one for series in self.series for one in series.verdicts}) > 1

    @property
    def keys(self) -> list[str]:
        """Options from likeliest down, levels from 0, or only "true"."""
        if isinstance(self.question, BooleanQuestion):
            return ["true"]
        answers = [answer for series in self.series for answer in series.answers]
        given = [_distribution(answer) for answer in answers]
        keys = list(
            dict.fromkeys([*self.question.outcomes, *(key for one in given for key in one)])
        )
        if self.question.type == "choice":
            chosen = set(map(verdict, answers))
            keys.sort(
                key=lambda k: (k not in chosen, -max((one.get(k, 0) for one in given), default=0))
            )
        return keys

    def description(self, key: str) -> str:
        outcomes = {} if isinstance(self.question, BooleanQuestion) else self.question.outcomes
        return "" if outcomes.get(key) is None else as_text(outcomes[key])

    def verdicts_in_words(self, series: Series) -> str:
        if len(series.answers) > 1:
            return listing([f"{self._label(key)} ×{n}" for key, n in series.verdicts.most_common()])
        answer = series.answers[0]
        score = f" ({round(answer.score, 2):g})" if isinstance(answer, ScoreAnswer) else ""
        return self._label(verdict(answer)) + score

    def _label(self, key: str) -> str:
        if self.question.type == "boolean":
            return tr("Yes") if key == "true" else tr("No")
        return tr("level {level}", level=key) if self.question.type == "score" else key


@dataclass(frozen=True)
class Side:
    asking: Asking
    earlier_run: Run | None = None

    @property
    def label(self) -> str:
        when = [local_time(self.earlier_run.started_at)] if self.earlier_run else []
        return " · ".join([*when, self.asking.label])

    @property
    def short_label(self) -> str:
        name = shorten(self.asking.label, _NAME_CHARACTERS)
        if self.asking.result and self.asking.tries[-1].attempt.is_fallback:
            name = tr("{model}, by its fallback", model=name)
        return tr("{model}, earlier", model=name) if self.earlier_run else name


def sides_of(run: Run, earlier: Run | None) -> list[Side]:
    """An earlier run's come first: those of the same targets, else its first."""
    answered = earlier.answered if earlier and earlier is not run else []
    targets = {asking.target for asking in run.askings}
    matching = [asking for asking in answered if asking.target in targets] or answered[:1]
    return [*(Side(asking, earlier) for asking in matching), *map(Side, run.askings)]


def compare(name: str, question: Question, sides: list[Side]) -> Comparison:
    series = []
    for side in sides:
        answer = side.asking.result.answers.get(name) if side.asking.result else None
        asked = side.earlier_run.request.questions.get(name) if side.earlier_run else question
        answers = [answer] if answer and _same_scale(asked, question) else []
        series.append(Series(side.short_label, answers, is_discrete(side.asking.judging)))
    return Comparison(name, question, series, len(sides) == 2 and sides[0].earlier_run is not None)


def _same_scale(old: Question | None, new: Question) -> bool:
    """Once a level has been added or removed, the same number means something else."""
    if old is None or old.type != new.type:
        return False
    return new.type != "score" or len(old.criteria or ()) == len(new.criteria)


def side_notes(name: str, sides: list[Side]) -> list[str]:
    return [
        tr("{place}: {text}", place=letter(position), text=note.text)
        for position, side in enumerate(sides)
        if (reply := side.asking.reply) and (side.earlier_run is None or reply.result.judging)
        for note in answer_notes(name, reply)
    ]


def letter(position: int) -> str:
    return chr(ord("A") + position)


def _distribution(answer: Answer) -> dict[str, float]:
    return (
        {"true": answer.probability}
        if isinstance(answer, BooleanAnswer)
        else answer.probabilities or {}
    )


def overall_changes(old: EvaluationRequest, new: EvaluationRequest) -> Iterator[str]:
    yield from _changed(tr("State"), old.state, new.state)
    if gone := [name for name in old.questions if name not in new.questions]:
        yield tr("No longer asked: {names}", names=listing(gone, _MOST_NAMED))


def question_changes(old: Question | None, new: Question) -> Iterator[str]:
    if old is None:
        yield tr("This question is new.")
        return
    if old.type != new.type:
        yield tr("It was of the type “{type}”.", type=tr(TYPE_LABELS[old.type]))
        return
    yield from _changed(tr("Instructions"), old.instructions, new.instructions)
    before, after = (
        one.sides if isinstance(one, BooleanQuestion) else one.outcomes for one in (old, new)
    )
    if added := [key for key in after if key not in before]:
        yield tr("Added: {names}", names=listing(added, _MOST_NAMED))
    if removed := [key for key in before if key not in after]:
        yield tr("Removed: {names}", names=listing(removed, _MOST_NAMED))
    kept = [key for key in after if key in before]
    if kept != [key for key in before if key in after]:
        yield tr("The order has changed.")
    for key in kept:
        yield from _changed(key, before[key], after[key])


def _changed(what: str, old: Any, new: Any) -> Iterator[str]:
    if compact_json(old) == compact_json(new):
        return
    before, after = as_text(old), as_text(new)
    # In a long text, the place that differs is what matters.
    start = max(0, _common_length(before, after) - _QUOTED_CHARACTERS // 4)
    yield tr(
        "{what}: “{old}” → “{new}”",
        what=what,
        old=_excerpt(before, start),
        new=_excerpt(after, start),
    )


def _common_length(first: str, second: str) -> int:
    return bisect_left(
        range(min(len(first), len(second))), True, key=lambda n: first[: n + 1] != second[: n + 1]
    )


def _excerpt(text: str, start: int) -> str:
    start = start if len(text) > _QUOTED_CHARACTERS else 0
    end = start + _QUOTED_CHARACTERS
    return "…" * (start > 0) + text[start:end].replace("\n", "↵") + "…" * (end < len(text))
