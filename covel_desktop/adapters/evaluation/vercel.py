"""Vercel AI Gateway Evaluation."""

from collections.abc import Iterator
from typing import Any

from covel_desktop.adapters.evaluation import checks, keyed
from covel_desktop.adapters.evaluation.base import EvaluationAdapter
from covel_desktop.adapters.wire import Endpoint, WireRequest, member, whole_number, wrong_answer
from covel_desktop.contract.answers import EvaluationResult
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.notes import Note
from covel_desktop.contract.protocols import VERCEL_EVALUATION
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.i18n import tr

_DIALECT = checks.Dialect("boolean", "probability", keyed.distribution_entries)
_MOST_DECIMALS = 15


class VercelEvaluation(EvaluationAdapter):
    def encode(self, endpoint: Endpoint, request: EvaluationRequest) -> WireRequest:
        if not (endpoint.model.isascii() and endpoint.model.isprintable()):
            raise CovelError(
                tr("On this protocol a model ID can hold only English letters, digits and signs."),
                tr("Check the model ID for Chinese or invisible characters."),
            )
        return WireRequest(
            VERCEL_EVALUATION.url(endpoint.base_url, endpoint.model),
            keyed.encode_request(request, _DIALECT.boolean_type, no_instructions=""),
            {
                "ai-gateway-protocol-version": "0.0.1",
                "ai-gateway-auth-method": "api-key",
                "ai-evaluation-model-specification-version": "4",
                "ai-model-id": endpoint.model,
            },
        )

    def decode(
        self, endpoint: Endpoint, request: EvaluationRequest, body: dict[str, Any]
    ) -> EvaluationResult:
        declared = member(body, "rounding", "probabilityDecimals")
        decimals = whole_number(declared)
        if decimals is not None and decimals > _MOST_DECIMALS:
            decimals = None
        given = keyed.wire_answers(body)
        answers = checks.read_answers(given, request.questions, _DIALECT, decimals)
        if declared is not None and decimals is None:
            raise wrong_answer(tr("Its rounding is not a whole number from 0 to 15."))
        return EvaluationResult(
            provider=endpoint.provider,
            model=checks.reported_model(endpoint, body),
            answers=answers,
            usage=checks.read_usage(body, "inputTokens", "outputTokens"),
            provider_metadata=_metadata(body),
        )

    def game_risks(self, endpoint: Endpoint, request: EvaluationRequest) -> Iterator[Note]:
        return keyed.null_notes(request)

    def notes(
        self, endpoint: Endpoint, request: EvaluationRequest, result: EvaluationResult
    ) -> Iterator[Note]:
        warnings = member(result.provider_metadata, "vercel", "warnings")
        for warning in warnings if isinstance(warnings, list) else ():
            fields = ("message", "feature", "setting", "details")
            words = " · ".join(str(text) for name in fields if (text := member(warning, name)))
            yield Note(tr("The provider warns: {words}", words=words or warning))

    def not_found_advice(self) -> str:
        return tr(
            "Vercel has renamed this API. It also serves the TypeSafe protocol at an address "
            "ending in /typesafe, and OpenAI Decisions at one ending in /v1."
        )


def _metadata(body: dict[str, Any]) -> dict[str, Any]:
    metadata = _object(body.get("providerMetadata"))
    extras = {name: body[name] for name in ("rounding", "warnings") if body.get(name) is not None}
    return metadata | {"vercel": _object(metadata.get("vercel")) | extras} if extras else metadata


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
