"""Records the simulated fixtures again: `python -m tests.recordings.make_fixtures`."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from covel_desktop.gateway import Home
from covel_desktop.recordings.saving import preview, save
from tests.recordings.recorded import (
    ANTHROPIC,
    CHAT,
    GEMINI,
    RESPONSES,
    asked_prompt,
    judged,
    questions,
    simulate,
    task,
)
from tests.support.homes import FIXTURES, OPENAI, TYPESAFE

EXCHANGES = FIXTURES / "exchanges"
STALL = {"type": "delay", "seconds": 60, "event": 1}

_PROMPT = asked_prompt("Describe the city gate in one line.", 256)
_GATE = {"text": "The gate is shut, and the guard is asleep. 城门紧闭。"}
_DECISION = {"json": {"text": "The order is within the time limit.", "approve": True}}
_TOOL = {"tool_calls": [{"name": "lookup_order", "arguments": {"order_id": "A-1041"}}]}
_UNCLOSED = {"text": '{"text": "The order is within'}

# Name: protocol, what is asked, the reply, the faults, and what must come of it.
CASES = {
    "text-chat": (CHAT, _PROMPT, _GATE, [], "completed"),
    "text-gemini": (GEMINI, _PROMPT, _GATE, [], "completed"),
    "structured-responses": (RESPONSES, task(), _DECISION, [], "completed"),
    "structured-judge-anthropic": (ANTHROPIC, judged(), {}, [], "completed"),
    "refusal-anthropic": (ANTHROPIC, _PROMPT, {}, ["refuse"], "refused (provider)"),
    "first-event-timeout-chat": (CHAT, _PROMPT, {}, [STALL], "failed (transport)"),
    "truncated-json-length-gemini": (
        *(GEMINI, task(), _DECISION, ["length"]),
        "incomplete (completeness)",
    ),
    "truncated-json-dropped-responses": (
        *(RESPONSES, task(), _DECISION, ["drop"]),
        "incomplete (completeness)",
    ),
    "truncated-json-unclosed-chat": (CHAT, task(), _UNCLOSED, [], "failed (syntax)"),
    "unknown-event-anthropic": (ANTHROPIC, _PROMPT, _GATE, ["unknown_event"], "completed"),
    "repeated-event-responses": (RESPONSES, _PROMPT, _GATE, ["repeat"], "completed"),
    "late-event-chat": (CHAT, _PROMPT, _GATE, ["late_event"], "completed"),
    "tool-proposal-chat": (CHAT, task(), _TOOL, [], "completed"),
    "tool-proposal-gemini": (GEMINI, task(), _TOOL, [], "completed"),
    "evaluation-typesafe": (TYPESAFE, questions(), {}, [], "completed"),
    "evaluation-rate-limit-openai": (OPENAI, questions(), {}, ["rate_limit"], "failed (provider)"),
}


def make(scratch: Path, destination: Path) -> None:
    for name, (protocol, asked, reply, faults, _) in CASES.items():
        limit = {"seconds": 1} if STALL in faults else {}
        recording = simulate(
            scratch / name, protocol, asked, {"reply": reply, "faults": faults}, **limit
        )
        home = Home.read(scratch / name)
        path = destination / f"simulated-{name}.ndjson"
        save(preview(recording, [], home), path, home, may_replace=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.environ["COVEL_DESKTOP_DATA"] = str(Path(scratch, "data"))
        make(Path(scratch), EXCHANGES)
