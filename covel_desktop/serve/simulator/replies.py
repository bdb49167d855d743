"""What a text reply says, whichever protocol carries it."""

from dataclasses import replace
from typing import Any

from covel_desktop.contract.jsontext import JsonError, compact_json, parse_json
from covel_desktop.i18n import tr
from covel_desktop.serve.simulator.calls import Call, count_tokens
from covel_desktop.serve.simulator.instances import instance_of
from covel_desktop.serve.simulator.script import FaultType, Step
from covel_desktop.serve.simulator.text import WIRES
from covel_desktop.serve.simulator.text.wire import Reply, Stop, Wish

# In both languages at once, so that every client meets characters of three and four bytes.
DEFAULT_TEXT = "This reply is simulated. 这是模拟的回复。🎲"

_SCHEMA_KEYWORDS = {"$schema", "$ref", "properties", "enum", "anyOf", "oneOf", "allOf"}
_SCHEMA_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")


def compose_reply(call: Call, step: Step) -> Reply:
    wish, input_tokens = WIRES[call.protocol].read_wish(call.body), count_tokens(call.text)
    if step.fault(FaultType.REFUSE):
        return Reply(tr("This is a simulated refusal."), "", (), Stop.REFUSAL, input_tokens)
    text = step.text
    if text is None:
        text = "" if step.tool_calls else _invent_text(wish)
    stop = Stop.TOOLS if step.tool_calls else Stop.END
    reply = Reply(text, step.reasoning, step.tool_calls, stop, input_tokens)
    return _cut_short(reply) if step.fault(FaultType.LENGTH) else reply


def _invent_text(wish: Wish) -> str:
    schema = _schema_in_prompt(wish.system) if wish.schema is None else wish.schema
    if schema is not None:
        return compact_json(instance_of(schema))
    return compact_json({"text": DEFAULT_TEXT}) if wish.is_json else DEFAULT_TEXT


def _schema_in_prompt(system: str) -> Any:
    try:
        value = parse_json(system.rstrip().rpartition("\n")[2], allow_repeats=True)
    except JsonError:
        return None
    if not isinstance(value, dict):
        return None
    kind = value.get("type")
    is_schema = value.keys() & _SCHEMA_KEYWORDS or isinstance(kind, list) or kind in _SCHEMA_TYPES
    return value if is_schema else None


def _cut_short(reply: Reply) -> Reply:
    if not reply.tool_calls:
        return replace(reply, text=reply.text[: len(reply.text) // 2], stop=Stop.LENGTH)
    *finished, last = reply.tool_calls
    cut = replace(last, arguments=last.arguments[: len(last.arguments) // 2])
    return replace(reply, tool_calls=(*finished, cut), stop=Stop.LENGTH)
