"""The stability probe: the same call again and again, and again with the options shuffled."""

import asyncio
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from covel_desktop.contract.errors import CovelError, Kind
from covel_desktop.contract.questions import ChoiceQuestion, EvaluationRequest, Question
from covel_desktop.gateway import Gateway
from covel_desktop.gateway.spending import CapReached, Caps, Spending
from covel_desktop.i18n import tr
from covel_desktop.playground.asking import ask
from covel_desktop.playground.comparing import Comparison, Series
from covel_desktop.playground.readings import is_discrete
from covel_desktop.playground.runs import Asking, Failure
from covel_desktop.playground.targets import Target

_AT_ONCE = 3
_HOPELESS = (Kind.AUTH, Kind.QUOTA, Kind.MISSING_KEY, Kind.CONFIG, Kind.NOT_FOUND, Kind.BAD_REQUEST)


def can_shuffle(request: EvaluationRequest) -> bool:
    """Levels are never shuffled: their order is their meaning."""
    return any(q.type == "choice" and len(q.criteria) > 1 for q in request.questions.values())


@dataclass
class Probe:
    request: EvaluationRequest
    target: Target
    repeats: int
    shuffles: int
    done: list[tuple[bool, Asking]] = field(default_factory=list)
    """Each with whether it was shuffled."""

    @property
    def failures(self) -> list[Asking]:
        return [asking for _, asking in self.done if asking.failure]

    async def run(self, gateway: Gateway, caps: Caps, on_progress: Callable[[], object]) -> None:
        """It measures one model, so never a fallback, and stops where going on could not help."""
        calls = iter(
            [self.request] * self.repeats
            + [_shuffled(self.request, n) for n in range(self.shuffles)]
        )

        spending, last_cost = Spending(caps), 0.0

        async def before_retry(_: CovelError, seconds: float) -> None:
            spending.admit_retry()
            await asyncio.sleep(seconds)

        async def call(request: EvaluationRequest) -> None:
            nonlocal last_cost
            asking, expected = Asking(self.target.key, self.target.label), last_cost
            try:
                spending.admit(expected)
            except CapReached as error:
                asking.failure = Failure.of(error)
            else:
                await ask(
                    gateway, request, self.target, asking, fallback=False, before_retry=before_retry
                )
                last_cost = asking.cost.dollars if asking.cost else last_cost
                spending.settle(
                    expected, last_cost if asking.cost else None if asking.result else 0
                )
            self.done.append((request is not self.request, asking))
            on_progress()

        async def work() -> None:
            for request in calls:
                if any(one.failure and one.failure.kind in _HOPELESS for one in self.failures):
                    return
                await call(request)

        await call(next(calls))
        await asyncio.gather(*(work() for _ in range(_AT_ONCE)))

    def comparison(self, name: str) -> Comparison:
        groups = [(tr("Same order"), False)] + [(tr("Shuffled"), True)] * bool(self.shuffles)
        series = [
            Series(
                label,
                [
                    one.result.answers[name]
                    for was, one in self.done
                    if one.result and was == is_shuffled
                ],
                is_discrete(self.target.judging),
            )
            for label, is_shuffled in groups
        ]
        return Comparison(name, self.request.questions[name], series)


def spread(comparison: Comparison) -> float | None:
    """The most that any one probability moved; None if none were given."""
    given = (
        [p for series in comparison.series for p in series.probabilities(key)]
        for key in comparison.keys
    )
    return max((max(one) - min(one) for one in given if one), default=None)


def flips(comparison: Comparison) -> int:
    """How many answers differ from the commonest."""
    verdicts = sum((series.verdicts for series in comparison.series), Counter[str]())
    return verdicts.total() - max(verdicts.values(), default=0)


def _shuffled(request: EvaluationRequest, number: int) -> EvaluationRequest:
    def reorder(name: str, question: Question) -> Question:
        if not isinstance(question, ChoiceQuestion):
            return question
        given = list(question.criteria.items())
        options = random.Random(f"{name} {number}").sample(given, len(given))
        # The first is the reverse, which shows a bias towards either end.
        if number == 0 or options == given:
            options = given[::-1]
        return question.model_copy(update={"criteria": dict(options)})

    questions = {name: reorder(name, question) for name, question in request.questions.items()}
    return request.model_copy(update={"questions": questions})
