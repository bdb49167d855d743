"""What an evaluation adapter must do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from covel_desktop.adapters.wire import Endpoint, WireRequest
from covel_desktop.contract.answers import EvaluationResult
from covel_desktop.contract.notes import Note
from covel_desktop.contract.questions import EvaluationRequest


class EvaluationAdapter(ABC):
    @abstractmethod
    def encode(self, endpoint: Endpoint, request: EvaluationRequest) -> WireRequest:
        """Raise `CovelError` for a request that this protocol cannot carry."""

    @abstractmethod
    def decode(
        self, endpoint: Endpoint, request: EvaluationRequest, body: dict[str, Any]
    ) -> EvaluationResult:
        """Raise `CovelError` unless every question is answered properly."""

    def notes(
        self, endpoint: Endpoint, request: EvaluationRequest, result: EvaluationResult
    ) -> Iterator[Note]:
        """Where this call succeeded only because we are kinder than the game."""
        return iter(())

    def not_found_advice(self) -> str:
        """What else to try after a 404."""
        return ""
