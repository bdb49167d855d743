"""How one candidate did on a structured task. Every judgement is made by code, from the labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.metrics.statistics import ratio
from covel_desktop.bench.runs.fitness import expected_cells
from covel_desktop.bench.runs.records import COMPLETED, Flags, Packing
from covel_desktop.bench.runs.store import Run
from covel_desktop.structured.tasks import EXPECTED_TOOL, SHOULD_REFUSE
from covel_desktop.structured.validators import Fault
from covel_desktop.structured.values import is_same


@dataclass(frozen=True)
class Count:
    passed: int
    of: int
    failing: Ints
    """Places among the run's records."""

    @property
    def share(self) -> float | None:
        return ratio(self.passed, self.of)


@dataclass(frozen=True)
class Check:
    """One expected value, for each call."""

    applies: Flags
    is_wrong: Flags
    fault: Fault


class Scorecard:
    def __init__(self, run: Run, rows: Ints) -> None:
        """Each array here is in the order of `rows`."""
        task, chats = run.snapshot.task, run.chats
        assert task is not None
        assert chats is not None
        self.run, self.rows, self._task, self._chats = run, rows, task, chats
        self.cases: Ints = run.snapshot.parts_of(run.records.slots[rows])[1]
        self.findings = [chats.findings[row] for row in rows.tolist()]
        self.is_completed: Flags = run.records.outcomes[rows] == COMPLETED
        self._refuses = self._each("refuses") > 0
        self._should_refuse: Flags = run.facts.labels[SHOULD_REFUSE][self.cases] == 1
        self._has_json = np.array([bool(one.parsed) for one in self.findings], bool)

    @cached_property
    def tool_check(self) -> Check | None:
        return self._labelled(EXPECTED_TOOL, self.is_completed) if self._task.tools else None

    @cached_property
    def field_checks(self) -> dict[str, Check]:
        """A reply that only proposes the tool that was expected owes no fields yet."""
        tool, owes = self.tool_check, self.is_completed
        if tool:
            owes = owes & (self._has_json | ~tool.applies | tool.is_wrong)
        checks = {name: self._labelled(name, owes) for name in self._task.labelled_fields}
        return checks | {name: self._exact(name, owes) for name in self._task.exact_fields}

    @cached_property
    def _own_faults(self) -> list[Fault | None]:
        """The first that applies. A call that was cancelled, or is unknown, has none."""
        faults = [one.fault for one in self.findings]
        checks = [*filter(None, [self.tool_check]), *self.field_checks.values()]
        mistaken = self.is_completed & (self._refuses != self._should_refuse)
        # A wrong fact or source comes before the reasoning that rests on it.
        checks.sort(key=lambda check: check.fault is Fault.REASONING)
        for check in [Check(mistaken, mistaken, Fault.REFUSAL), *checks]:
            for place in np.flatnonzero(check.is_wrong).tolist():
                faults[place] = faults[place] or check.fault
        return faults

    @cached_property
    def is_success(self) -> Flags:
        is_faultless = np.array([fault is None for fault in self._own_faults], bool)
        was_declined = np.array([f.refuses and not f.is_rejected for f in self.findings], bool)
        rightly_declined = was_declined & ~self.is_completed & self._should_refuse
        succeeded: Flags = (self.is_completed & is_faultless) | rightly_declined
        return succeeded

    @cached_property
    def faults(self) -> list[Fault | None]:
        """With the user's corrections."""
        corrected = (self._chats.corrected_faults[row] for row in self.rows.tolist())
        each = zip(self.is_success.tolist(), corrected, self._own_faults, strict=True)
        return [None if is_success else theirs or ours for is_success, theirs, ours in each]

    def with_fault(self, fault: Fault) -> Ints:
        has_it: Flags = np.array([one is fault for one in self.faults], bool)
        return self.rows[has_it]

    @property
    def success(self) -> Count:
        return self._count(self.is_success, np.ones(len(self.rows), bool))

    @property
    def parsing(self) -> Count:
        """Of the replies that arrived whole and were more than a tool call."""
        return self._count(self._has_json, self._was_checked("parsed"))

    @property
    def schema(self) -> Count:
        """Of the same replies: one that is not JSON does not fit."""
        fits = np.array([bool(one.fits) for one in self.findings], bool)
        return self._count(fits, self._was_checked("parsed"))

    @property
    def citations(self) -> Count:
        return self._count(self._each("cited_existing"), self._each("cited"))

    @property
    def tool_arguments(self) -> Count:
        return self._count(self._each("valid_tool_calls"), self._each("tool_calls"))

    def accuracy(self, *checks: Check) -> Count:
        """Over every expected value of these."""
        zeros = np.zeros(len(self.rows), np.int64)
        applying = sum((check.applies for check in checks), zeros)
        return self._count(applying - sum((check.is_wrong for check in checks), zeros), applying)

    @property
    def right_refusals(self) -> Ints:
        return self.rows[self._refuses & self._should_refuse]

    @property
    def wrong_refusals(self) -> Ints:
        return self.rows[self._refuses & ~self._should_refuse]

    @property
    def missed_refusals(self) -> Ints:
        return self.rows[self.is_completed & ~self._refuses & self._should_refuse]

    def _each(self, name: str) -> Ints:
        return np.array([getattr(one, name) for one in self.findings], np.int64)

    def _was_checked(self, name: str) -> Flags:
        return np.array([getattr(one, name) is not None for one in self.findings], bool)

    def _count(self, passed: Ints | Flags, of: Ints | Flags) -> Count:
        return Count(int(passed.sum()), int(of.sum()), self.rows[passed < of])

    def _labelled(self, name: str, owes: Flags) -> Check:
        place = Packing(self.run.snapshot.request.questions).places[name].start
        labels = self.run.facts.labels[name][self.cases]
        applies = owes & (labels >= 0)
        is_wrong = applies & (self.run.records.answers[self.rows, place] != labels)
        return Check(applies, is_wrong, Fault.TOOL if name == EXPECTED_TOOL else Fault.REASONING)

    def _exact(self, name: str, owes: Flags) -> Check:
        column = expected_cells(self.run.facts, name) or [""] * len(self.run.facts)
        cells = [column[case] for case in self.cases.tolist()]
        applies = owes & np.array([bool(cell.strip()) for cell in cells], bool)
        is_wrong = np.zeros(len(cells), bool)
        for place in np.flatnonzero(applies).tolist():
            is_wrong[place] = not is_same(self.findings[place].values.get(name), cells[place])
        is_citation = name == self._task.written.get("citations", {}).get("field")
        return Check(applies, is_wrong, Fault.CITATION if is_citation else Fault.FACT)
