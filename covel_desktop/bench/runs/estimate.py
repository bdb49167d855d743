"""What a job would spend, said before it starts."""

from dataclasses import dataclass

import numpy as np

from covel_desktop.bench.runs.jobs import Job
from covel_desktop.bench.runs.snapshot import Candidate, Snapshot
from covel_desktop.contract.answers import Usage
from covel_desktop.contract.jsontext import as_text, compact_json
from covel_desktop.gateway.costs import Cost, Prices, rough_tokens
from covel_desktop.gateway.spending import Caps
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import listing, sentences, tr, tr_count
from covel_desktop.playground.readings import cost_text

_SAMPLED_STATES = 2000


@dataclass(frozen=True)
class Estimate:
    calls: int
    dollars: float
    """For the models whose price is known."""
    unpriced: list[str]
    is_free: bool
    unlabelled: list[str]

    def in_words(self) -> str:
        calls = tr_count("{count:,} call", "{count:,} calls", self.calls)
        if self.is_free:
            return tr("{calls}, on this computer and at no cost.", calls=calls)
        cost = cost_text(Cost(self.dollars, is_estimate=True))
        if not self.unpriced:
            return tr("{calls}: {cost}.", calls=calls, cost=cost)
        unknown = tr("No price is known for: {names}.", names=listing(self.unpriced))
        if self.dollars:
            unknown = sentences(unknown, tr("The rest: {cost}.", cost=cost))
        return sentences(tr("{calls}.", calls=calls), unknown)

    def cautions(self, caps: Caps) -> list[str]:
        is_capped = (caps.calls is not None and caps.calls < self.calls) or (
            caps.dollars is not None and caps.dollars < self.dollars
        )
        said = {
            tr("It will stop at the cap before it is finished, and can be resumed."): is_capped,
            tr(
                "No case has a label for {names}, so there will be answers but no accuracy.",
                names=listing(self.unlabelled, 5),
            ): self.unlabelled,
        }
        return [text for text, applies in said.items() if applies]


def prices_of(candidate: Candidate, home: Home) -> Prices:
    return Prices(home, candidate.find_in(home), candidate.purpose)


def dollars_per_token(prices: Prices) -> float | None:
    cost = prices.estimate(Usage(input_tokens=1))
    return cost.dollars if cost else None


def question_tokens(snapshot: Snapshot) -> int:
    return rough_tokens(compact_json(snapshot.questions))


def estimate(job: Job, home: Home) -> Estimate:
    snapshot, states = job.snapshot, job.cases.states
    sample = states[:: max(1, len(states) // _SAMPLED_STATES)]
    tokens = question_tokens(snapshot) + sum(map(rough_tokens, map(as_text, sample))) / len(sample)
    counts = np.bincount(snapshot.parts_of(job.slots)[0]).tolist()
    asked = {one: count for one, count in zip(snapshot.candidates, counts, strict=False) if count}
    prices = {one: dollars_per_token(prices_of(one, home)) for one in asked}
    return Estimate(
        len(job.slots),
        sum(count * tokens * (prices[one] or 0) for one, count in asked.items()),
        [one.name for one in asked if prices[one] is None],
        all(one.is_builtin for one in asked),
        [name for name, labels in job.cases.facts.labels.items() if labels.max() < 0],
    )
