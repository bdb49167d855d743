"""The call as a Covel plugin makes it, and the purpose in llm.toml that serves it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import tomlkit

from covel_desktop.contract.questions import BooleanQuestion, EvaluationRequest, Question
from covel_desktop.home.provider_ids import key_variable, normalise_id
from covel_desktop.home.toml_models import TomlModel
from covel_desktop.i18n import tr
from covel_desktop.playground.code.literals import JAVASCRIPT, js_member, js_string
from covel_desktop.playground.thresholds import Chosen, chosen_for

_MOST_CASES = 12


def plugin_call(request: EvaluationRequest, purpose: str, outer: Mapping[str, Any]) -> str:
    """`outer` is the question set, which may have thresholds."""
    questions = {name: _as_written(question) for name, question in request.questions.items()}
    lines = [
        "// "
        + tr(
            "In your plugin's async handler. "
            "It throws if the purpose has no model, or the call fails."
        ),
        "const { answers } = await ctx.gateway.evaluate({",
        f"  presetId: {js_string(purpose)},",
        "  // " + tr("Put the game's own text or data here."),
        f"  state: {JAVASCRIPT.literal(request.state, 1)},",
        f"  questions: {JAVASCRIPT.literal(questions, 1)},",
        "  signal: ctx.signal,",
        "});",
    ]
    taken: set[str] = set()
    for number, (name, question) in enumerate(request.questions.items(), start=1):
        stem = _camel_case(name)
        stem = stem if stem and stem not in taken else f"answer_{number}"
        taken.add(stem)
        chosen = chosen_for(outer, name, question)
        lines += ["", *_reading(question, f"answers{js_member(name)}", stem, chosen)]
    return "\n".join(lines) + "\n"


def _as_written(question: Question) -> dict[str, Any]:
    """The game forwards a null field, so one that is not needed is left out."""
    criteria = (
        question.sides or None if isinstance(question, BooleanQuestion) else question.criteria
    )
    fields = {"type": question.type, "instructions": question.instructions, "criteria": criteria}
    return {name: value for name, value in fields.items() if value is not None}


def _camel_case(name: str) -> str:
    """Empty if it would not make a readable name. A suffix always follows, so none is reserved."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9 _-]{0,39}", name):
        return ""
    words: list[str] = re.findall("[A-Za-z0-9]+", name)
    first, *rest = words
    return first[0].lower() + first[1:] + "".join(word.capitalize() for word in rest)


def _origin(chosen: Chosen) -> Iterator[str]:
    # A line break in a model's name would end the comment.
    model = " ".join(chosen.model[:200].split()) or "?"
    yield "// " + tr("The threshold was chosen on the test bench, for {model}.", model=model)
    if chosen.is_stale:
        yield "// " + tr("The question has been reworded since. Measure it again.")


def _is_sure(chosen: Chosen | None, probability: str, stem: str) -> Iterator[str]:
    if chosen:
        yield from _origin(chosen)
        yield f"const {stem}IsSure = ({probability} ?? 0) >= {chosen.threshold.accept};"


def _reading(question: Question, answer: str, stem: str, chosen: Chosen | None) -> Iterator[str]:
    if isinstance(question, BooleanQuestion):
        if chosen:
            yield from _origin(chosen)
        else:
            yield "// " + tr("Measure on your own cases before you settle on a threshold.")
        accept = chosen.threshold.accept if chosen else 0.5
        yield f"const {stem}Holds = {answer}.probability >= {accept};"
        if chosen and (reject := chosen.threshold.reject) is not None:
            yield f"const {stem}IsUnsure = !{stem}Holds && {answer}.probability > {reject};"
    elif question.type == "score":
        yield "// " + tr(
            "The score runs from 0 to {top}, and can fall between levels.",
            top=len(question.criteria) - 1,
        )
        yield f"const {stem}Level = Math.round({answer}.score);"
        yield from _is_sure(chosen, f"{answer}.probabilities?.[{stem}Level]", stem)
    else:
        yield f"const {stem}Choice = {answer}.choice;"
        yield "// " + tr("Undefined when the provider gives no probabilities.")
        yield f"const {stem}Probability = {answer}.probabilities?.[{stem}Choice];"
        yield from _is_sure(chosen, f"{stem}Probability", stem)
        if len(question.criteria) <= _MOST_CASES:
            subject = f"{stem}IsSure ? {stem}Choice : null" if chosen else f"{stem}Choice"
            yield f"switch ({subject}) {{"
            for option in question.criteria:
                yield from (f"  case {js_string(option)}:", "    break;")
            if chosen:
                yield "  default: // " + tr("Unsure")
            yield "}"


def toml_block(purpose: str, model: TomlModel, pinned: str = "") -> str:
    """`pinned` is the version that a server said it had used, in place of the model's own ID."""

    # The game would replace `${NAME}` before it parses the file, but not an escape.
    def literally(written: str) -> str:
        return written.replace("${", "\\u0024{")

    values = {
        "provider": model.provider,
        "model": pinned or model.model,
        "baseUrl": model.address,
        "protocol": model.protocol,
    }
    written = {name: tomlkit.item(value).as_string() for name, value in values.items()}
    if pinned:
        written["model"] = literally(written["model"])
    variable = key_variable(normalise_id(model.provider) or "provider")
    lines = [
        "# " + tr("Its key goes in keys.env, as {variable}.", variable=variable),
        f"[covel.{literally(tomlkit.key(purpose).as_string())}]",
        *(f"{name} = {value}" for name, value in written.items()),
    ]
    return "\n".join(lines) + "\n"
