"""Asking one model once. Retries and fallbacks are left to the game."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from covel_desktop.contract.answers import EvaluationResult, Usage
from covel_desktop.contract.errors import CovelError, Kind
from covel_desktop.contract.jsontext import compact_json
from covel_desktop.contract.notes import Note
from covel_desktop.contract.protocols import BUILTIN_TARGET, SIMULATED_HEADER, SIMULATED_MODEL
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.gateway import Gateway
from covel_desktop.gateway.call import just_wait, out_of_time
from covel_desktop.gateway.costs import Prices, is_turned_down, rough_tokens
from covel_desktop.gateway.gateway import Series
from covel_desktop.gateway.spending import Caps, Spending
from covel_desktop.home.models import Model
from covel_desktop.i18n import tr
from covel_desktop.serve.relay.strictness import AsTheGame, refuse_nulls

Hide = Callable[[str], str]


@dataclass(frozen=True)
class Asked:
    outcome: EvaluationResult | CovelError
    seconds: float
    dollars: float | None
    """None if unknown."""
    is_simulated: bool
    warnings: Sequence[str]

    @property
    def result(self) -> EvaluationResult | None:
        return None if isinstance(self.outcome, CovelError) else self.outcome

    def failed_as(self, kind: Kind) -> bool:
        return isinstance(self.outcome, CovelError) and self.outcome.kind is kind


class Asker:
    """For a model, or with None for the built-in one."""

    def __init__(
        self, series: Series, prices: Prices, caps: Caps, hide_keys: Hide, is_builtin: bool
    ) -> None:
        self._series = series
        self._prices = prices
        self._hide_keys = hide_keys
        self._is_builtin = is_builtin
        self._spending = Spending(caps)
        self._has_cost_cap = caps.dollars is not None
        self._paid_dollars, self._paid_tokens = 0.0, 0

    @classmethod
    async def open(
        cls, gateway: Gateway, model: Model | None, caps: Caps, purpose: str, hide_keys: Hide
    ) -> "Asker":
        """Raises if the model cannot be called."""
        if model:
            gateway.register(model.protocol, AsTheGame(model.protocol))
        series = await gateway.series(model, with_notes=True)
        return cls(series, Prices(gateway.home, model, purpose), caps, hide_keys, model is None)

    async def ask(self, request: EvaluationRequest, seconds: float | None = None) -> Asked:
        """Raises only `CapReached`, and then nothing was sent."""
        tokens = rough_tokens(compact_json(request.model_dump())) if self._has_cost_cap else 0
        expected = self._expected_cost(tokens)
        self._spending.admit(expected)
        call, started = self._series.call(just_wait), time.perf_counter()
        outcome: EvaluationResult | CovelError
        notes: Sequence[Note] = ()
        response = None
        dollars: float | None = expected or 0
        try:
            if self._is_builtin:
                refuse_nulls(request)
            async with asyncio.timeout(seconds):
                reply = await call.run([self._series.candidate(request)])
            outcome, notes, cost = reply.result, reply.notes, self._prices.cost_of(reply.result)
            dollars = cost.dollars if cost else None
            if cost:
                self._paid_dollars += cost.dollars
                self._paid_tokens += tokens
        except TimeoutError:
            outcome, response = out_of_time(seconds or 0), call.last_response([SIMULATED_HEADER])
        except CovelError as error:
            # It may quote the name of a question.
            error.cause = self._hide_keys(error.cause)
            outcome, response = error, call.last_response([SIMULATED_HEADER])
            if is_turned_down(error, response.status if response else 0):
                dollars = 0
        finally:
            self._spending.settle(expected or 0, dollars)
        if isinstance(outcome, CovelError):
            is_simulated = bool(response and response.is_simulated)
        else:
            is_simulated = outcome.model == SIMULATED_MODEL
        warnings = [self._hide_keys(_worded(note)) for note in notes if note.is_warning]
        if dollars is None and self._has_cost_cap:
            warnings.append(tr("The price is unknown, so the cap on cost cannot protect you."))
        return Asked(outcome, time.perf_counter() - started, dollars, is_simulated, warnings)

    def _expected_cost(self, tokens: int) -> float | None:
        """By what its answers have cost so far, else by its price."""
        if self._paid_tokens:
            return tokens * self._paid_dollars / self._paid_tokens
        cost = self._prices.estimate(Usage(input_tokens=tokens))
        return cost.dollars if cost else None


def _worded(note: Note) -> str:
    about = note.question
    return tr("{place}: {text}", place=about, text=note.text) if about else note.text


def name_of(model: Model | None) -> str:
    return model.target if model else BUILTIN_TARGET
