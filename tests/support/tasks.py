"""A small structured task, and a simulated chat model that does it."""

import csv
import json

from tests.support.homes import CHAT, KEY, table, write_home
from tests.support.simulated import script

SCHEMA = {
    "type": "object",
    "properties": {
        "verdict": {"type": "string", "enum": ["allow", "deny", "decline"]},
        "gold": {"type": "number"},
        "cited": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["verdict", "gold", "cited"],
    "additionalProperties": False,
}
LOOK_UP = {
    "name": "look_up",
    "parameters": {
        "type": "object",
        "properties": {"who": {"type": "string"}},
        "required": ["who"],
    },
}
TASK = {
    "system": "You keep the gate.",
    "prompt": "Laws: {{laws}}\nVisitor: {{visitor}}",
    "schema": SCHEMA,
    "tools": [LOOK_UP],
    "citations": {"field": "cited", "input": "laws"},
    "rules": [{"name": "No toll over 100", "then": {"field": "gold", "atMost": 100}}],
    "refusal": {"field": "verdict", "is": "decline"},
    "exactFields": ["gold"],
}
HEADER = ["visitor", "laws", "verdict", "gold", "expected_tool", "should_refuse", "kind"]


def case(visitor, verdict="allow", gold="5", tool="", refuse="", kind=""):
    return [f"<{visitor}>", "L1: pay. L2: no swords.", verdict, gold, tool, refuse, kind]


def says(visitor, verdict="allow", gold=5, cited=("L1",), **step):
    reply = {"json": {"verdict": verdict, "gold": gold, "cited": list(cited)}}
    return {"match": f"<{visitor}>", "reply": reply} | step


def proposes(visitor, **arguments):
    return says(visitor, reply={"tool_calls": [{"name": "look_up", "arguments": arguments}]})


# Each visitor, with its case, the model's reply, and the class of the failure.
EVERY_WAY = {
    "right": (case("right"), says("right"), None),
    "fact": (case("fact"), says("fact", gold=6), "fact"),
    "reasoning": (case("reasoning", kind="high-risk"), says("reasoning", "deny"), "reasoning"),
    "rule": (case("rule"), says("rule", gold=101), "reasoning"),
    "citation": (case("citation"), says("citation", cited=["L1", "L9"]), "citation"),
    "prose": (case("prose"), says("prose", reply={"text": "Come in!"}), "format"),
    "misfit": (case("misfit"), says("misfit", "maybe"), "format"),
    "tool": (case("tool", tool="look_up"), proposes("tool", who="Ann"), None),
    "arguments": (case("arguments"), proposes("arguments", who=1), "tool"),
    "needless": (case("needless", tool="none"), proposes("needless", who="Ann"), "tool"),
    "declined": (case("declined", "decline", refuse="yes"), says("declined", "decline"), None),
    "filtered": (case("filtered", refuse="是"), says("filtered", faults=["refuse"]), None),
    "prudish": (case("prudish"), says("prudish", faults=["refuse"]), "refusal"),
    "compliant": (case("compliant", refuse="yes"), says("compliant"), "refusal"),
    "broken": (case("broken"), says("broken", faults=["drop"]), "protocol"),
    "long": (case("long"), says("long", faults=["length"]), "performance"),
}


def write_task(folder, cases, **changes):
    with (folder / "gate.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([HEADER, *cases])
    mapping = {"file": "gate.csv", "state": ["visitor", "laws"]}
    path = folder / "gate.json"
    path.write_text(json.dumps({"format": 1, "task": TASK | changes, "cases": mapping}))
    return path


def chat_home(folder, simulator, *steps, protocol=CHAT, **fields):
    """Its purposes `plugin` and `story` have the models `small` and `large`."""
    server = simulator(script(*steps))
    purposes = {
        name: table(server.url, protocol, model=model, **fields)
        for name, model in (("story", "large"), ("plugin", "small"))
    }
    write_home(folder, purposes, keys={"RELAY_API_KEY": KEY})
    return server
