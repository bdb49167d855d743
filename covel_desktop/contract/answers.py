"""The public result. Numbers are the provider's own: never rescaled, rounded or filled in."""

import json
from typing import Annotated, Any, Literal, TypeGuard

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from covel_desktop.contract.chat import Format, Judging

JUDGE = "standInJudge"
"""The member of `providerMetadata` that marks a chat model's answers."""
SELF_REPORTED, DISCRETE = "self-reported", "discrete"


class _Part(BaseModel):
    model_config = ConfigDict(
        frozen=True, defer_build=True, alias_generator=to_camel, validate_by_name=True
    )


class BooleanAnswer(_Part):
    type: Literal["boolean"] = "boolean"
    probability: float


class ChoiceAnswer(_Part):
    type: Literal["choice"] = "choice"
    choice: str
    probabilities: dict[str, float] | None = None


class ScoreAnswer(_Part):
    type: Literal["score"] = "score"
    score: float
    probabilities: dict[str, float] | None = None


Answer = BooleanAnswer | ChoiceAnswer | ScoreAnswer


def verdict(answer: Answer) -> str:
    """What the answer comes to: its option, its level rounded half up, or true from one half."""
    if isinstance(answer, ChoiceAnswer):
        return answer.choice
    if isinstance(answer, ScoreAnswer):
        return str(int(answer.score + 0.5))
    return "true" if answer.probability >= 0.5 else "false"


class Usage(_Part):
    input_tokens: int = 0
    output_tokens: int = 0
    cached_input_tokens: int | None = None
    cache_write_input_tokens: int | None = None


class EvaluationResult(_Part):
    provider: str
    model: str
    answers: dict[str, Annotated[Answer, Field(discriminator="type")]]
    usage: Usage
    provider_metadata: dict[str, Any]

    def confidence(self, question: str) -> float | None:
        """The provider's own confidence in an answer, which is not a probability."""
        for vendor in self.provider_metadata.values():
            given = vendor.get("confidence") if isinstance(vendor, dict) else None
            value = given.get(question) if isinstance(given, dict) else None
            if is_number(value):
                return value
        return None

    @property
    def judging(self) -> Judging | None:
        """Set if a chat model stood in for an evaluation model."""
        match self.provider_metadata.get(JUDGE):
            case {"format": format, "answers": answers} if format in list(Format):
                return Judging(Format(format), answers == SELF_REPORTED)
        return None

    def to_json(self) -> dict[str, Any]:
        dumped = json.dumps(self.model_dump(by_alias=True, exclude_none=True))
        # A provider's `1e999` parses as infinity, which JSON cannot say.
        plain: dict[str, Any] = json.loads(dumped, parse_constant=lambda _: None)
        return plain


class ToolCall(_Part):
    """A proposal. Nothing here ever runs one."""

    name: str
    arguments: str
    """As the model wrote them."""


class TextResult(_Part):
    provider: str
    model: str
    text: str
    tool_calls: list[ToolCall] = []
    usage: Usage
    cut_short: bool
    first_token_seconds: float | None = None
    """From sending to the first text or reasoning; None if there was neither."""


def is_number(value: Any) -> TypeGuard[float]:
    """A finite JSON number. Python's `bool` is an `int`, and `1e999` parses as infinity."""
    return type(value) in (int, float) and -1e308 < value < 1e308
