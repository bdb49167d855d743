"""A run's attempts in words, for the inspector."""

from contextlib import suppress
from dataclasses import dataclass
from textwrap import indent

from covel_desktop.contract.errors import Layer, Outcome
from covel_desktop.contract.jsontext import JsonError, as_text, parse_json, pretty_json
from covel_desktop.contract.protocols import describe_protocol
from covel_desktop.i18n import mark, shorten, tr
from covel_desktop.playground.readings import cost_text, duration, read_answers, standing_notes
from covel_desktop.playground.runs import Asking, Message, Run, Try

_MOST_INDENTED = 300_000
_MOST_PREVIEWED = 600
OUTCOME_LABELS = {
    None: mark("Under way"),
    Outcome.COMPLETED: mark("Answered"),
    Outcome.REFUSED: mark("Refused"),
    Outcome.INCOMPLETE: mark("Cut short"),
    Outcome.FAILED: mark("Failed"),
    Outcome.CANCELLED: mark("Cancelled"),
    Outcome.UNKNOWN: mark("Unknown"),
}
LAYER_LABELS = {
    Layer.CONFIGURATION: mark("Configuration"),
    Layer.TRANSPORT: mark("Network"),
    Layer.PROVIDER: mark("Provider"),
    Layer.COMPLETENESS: mark("Unfinished reply"),
    Layer.SYNTAX: mark("Unreadable reply"),
    Layer.SCHEMA: mark("Invalid answer"),
    Layer.DOMAIN: mark("Broken rule"),
}


@dataclass(frozen=True)
class Step:
    asking: Asking
    one_try: Try | None
    """None if the call failed before any attempt."""

    @property
    def _previous(self) -> Try | None:
        number = self.one_try.attempt.number if self.one_try else 1
        return self.asking.tries[number - 2] if number > 1 else None

    @property
    def role(self) -> str:
        if self.one_try is None or self._previous is None:
            return tr("First try")
        is_retry = self._previous.attempt.purpose == self.one_try.attempt.purpose
        return tr("Retry") if is_retry else tr("Fallback")

    @property
    def waited(self) -> float:
        before = self._previous
        return (
            max(0, self.one_try.started - before.started - before.seconds)
            if self.one_try and before
            else 0
        )

    @property
    def title(self) -> str:
        is_fallback = self.one_try is not None and self.one_try.attempt.is_fallback
        who = self.one_try.attempt.model if self.one_try and is_fallback else self.asking.label
        return f"{self.role} · {who}"

    @property
    def summary(self) -> str:
        one = self.one_try
        if one is None:
            return tr(OUTCOME_LABELS[self.asking.outcome])
        status = [one.response.first_line] if one.response else []
        return " · ".join([tr(OUTCOME_LABELS[one.outcome]), *status, duration(one.seconds)])

    @property
    def has_failed(self) -> bool:
        return (self.one_try or self.asking).failure is not None


def steps(run: Run) -> list[Step]:
    return [Step(asking, one) for asking in run.askings for one in asking.tries or (None,)]


def summary_text(step: Step) -> str:
    asking, one = step.asking, step.one_try
    failure = (one or asking).failure
    facts = {
        tr("Asked"): asking.label,
        tr("Outcome"): step.summary,
        tr("Error"): failure.error.message if failure else "",
        tr("Layer"): tr(LAYER_LABELS[failure.layer]) if failure and failure.layer else "",
    }
    if one:
        attempt = one.attempt
        facts |= {
            tr("Purpose"): attempt.purpose or "",
            tr("Provider"): attempt.provider,
            tr("Model"): attempt.model,
            tr("Protocol"): describe_protocol(attempt.protocol).label if attempt.protocol else "",
            tr("Started after"): duration(one.started) if attempt.number > 1 else "",
            tr("Waited before it"): duration(step.waited) if step.waited >= 0.001 else "",
            tr("First token"): duration(one.first_token_seconds) if one.first_token_seconds else "",
            tr("Request ID"): one.request_id,
        }
    sections = []
    if (result := asking.result) and one is asking.tries[-1]:
        tokens = tr(
            "{read:,} in, {written:,} out",
            read=result.usage.input_tokens,
            written=result.usage.output_tokens,
        )
        facts |= {
            tr("Version that answered"): result.model,
            tr("Tokens"): tokens,
            tr("Cost"): cost_text(asking.cost) if asking.cost else tr("unknown"),
        }
        warnings = [
            f"{note.question}: " * bool(note.question) + note.text
            for note in (*standing_notes(result), *asking.notes)
            if note.is_warning
        ]
        if warnings:
            sections.append("\n".join([tr("Warnings"), *warnings]))
        metadata = pretty_json(result.to_json()["providerMetadata"])
        sections.append("\n".join([tr("Provider metadata"), metadata]))
    lines = (
        tr("{place}: {text}", place=name, text=value) for name, value in facts.items() if value
    )
    return "\n\n".join(["\n".join(lines), *sections])


def message_text(message: Message, *, is_indented: bool) -> str:
    body = message.body
    if is_indented and len(body) <= _MOST_INDENTED:
        with suppress(JsonError, ValueError):
            body = pretty_json(parse_json(body))
    headers = "".join(f"{name}: {value}\n" for name, value in message.headers.items())
    return f"{message.first_line}\n{headers}\n{body}"


def run_text(run: Run) -> str:
    """Headings start at the margin, and all else is indented."""
    state = as_text(run.document["state"])
    lines = [
        tr("State"),
        indent(shorten(state, _MOST_PREVIEWED), "  "),
    ]
    for asking in run.askings:
        lines += ["", " ".join(asking.label.split())]
        if reply := asking.reply:
            lines += [indent(note.text, "  ") for note in standing_notes(reply.result)]
            lines += [
                indent(f"{one.name}: {one.headline}", "  ")
                for one in read_answers(run.request, reply)
            ]
        else:
            lines.append(
                indent(
                    asking.failure.cause if asking.failure else tr(OUTCOME_LABELS[asking.outcome]),
                    "  ",
                )
            )
    lines += ["", tr("Questions")]
    for name, question in run.request.questions.items():
        rows = question.sides if question.type == "boolean" else question.outcomes
        lines.append(indent(f"{name}: {as_text(question.instructions or '')}", "  "))
        lines += [indent(f"{key}: {as_text(text or '')}", "    ") for key, text in rows.items()]
    return "\n".join(lines)
