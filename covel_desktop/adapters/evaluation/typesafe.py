"""TypeSafe System One."""

from collections.abc import Iterator
from typing import Any

from covel_desktop.adapters.evaluation import checks, keyed
from covel_desktop.adapters.evaluation.base import EvaluationAdapter
from covel_desktop.adapters.wire import Endpoint, WireRequest
from covel_desktop.contract.answers import EvaluationResult
from covel_desktop.contract.notes import Note
from covel_desktop.contract.protocols import TYPESAFE_SYSTEM_ONE
from covel_desktop.contract.questions import EvaluationRequest

_DIALECT = checks.Dialect("noul", "noul", keyed.distribution_entries)


class TypeSafeSystemOne(EvaluationAdapter):
    vendor = "typesafe"
    protocol = TYPESAFE_SYSTEM_ONE

    def encode(self, endpoint: Endpoint, request: EvaluationRequest) -> WireRequest:
        body = keyed.encode_request(request, _DIALECT.boolean_type, no_instructions=None)
        url = self.protocol.url(endpoint.base_url, endpoint.model)
        return WireRequest(url, {"model": endpoint.model, **body})

    def decode(
        self, endpoint: Endpoint, request: EvaluationRequest, body: dict[str, Any]
    ) -> EvaluationResult:
        given = keyed.wire_answers(body)
        return checks.rounded_result(
            endpoint, request.questions, body, given, _DIALECT, self.vendor
        )

    def game_risks(self, endpoint: Endpoint, request: EvaluationRequest) -> Iterator[Note]:
        return keyed.null_notes(request)

    def notes(
        self, endpoint: Endpoint, request: EvaluationRequest, result: EvaluationResult
    ) -> Iterator[Note]:
        yield from checks.missing_distribution_notes(result)
