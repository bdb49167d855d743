"""What a job would spend, said before it starts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from covel_desktop.bench.runs.candidates import Candidate
from covel_desktop.bench.runs.jobs import Job
from covel_desktop.bench.runs.snapshot import Snapshot
from covel_desktop.contract.answers import Usage
from covel_desktop.contract.chat import Format, is_closed
from covel_desktop.contract.jsontext import as_text, compact_json
from covel_desktop.gateway.costs import Cost, Prices, rough_tokens
from covel_desktop.gateway.spending import Caps
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import listing, sentences, tr, tr_count
from covel_desktop.playground.readings import cost_text

_SAMPLED_STATES = 2000
_USUAL_REPLY_TOKENS = 300


@dataclass(frozen=True)
class Estimate:
    calls: int
    dollars: float
    """For the models whose price is known."""
    unpriced: list[str]
    is_free: bool
    doubts: list[str]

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
        capped = tr("It will stop at the cap before it is finished, and can be resumed.")
        return [capped] * is_capped + self.doubts


class Tariff:
    """What one candidate's calls should cost, before any has been made."""

    def __init__(self, snapshot: Snapshot, candidate: Candidate, home: Home) -> None:
        self.prices = Prices(home, candidate.find_in(home), candidate.purpose)
        self.most_written = 0
        fixed: object = snapshot.questions
        if assignment := snapshot.assignment(candidate):
            asked = assignment.request("")
            fixed = asked.system, asked.prompt, asked.schema, [*map(vars, asked.tools)]
            self.most_written = asked.max_tokens
        self.fixed_tokens = rough_tokens(compact_json(fixed))
        """What each call reads besides its state."""

    def dollars(self, read: int, most_written: int = _USUAL_REPLY_TOKENS) -> float | None:
        usage = Usage(input_tokens=read, output_tokens=min(self.most_written, most_written))
        cost = self.prices.estimate(usage)
        return cost.dollars if cost else None


def estimate(job: Job, home: Home) -> Estimate:
    snapshot, states = job.snapshot, job.cases.states
    sample = states[:: max(1, len(states) // _SAMPLED_STATES)]
    tokens = round(sum(map(rough_tokens, map(as_text, sample))) / len(sample))
    counts = np.bincount(snapshot.parts_of(job.slots)[0]).tolist()
    asked = {one: count for one, count in zip(snapshot.candidates, counts, strict=False) if count}
    usual, at_most, unpriced = 0.0, 0.0, []
    for one, count in asked.items():
        tariff = Tariff(snapshot, one, home)
        if (each := tariff.dollars(tokens + tariff.fixed_tokens)) is None:
            unpriced.append(one.name)
        usual += count * (each or 0)
        at_most += count * (tariff.dollars(tokens + tariff.fixed_tokens, tariff.most_written) or 0)
    doubts = list(_doubts(job, [*asked]))
    if at_most > usual:
        cost = cost_text(Cost(at_most, is_estimate=True))
        doubts.append(
            tr("If every reply used its whole budget, as thinking can: {cost}.", cost=cost)
        )
    return Estimate(len(job.slots), usual, unpriced, all(one.is_builtin for one in asked), doubts)


def _doubts(job: Job, asked: list[Candidate]) -> Iterator[str]:
    snapshot, labels = job.snapshot, job.cases.facts.labels
    if unlabelled := [
        name for name in snapshot.subjects if name in labels and labels[name].max() < 0
    ]:
        yield tr(
            "No case has a label for {names}, so there will be answers but no accuracy.",
            names=listing(unlabelled, 5),
        )
    enforced = [one for one in asked if one.chat and one.chat.format is Format.SCHEMA]
    if unknown := [one.name for one in enforced if one.chat and not one.chat.abilities.json_schema]:
        yield tr(
            "Nothing says whether these can enforce a JSON schema: {names}. "
            "If one cannot, choose another output format.",
            names=listing(unknown),
        )
    if enforced and snapshot.task and not is_closed(snapshot.task.schema):
        yield tr(
            "The schema has optional fields or allows others, so a server may refuse it or take "
            "it only as a hint. Every reply is still checked."
        )
