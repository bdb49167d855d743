"""What was asked, as a fixture says it, and the way from that back to a call."""

from covel_desktop.contract.answers import EvaluationResult, TextResult
from covel_desktop.contract.chat import ChatRequest, Format, Judging
from covel_desktop.contract.questions import EvaluationRequest, parse_request
from covel_desktop.contract.shapes import ANYTHING, TEXT, fields, one_of, validator, whole
from covel_desktop.gateway.preparing import (
    Prepare,
    prepare_assignment,
    prepare_evaluation,
    prepare_text,
)
from covel_desktop.recordings.recording import Json
from covel_desktop.structured.judge import Judge
from covel_desktop.structured.task_work import TaskWork
from covel_desktop.structured.tasks import Task

_FORMAT = one_of(*(one.value for one in Format))
_LIMIT = {"maxOutputTokens": whole(ge=1)}
_JUDGING = fields({"format": _FORMAT, "probabilities": one_of(True, False)}, _LIMIT)
_check_prompt = validator(fields({"prompt": TEXT, **_LIMIT}, {}))
_check_task = validator(fields({"state": ANYTHING, "format": _FORMAT}, {}))
_check_judging = validator(fields({"judging": _JUDGING}, {}))


def asked_questions(
    request: EvaluationRequest, judging: Judging | None = None, most_tokens: int | None = None
) -> Json:
    """`most_tokens` is the judge's own limit, if it is known."""
    asked = request.model_dump(exclude_unset=True)
    if judging is None:
        return asked
    how = {"format": judging.format.value, "probabilities": judging.states_probabilities}
    return asked | {"judging": how | ({"maxOutputTokens": most_tokens} if most_tokens else {})}


def asked_task(task: Task, format: Format, state: object) -> Json:
    """The task is the one that this model got, so the other models' tunings are left out."""
    written = {name: part for name, part in task.written.items() if name not in ("tuned", "format")}
    return {"state": state, "task": written, "format": format.value}


def preparing(asked: Json) -> Prepare[EvaluationResult] | Prepare[TextResult]:
    """Raises `RequestError` or pydantic's `ValidationError` if it could not be asked."""
    if "prompt" in asked:
        plain = _check_prompt(asked)
        return prepare_text(ChatRequest(plain["prompt"], plain["maxOutputTokens"]))
    if "task" in asked:
        work = TaskWork(Task.of(asked["task"]), Format(_check_task(asked)["format"]))
        return prepare_assignment(work, asked["state"])
    request = parse_request(asked)
    if "judging" not in asked:
        return prepare_evaluation(request, with_notes=False)
    how = _check_judging(asked)["judging"]
    judging = Judging(Format(how["format"]), how["probabilities"])
    judge = Judge(request.questions, judging, how.get("maxOutputTokens"))
    return prepare_assignment(judge, request.state)
