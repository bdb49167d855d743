"""What a run asks, of whom and how. It is fixed when the run starts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from covel_desktop.adapters.registry import evaluation_adapter, text_adapter
from covel_desktop.adapters.wire import Endpoint, WireRequest
from covel_desktop.bench.runs.candidates import Candidate
from covel_desktop.contract.questions import (
    BooleanQuestion,
    EvaluationRequest,
    Question,
    parse_request,
)
from covel_desktop.i18n import tr
from covel_desktop.structured.assignment import Assignment
from covel_desktop.structured.judge import Judge
from covel_desktop.structured.task_work import TaskWork
from covel_desktop.structured.tasks import SHOULD_REFUSE, Task

SCORER_VERSION = 1
"""Goes up when a metric's definition changes."""

MOST_CANDIDATES = 8
MOST_CALLS = 10_000_000
WHOLE_TASK = "(task)"
"""Stands where a question's name would: did the call succeed from end to end?"""


@dataclass(frozen=True)
class Pace:
    at_once: int = 8
    """For all candidates together, as is the rate."""
    per_second: float | None = None


@dataclass(frozen=True)
class Snapshot:
    set_name: str
    set_path: str
    cases_path: str
    questions: dict[str, Any]
    """For a task, all that a case can have a label for."""
    state_columns: list[str]
    is_object: bool
    label_columns: dict[str, str]
    role_columns: dict[str, str]
    case_count: int
    cases_digest: str
    candidates: list[Candidate]
    repeats: int
    pace: Pace
    app_version: str
    scorer_version: int = SCORER_VERSION
    written_task: dict[str, Any] | None = None
    is_tuned: bool = False

    @cached_property
    def request(self) -> EvaluationRequest:
        return parse_request({"state": "", "questions": self.questions})

    @cached_property
    def task(self) -> Task | None:
        return None if self.written_task is None else Task(self.written_task)

    @cached_property
    def subjects(self) -> dict[str, Question]:
        """What its figures can be about."""
        questions = self.request.questions
        if self.task is None:
            return questions
        fields = {name: one for name, one in questions.items() if name != SHOULD_REFUSE}
        return {WHOLE_TASK: BooleanQuestion(instructions=WHOLE_TASK), **fields}

    def is_whole_task(self, subject: str) -> bool:
        return self.task is not None and subject == WHOLE_TASK

    def title_of(self, subject: str) -> str:
        return tr("Whole task") if self.is_whole_task(subject) else subject

    def task_of(self, candidate: Candidate) -> Task | None:
        return self.task.tuned_for(candidate.chat.tuning) if self.task and candidate.chat else None

    def assignment(self, candidate: Candidate) -> Assignment | None:
        """None for an evaluation model."""
        if (chat := candidate.chat) is None:
            return None
        if task := self.task_of(candidate):
            return TaskWork(task, chat.format)
        assert chat.judging
        return Judge(self.request.questions, chat.judging, chat.abilities.most_output_tokens)

    def wire(self, candidate: Candidate, address: str, state: Any) -> WireRequest:
        """Raises if its protocol cannot carry what is asked."""
        endpoint = Endpoint(candidate.provider, address, candidate.model)
        if assignment := self.assignment(candidate):
            return text_adapter(candidate.protocol).encode(endpoint, assignment.request(state))
        request = self.request.model_copy(update={"state": state})
        return evaluation_adapter(candidate.protocol).encode(endpoint, request)

    @property
    def slots(self) -> int:
        """A slot is one case, asked of one candidate, in one repeat."""
        return self.case_count * len(self.candidates) * self.repeats

    def parts_of(self, slots: Any) -> tuple[Any, Any, Any]:
        """Candidate, case and repeat. They run in this order, so a part of a run is a fair one."""
        turns, candidates = divmod(slots, len(self.candidates))
        repeats, cases = divmod(turns, self.case_count)
        return candidates, cases, repeats
