"""One attempt as it is stored, and all the attempts of a run as arrays."""

import math
import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.contract.answers import Answer, BooleanAnswer, ChoiceAnswer
from covel_desktop.contract.errors import Outcome
from covel_desktop.contract.questions import BooleanQuestion, Question

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

OUTCOMES = list(Outcome)
COMPLETED = OUTCOMES.index(Outcome.COMPLETED)


class Record(NamedTuple):
    """A row of `bench_calls`."""

    id: int
    slot: int
    outcome: str
    ask_again: bool
    """It ended for a reason that says nothing about its case, so resuming repeats it."""
    seconds: float | None = None
    retries: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    is_estimate: bool = False
    model: str = ""
    answers: bytes | None = None
    sent_at: float = 0
    request_id: str = ""
    failures: str | None = None
    """JSON: each try that failed."""
    response: str = ""
    first_token: float | None = None
    findings: str | None = None
    corrected_fault: str | None = None
    trace: bytes | None = None


FIGURES = Record._fields[: Record._fields.index("answers") + 1]


class Packing:
    """Answers as little-endian doubles, question by question.

    First P(true), the chosen option's place or the score; then each probability, or NaNs.
    A field that a task's reply left out is all NaNs.
    """

    def __init__(self, questions: Mapping[str, Question]) -> None:
        self._keys = {
            name: {} if isinstance(q, BooleanQuestion) else {k: n for n, k in enumerate(q.outcomes)}
            for name, q in questions.items()
        }
        self.places: dict[str, slice] = {}
        self.width = 0
        for name, keys in self._keys.items():
            self.places[name] = slice(self.width, self.width + 1 + len(keys))
            self.width += 1 + len(keys)
        self._pack = struct.Struct(f"<{self.width}d").pack

    def pack(self, answers: Mapping[str, Answer]) -> bytes:
        numbers: list[float] = []
        for name, keys in self._keys.items():
            if (answer := answers.get(name)) is None:
                numbers += [math.nan] * (1 + len(keys))
                continue
            if isinstance(answer, BooleanAnswer):
                numbers.append(answer.probability)
                continue
            numbers.append(
                keys[answer.choice] if isinstance(answer, ChoiceAnswer) else answer.score
            )
            given = answer.probabilities
            numbers += [math.nan] * len(keys) if given is None else map(given.__getitem__, keys)
        return self._pack(*numbers)


@dataclass(frozen=True)
class Records:
    """In the order in which they were sent. A missing number is NaN."""

    ids: Ints
    slots: Ints
    outcomes: Ints
    """Places in `OUTCOMES`."""
    ask_again: Flags
    seconds: Floats
    retries: Ints
    input_tokens: Ints
    output_tokens: Ints
    costs: Floats
    is_estimate: Flags
    models: Ints
    """Places in `model_names`."""
    answers: Floats
    model_names: list[str]

    @staticmethod
    def of(batches: Iterable[list[Any]], count: int, width: int) -> "Records":
        """From batches of rows with the columns of `FIGURES`."""
        whole, real = np.int64, np.float64
        kinds = (whole, whole, whole, bool, real, whole, whole, whole, real, bool, whole)
        arrays: list[Any] = [*(np.empty(count, kind) for kind in kinds), np.empty((count, width))]
        outcomes = {outcome.value: place for place, outcome in enumerate(OUTCOMES)}
        names: dict[str, int] = {}
        nothing, start = struct.pack("<d", math.nan) * width, 0
        for batch in batches:
            columns: list[Any] = list(zip(*batch, strict=True))
            columns[2] = [*map(outcomes.__getitem__, columns[2])]
            columns[-2] = [names.setdefault(name, len(names)) for name in columns[-2]]
            packed = b"".join([one or nothing for one in columns[-1]])
            columns[-1] = np.frombuffer(packed, "<f8").reshape(-1, width)
            for array, column in zip(arrays, columns, strict=True):
                array[start : start + len(batch)] = np.asarray(column, array.dtype)
            start += len(batch)
        return Records(*arrays, list(names))  # type: ignore[call-arg]

    @cached_property
    def last(self) -> Ints:
        """The place of each slot's last attempt, by slot."""
        _, from_the_end = np.unique(self.slots[::-1], return_index=True)
        return len(self.slots) - 1 - from_the_end
