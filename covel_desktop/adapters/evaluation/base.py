"""What an evaluation adapter must do."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from covel_desktop.adapters.wire import Endpoint, WireRequest
from covel_desktop.contract.answers import EvaluationResult
from covel_desktop.contract.notes import Note
from covel_desktop.contract.questions import EvaluationRequest


@dataclass(frozen=True)
class Capacity:
    """The limits of the protocol's best-known model. The server, not we, enforces them."""

    model: str = "Jev"
    tokens: int = 64_000
    tokens_for_one: int = 32_000
    """The state and the longest question."""
    questions: float = math.inf


class EvaluationAdapter(ABC):
    capacity = Capacity()

    @abstractmethod
    def encode(self, endpoint: Endpoint, request: EvaluationRequest) -> WireRequest:
        """Raise `CovelError` for a request that this protocol cannot carry."""

    @abstractmethod
    def decode(
        self, endpoint: Endpoint, request: EvaluationRequest, body: dict[str, Any]
    ) -> EvaluationResult:
        """Raise `CovelError` unless every question is answered properly."""

    def game_risks(self, endpoint: Endpoint, request: EvaluationRequest) -> Iterator[Note]:
        """Where `encode` is kinder than the game."""
        return iter(())

    def notes(
        self, endpoint: Endpoint, request: EvaluationRequest, result: EvaluationResult
    ) -> Iterator[Note]:
        """Where `decode` is kinder than the game, and what the provider warns of."""
        return iter(())

    def not_found_advice(self) -> str:
        """What else to try after a 404."""
        return ""
