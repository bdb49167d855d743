"""Putting a task to a model, and checking what comes back. Only code does the checking."""

from collections.abc import Iterator
from typing import Any

from covel_desktop.contract.answers import (
    Answer,
    BooleanAnswer,
    ChoiceAnswer,
    EvaluationResult,
    TextResult,
    ToolCall,
)
from covel_desktop.contract.chat import ChatRequest, Format
from covel_desktop.contract.jsontext import JsonError, as_text, parse_json
from covel_desktop.contract.questions import check_json
from covel_desktop.i18n import listing, sentences, shorten, tr
from covel_desktop.structured import values
from covel_desktop.structured.assignment import Assignment
from covel_desktop.structured.rules import Scene
from covel_desktop.structured.schemas import Checker
from covel_desktop.structured.tasks import (
    EXPECTED_TOOL,
    MAX_TOKENS,
    NO_TOOL,
    PLACEHOLDER,
    SHOULD_REFUSE,
    Task,
)
from covel_desktop.structured.validators import Breach, Fault, Findings, check_reply

FINDINGS = "findings"
"""The member of a result's `provider_metadata` that holds them."""


class TaskWork(Assignment):
    def __init__(self, task: Task, format: Format) -> None:
        super().__init__(task.schema, format)
        self._task, self._written = task, task.written
        self._tools = {tool.name: Checker(tool.parameters) for tool in task.tools}

    def _ask(self, state: Any) -> ChatRequest:
        def filled(template: str) -> str:
            # In one pass, so that braces in a case stay text.
            return PLACEHOLDER.sub(lambda found: _shown(values.in_state(state, found[1])), template)

        written = self._written
        return ChatRequest(
            filled(written.get("prompt", "{{state}}")),
            written.get("maxOutputTokens", MAX_TOKENS),
            filled(written.get("system", "")),
            tools=self._task.tools,
            reasoning=written.get("reasoning"),
            temperature=written.get("temperature"),
        )

    def read(self, state: Any, reply: TextResult) -> EvaluationResult:
        def domain(value: Any, findings: Findings) -> Iterator[Breach]:
            scene = Scene(state, value, {})
            for call in reply.tool_calls:
                yield from self._check_tool_call(call, scene, findings)
            yield from self._check_citations(scene, findings)
            for rule in filter(scene.breaks, self._written.get("rules", [])):
                text = tr("It breaks the rule “{name}”.", name=rule["name"])
                yield Fault(rule.get("class", Fault.REASONING)), text
            refusal = self._written.get("refusal", [])
            findings.refuses = bool(refusal) and value is not None and scene.meets(refusal)

        value, findings = check_reply(reply, self.format, self._checker, domain)
        if value is not None:
            findings.values = {path: values.at(value, path) for path in self._task.exact_fields}
        tool = reply.tool_calls[0].name if reply.tool_calls else NO_TOOL
        answers: dict[str, Answer] = {
            **dict(self._answers(value)),
            EXPECTED_TOOL: ChoiceAnswer(choice=tool),
            SHOULD_REFUSE: BooleanAnswer(probability=findings.refuses),
        }
        return EvaluationResult(
            provider=reply.provider,
            model=reply.model,
            answers=answers,
            usage=reply.usage,
            provider_metadata={FINDINGS: findings},
        )

    def _answers(self, value: Any) -> Iterator[tuple[str, Answer]]:
        """A field that the reply leaves out has none."""
        for path, question in self._task.labelled_fields.items():
            given = values.at(value, path)
            if question["type"] == "boolean" and isinstance(given, bool):
                yield path, BooleanAnswer(probability=given)
            elif value is not None and as_text(given) in question.get("criteria", ()):
                yield path, ChoiceAnswer(choice=as_text(given))

    def _check_tool_call(
        self, call: ToolCall, scene: Scene, findings: Findings
    ) -> Iterator[Breach]:
        findings.tool_calls += 1
        name = shorten(call.name, 64)
        if call.name not in self._tools:
            yield Fault.TOOL, tr("It proposed “{name}”, a tool that the task lacks.", name=name)
            return
        try:
            arguments = parse_json(call.arguments.strip() or "{}")
            check_json(arguments)
        except (JsonError, ValueError) as error:
            complaint = str(error)
        else:
            complaint = self._tools[call.name].complaint(arguments)
        if complaint:
            lead = tr("The arguments for “{name}” are not valid.", name=name)
            yield Fault.TOOL, sentences(lead, complaint)
        else:
            findings.valid_tool_calls += 1
            scene.arguments.setdefault(call.name, []).append(arguments)

    def _check_citations(self, scene: Scene, findings: Findings) -> Iterator[Breach]:
        if not (citations := self._written.get("citations")):
            return
        cited = values.members(scene.find({"field": citations["field"]}))
        offered = values.Pool(scene.find({"input": citations["input"]}))
        invented = [shorten(as_text(one), 40) for one in cited if one not in offered]
        findings.cited, findings.cited_existing = len(cited), len(cited) - len(invented)
        if invented:
            text = tr("It cites what it was not given: {names}.", names=listing(invented, 5))
            yield Fault.CITATION, text


def _shown(value: Any) -> str:
    return "" if value is None else as_text(value)
