"""Models with known faults, a set of gates to ask them about, and runs made without calls."""

import json
from dataclasses import dataclass, field

import numpy as np

from covel_desktop.bench.cases.facts import Facts
from covel_desktop.bench.cases.labels import HIGH_RISK
from covel_desktop.bench.runs.candidates import Candidate
from covel_desktop.bench.runs.records import Record, Records
from covel_desktop.bench.runs.snapshot import Pace, Snapshot
from covel_desktop.bench.runs.store import Entry, Run, Status
from covel_desktop.selection.choosing import decide
from covel_desktop.selection.policy import Identity, Policy
from tests.support.bench import Bench, number_of, saying
from tests.support.homes import KEY, ONE_QUESTION, TYPESAFE, table, write_home

CASES = 200


def is_shut(number):
    return number % 4 != 0


def is_risky(number):
    return number % 20 == 1


class Gates(Bench):
    """`evaluation` has old-1 and falls back to weak-1; new-2 and spare-2 are better."""

    def __init__(self, folder, serve, command=None):
        self.wrong_on = {
            "old-1": lambda n: n % 10 == 3,
            "new-2": lambda n: n % 100 == 7,
            "spare-2": lambda n: n % 50 == 7,
            "weak-1": lambda n: n % 2 == 0,
        }
        self.versions = {}
        super().__init__(folder, serve, command)
        self.home, self.policy = folder / "home", folder / "policy.json"
        self.write_cases(
            [
                ["state", "shut", "kind", "side"],
                *(
                    [f"gate {n}", is_shut(n), "high-risk" * is_risky(n), "NS"[n % 2]]
                    for n in range(CASES)
                ),
            ]
        )
        self.answer_with(self._answer)

    def write_home(self):
        def purpose(model, **fields):
            return table(self.server.url, model=model, pricing={"inputPerMToken": 1}, **fields)

        purposes = {
            "evaluation": purpose("old-1", fallback="weak"),
            **{name: purpose(f"{name}-{n}") for name, n in (("weak", 1), ("new", 2), ("spare", 2))},
        }
        entries = {"ui.locale": "en-US"}
        write_home(self.folder / "home", purposes, keys={"RELAY_API_KEY": KEY}, entries=entries)

    def _answer(self, request):
        model, number = request.body["model"], number_of(request)
        says_shut = is_shut(number) != self.wrong_on[model](number)
        return saying(0.9 if says_shut else 0.1, request, model=self.versions.get(model, model))

    def measure(self, *names):
        return self.run(*(word for name in names for word in ("--purpose", name)))

    def do(self, action, *arguments, status=0):
        ended, document, errors = self.command("policy", action, self.policy, *arguments, "--json")
        assert ended == status, (document, errors)
        return document

    def edit_policy(self, **members):
        self.policy.write_text(json.dumps(json.loads(self.policy.read_bytes()) | members))

    def choose(self):
        self.do("new", self.set)
        self.measure("evaluation", "weak", "new", "spare")
        return self.do("decide")

    def switch(self):
        self.choose()
        self.do("drill", "--owner", "Lin")
        return self.do("apply", "--yes")

    def content(self):
        """The home, less the count and the time of its saves."""
        files = {path.name: path.read_bytes() for path in self.home.iterdir()}
        return files | {"settings.json": json.loads(files["settings.json"])["entries"]}


@dataclass
class Played:
    """One candidate's P(yes) for each case, where every label is yes. NaN is a failed call."""

    shares: np.ndarray
    seconds: float = 0.1
    dollars: float | None = 0.001
    about: dict = field(default_factory=dict)


def right_except(*wrong, count=CASES, **others):
    shares = np.full(count, 0.9)
    shares[list(wrong)] = 0.1
    return Played(shares, **others)


def run_of(played):
    """Every twentieth case, from the second, is high-risk."""
    count = len(next(iter(played.values())).shares)
    candidates = [
        Candidate(name, **{"provider": "p", "model": name, "protocol": TYPESAFE} | one.about)
        for name, one in played.items()
    ]
    snapshot = Snapshot(
        "", "", "", ONE_QUESTION, [], False, {}, {}, count, "", candidates, 1, Pace(), ""
    )
    turns = ((name, one, one.shares[case]) for case in range(count) for name, one in played.items())
    rows = [
        Record(
            slot,
            slot,
            "failed" if np.isnan(share) else "completed",
            False,
            one.seconds,
            cost=one.dollars,
            model=name,
            answers=np.array([share], "<f8").tobytes(),
        )[:12]
        for slot, (name, one, share) in enumerate(turns)
    ]
    numbers = np.arange(count)
    kinds, zeros = HIGH_RISK * is_risky(numbers), 0 * numbers
    columns = {"side": ["NS"[n % 2] for n in range(count)]}
    facts = Facts(numbers, {"shut": zeros + 1}, kinds, zeros, zeros, columns, [])
    return Run(
        Entry(1, "", 0, Status.FINISHED, "", snapshot),
        numbers,
        facts,
        0,
        Records.of([rows], len(rows), 1),
    )


def policy_with(**gates):
    return Policy.model_validate({"id": "x", "purpose": "evaluation", "set": "x"} | gates)


def decided(played, current="old", thresholds=None, **gates):
    in_use = Identity(provider="p", model=current, protocol=TYPESAFE) if current else None
    return decide(policy_with(**gates), run_of(played), {"thresholds": thresholds}, in_use)
