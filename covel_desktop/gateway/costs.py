"""What a call cost: as reported, else estimated from prices, else unknown."""

import re
from dataclasses import dataclass

from covel_desktop.contract.address import origin
from covel_desktop.contract.answers import EvaluationResult, Usage, is_number
from covel_desktop.contract.errors import CovelError, Kind
from covel_desktop.contract.protocols import EVALUATION, TEXT
from covel_desktop.home.generation import effective_capabilities
from covel_desktop.home.models import Model
from covel_desktop.home.presets import find_preset
from covel_desktop.home.snapshot import Home

_NEVER_ARRIVED = (Kind.CONFIG, Kind.BAD_REQUEST, Kind.UNREACHABLE)


@dataclass(frozen=True)
class Cost:
    dollars: float
    is_estimate: bool


class Prices:
    """One model's. None is the built-in model, which costs nothing."""

    def __init__(self, home: Home, model: Model | None, purpose: str | None) -> None:
        self._is_free = model is None
        self._per_million = _prices(home, model, purpose) if model else {}
        self._needed = {"inputPerMToken", *["outputPerMToken"] * bool(model and model.can(TEXT))}
        self._multiplier = (
            home.settings.models.multipliers.get(model.provider_id, 1) if model else 1
        )

    def cost_of(self, result: EvaluationResult) -> Cost | None:
        if (reported := reported_cost(result)) is not None:
            return Cost(reported, is_estimate=False)
        return self.estimate(result.usage)

    def estimate(self, usage: Usage) -> Cost | None:
        prices = self._per_million
        if self._is_free:
            return Cost(0, is_estimate=False)
        if not self._needed <= prices.keys() or not usage.input_tokens:
            return None
        cached = min(usage.cached_input_tokens or 0, usage.input_tokens)
        written = min(usage.cache_write_input_tokens or 0, usage.input_tokens - cached)
        plain = prices["inputPerMToken"]
        millionths = (
            (usage.input_tokens - cached - written) * plain
            + cached * prices.get("cacheReadPerMToken", plain)
            + written * prices.get("cacheWritePerMToken", plain)
            # Evaluation models charge nothing for output unless a price says so.
            + usage.output_tokens * prices.get("outputPerMToken", 0)
        )
        return Cost(millionths * self._multiplier / 1e6, is_estimate=True)


def is_turned_down(error: CovelError | None, status: int) -> bool:
    """Any other call that gave no answer may still be billed. Status 0 means that none came."""
    return status >= 300 if status else error is not None and error.kind in _NEVER_ARRIVED


def rough_tokens(text: str) -> int:
    """Four English letters make about one token, and so does one Chinese character."""
    letters = len(text.encode("ascii", "ignore"))
    return len(text) - letters + letters // 4


def reported_cost(result: EvaluationResult) -> float | None:
    for vendor in result.provider_metadata.values():
        cost = vendor.get("cost") if isinstance(vendor, dict) else None
        # Vercel writes it as a decimal string.
        if isinstance(cost, str) and re.fullmatch(
            r"\d{1,9}(\.\d+)?([eE]-\d{1,2})?", cost, re.ASCII
        ):
            return float(cost)
        if is_number(cost) and cost >= 0:
            return cost
    return None


def _prices(home: Home, model: Model, purpose: str | None) -> dict[str, float]:
    owner, preset = home.purposes.get(purpose or ""), find_preset(model.provider_id)
    is_owners = owner is not None and owner.model == model
    own = (
        effective_capabilities(owner)["pricing"]
        if owner and is_owners
        else model.declared.get("pricing", {})
    )
    is_official = preset is not None and origin(model.base_url) == origin(preset.base_url)
    listed = (
        {"inputPerMToken": preset.input_price}
        if preset and is_official and preset.input_price and model.can(EVALUATION)
        else {}
    )
    return listed | dict(own)
