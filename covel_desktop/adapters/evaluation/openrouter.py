"""OpenRouter Decisions: System One's bodies on a route of its own."""

from collections.abc import Iterator

from covel_desktop.adapters.evaluation import keyed
from covel_desktop.adapters.evaluation.typesafe import TypeSafeSystemOne
from covel_desktop.adapters.wire import Endpoint
from covel_desktop.contract.answers import EvaluationResult
from covel_desktop.contract.notes import Gap, Note
from covel_desktop.contract.protocols import OPENROUTER_DECISIONS
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.i18n import tr


class OpenRouterDecisions(TypeSafeSystemOne):
    vendor = "openrouter"
    protocol = OPENROUTER_DECISIONS

    def notes(
        self, endpoint: Endpoint, request: EvaluationRequest, result: EvaluationResult
    ) -> Iterator[Note]:
        """The game allows a missing distribution here."""
        return iter(())

    def game_risks(self, endpoint: Endpoint, request: EvaluationRequest) -> Iterator[Note]:
        yield from keyed.null_notes(request)
        if endpoint.base_url.partition("?")[0].rstrip("/").endswith("/api"):
            yield Note(
                tr("This may fail in the game: end the address in /api/v1, not /api."),
                gap=Gap.ADDRESS,
            )
