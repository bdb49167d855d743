"""The checks on a chat model's reply: completeness, syntax, schema and domain, in that order."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from covel_desktop.contract.answers import TextResult
from covel_desktop.contract.chat import Format
from covel_desktop.contract.errors import Code, CovelError, Kind, Layer
from covel_desktop.contract.jsontext import JsonError, parse_json
from covel_desktop.contract.questions import check_json
from covel_desktop.i18n import mark, sentences, tr
from covel_desktop.structured.schemas import Checker

_FENCED = re.compile(r"\s*```(?:json)?[ \t\r]*\n(.*)```\s*", re.DOTALL | re.IGNORECASE)


class Fault(StrEnum):
    """The class of a failure."""

    FACT = "fact"
    REASONING = "reasoning"
    CITATION = "citation"
    FORMAT = "format"
    TOOL = "tool"
    REFUSAL = "refusal"
    PROTOCOL = "protocol"
    PERFORMANCE = "performance"


FAULT_LABELS = {
    Fault.FACT: mark("Wrong fact"),
    Fault.REASONING: mark("Wrong reasoning"),
    Fault.CITATION: mark("Wrong citation"),
    Fault.FORMAT: mark("Wrong format"),
    Fault.TOOL: mark("Wrong tool call"),
    Fault.REFUSAL: mark("Wrong or missed refusal"),
    Fault.PROTOCOL: mark("Protocol or service"),
    Fault.PERFORMANCE: mark("Too slow or too long"),
}


@dataclass
class Findings:
    """What the checks saw, as far as they came. It is stored with the call."""

    parsed: bool | None = None
    fits: bool | None = None
    """Both are None for a reply that was not whole, or that only proposed a tool."""
    cited: int = 0
    cited_existing: int = 0
    tool_calls: int = 0
    valid_tool_calls: int = 0
    refuses: bool = False
    values: dict[str, Any] = field(default_factory=dict)
    """Of the fields that are compared exactly."""
    fault: Fault | None = None
    is_rejected: bool = False
    """The model wrote something that failed a check. Asking again would flatter it."""
    timed_out: bool = False


Breach = tuple[Fault, str]
Domain = Callable[[Any, Findings], Iterable[Breach]]
"""Given the reply's value, or None if it only proposed tools."""


class Rejected(CovelError):
    def __init__(
        self, layer: Layer, fault: Fault, findings: Findings, cause: str, advice: str = ""
    ) -> None:
        super().__init__(
            cause,
            advice,
            code=Code.SCHEMA_VALIDATION_FAILED,
            kind=Kind.UNKNOWN,
            details={"layer": layer.value},
        )
        self.layer = layer
        self.findings = findings
        findings.fault, findings.is_rejected = fault, True


def check_reply(
    reply: TextResult, format: Format, schema: Checker, domain: Domain
) -> tuple[Any, Findings]:
    """Raises `Rejected` at the first layer that fails."""
    findings, value = Findings(), None
    _check_completeness(reply, findings)
    if reply.text.strip() or not reply.tool_calls:
        try:
            value = _check_syntax(reply.text, format, findings)
        except Rejected:
            # Models often say a few words before they propose a tool.
            if not reply.tool_calls or "{" in reply.text:
                raise
            findings = Findings()
        else:
            _check_schema(value, schema, findings)
    if breaches := list(domain(value, findings)):
        cause = sentences(*(text for _, text in breaches[:3]))
        raise Rejected(Layer.DOMAIN, breaches[0][0], findings, cause)
    return value, findings


def _check_completeness(reply: TextResult, findings: Findings) -> None:
    if reply.cut_short:
        raise Rejected(
            Layer.COMPLETENESS,
            Fault.PERFORMANCE,
            findings,
            tr("The model reached its length limit before it had finished."),
            tr("Allow more output tokens, or less reasoning."),
        )


def _check_syntax(text: str, format: Format, findings: Findings) -> Any:
    # Only a model that nothing holds to JSON may put it in a code block.
    fenced = _FENCED.fullmatch(text) if format is Format.PROMPT else None
    findings.parsed = False
    try:
        value = parse_json(fenced[1] if fenced else text)
        check_json(value)
    except (JsonError, ValueError) as error:
        why = str(error) if text.strip() else tr("It is empty.")
        cause = sentences(tr("The model's reply is not JSON."), why)
        raise Rejected(Layer.SYNTAX, Fault.FORMAT, findings, cause) from None
    findings.parsed = True
    return value


def _check_schema(value: Any, schema: Checker, findings: Findings) -> None:
    complaint = schema.complaint(value)
    findings.fits = not complaint
    if complaint:
        cause = sentences(tr("The model's reply does not fit the schema."), complaint)
        raise Rejected(Layer.SCHEMA, Fault.FORMAT, findings, cause)
