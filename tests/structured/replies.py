"""Short ways to put a reply through a task's checks."""

import json

from covel_desktop.contract.answers import TextResult, ToolCall, Usage
from covel_desktop.contract.chat import Format
from covel_desktop.structured.task_work import TaskWork
from covel_desktop.structured.tasks import Task
from covel_desktop.structured.validators import Rejected

ANY_OBJECT = {"type": "object"}


def holding(**fields):
    return {"type": "object", "properties": fields}


def closed(**fields):
    return holding(**fields) | {"required": list(fields), "additionalProperties": False}


def work(schema=ANY_OBJECT, format=Format.SCHEMA, **task):
    return TaskWork(Task.of({"schema": schema, **task}), format)


def reply(value="", *calls, cut_short=False):
    """Text stands as it is, and anything else becomes JSON. A call is a name and arguments."""
    return TextResult(
        provider="relay",
        model="m",
        text=_written(value),
        tool_calls=[ToolCall(name=name, arguments=_written(given)) for name, given in calls],
        usage=Usage(),
        cut_short=cut_short,
    )


def rejection(assignment, reply, state=""):
    """None if it passes."""
    try:
        assignment.read(state, reply)
    except Rejected as error:
        return error
    return None


def _written(value):
    return value if isinstance(value, str) else json.dumps(value)
