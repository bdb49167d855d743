"""From a purpose to a result, as the game would do it. These names are the public Python API."""

from covel_desktop.adapters.evaluation.base import EvaluationAdapter
from covel_desktop.adapters.wire import Endpoint, WireRequest
from covel_desktop.contract.answers import (
    BooleanAnswer,
    ChoiceAnswer,
    EvaluationResult,
    ScoreAnswer,
    TextResult,
    Usage,
)
from covel_desktop.contract.chat import Format, Judging
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.questions import parse_request
from covel_desktop.gateway.call import Reply
from covel_desktop.gateway.gateway import Gateway
from covel_desktop.gateway.hooks import Attempt, AttemptEnd, Hooks, ReceivedResponse, SentRequest
from covel_desktop.gateway.limits import Limits
from covel_desktop.home.snapshot import Home

__all__ = [
    "Attempt",
    "AttemptEnd",
    "BooleanAnswer",
    "ChoiceAnswer",
    "CovelError",
    "Endpoint",
    "EvaluationAdapter",
    "EvaluationResult",
    "Format",
    "Gateway",
    "Home",
    "Hooks",
    "Judging",
    "Limits",
    "ReceivedResponse",
    "Reply",
    "ScoreAnswer",
    "SentRequest",
    "TextResult",
    "Usage",
    "WireRequest",
    "parse_request",
]
