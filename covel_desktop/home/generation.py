"""What a purpose's requests get: its model's abilities and parameters, after overrides."""

from dataclasses import dataclass
from typing import Any

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import PROTOCOLS, TEXT
from covel_desktop.home.capabilities import FEATURES, INPUTS, OUTPUTS
from covel_desktop.home.purposes import Purpose
from covel_desktop.home.settings_schema import Json
from covel_desktop.i18n import mark, tr

AUTOMATIC_OUTPUT_TOKENS = 16_384
MOST_CAPABILITY_OVERRIDES = 64


@dataclass(frozen=True)
class Range:
    label: str
    least: float
    most: float
    step: float = 1
    usual: float = 0
    """Shown while nothing is set, but never sent."""

    def holds(self, value: Any) -> bool:
        is_number = type(value) in (int, float) and self.least <= value <= self.most
        return is_number and (self.step != 1 or value % 1 == 0)

    def complaint(self, value: Any) -> str:
        if self.holds(value):
            return ""
        bounds = {"least": self.least, "most": self.most}
        if self.step == 1:
            return tr("Enter a whole number from {least:,} to {most:,}.", **bounds)
        return tr("Enter a number from {least:,} to {most:,}.", **bounds)

    def check(self, value: Any, name: str) -> None:
        if complaint := self.complaint(value):
            raise CovelError(complaint, place=(name,))


SAMPLING = {
    "temperature": Range(mark("Temperature"), 0, 2, 0.1, 1),
    "topP": Range(mark("Top P"), 0, 1, 0.05, 1),
    "frequencyPenalty": Range(mark("Frequency penalty"), -2, 2, 0.1),
    "presencePenalty": Range(mark("Presence penalty"), -2, 2, 0.1),
}
PARAMETER_RANGES = SAMPLING | {
    "maxOutputTokens": Range(mark("Max output tokens per request"), 1, 1_000_000)
}
TOKEN_LIMITS = {
    "contextWindow": Range(mark("Context window"), 1, 10_000_000),
    "maxOutputTokens": Range(mark("Model's max output"), 1, 1_000_000),
}
PRICES = {
    "inputPerMToken": Range(mark("Input price"), 0, 1_000_000, 0.01),
    "outputPerMToken": Range(mark("Output price"), 0, 1_000_000, 0.01),
}
CHOICES = {"input": INPUTS, "output": OUTPUTS, "features": tuple(FEATURES)}

_TEXT_PROTOCOL_CHOICES = {
    "input": ("text", "image"),
    "output": ("text",),
    "features": tuple(name for name in FEATURES if name not in ("web_search", "computer_use")),
}


@dataclass(frozen=True)
class Budget:
    output: int
    input: int | None
    """None while the context window is unknown."""
    warning: str = ""


def allowed_choices(purpose: Purpose) -> dict[str, tuple[str, ...]]:
    model = purpose.model
    is_built_in_text = purpose.tag == TEXT and model and model.protocol in PROTOCOLS
    return _TEXT_PROTOCOL_CHOICES if is_built_in_text else CHOICES


def model_capabilities(purpose: Purpose) -> Json:
    """Before overrides, in their form. What the game's model database would add is missing."""
    if purpose.model is None:
        return {}
    known = {"input": [TEXT], "output": list(purpose.model.output), **purpose.model.declared}
    return {name: known[name] for name in (*CHOICES, *TOKEN_LIMITS, "pricing") if known.get(name)}


def effective_capabilities(purpose: Purpose) -> Json:
    """The game ignores a limit that is out of range."""
    own = model_capabilities(purpose)
    overrides = {
        name: value
        for name, value in purpose.capabilities.items()
        if name not in TOKEN_LIMITS or TOKEN_LIMITS[name].holds(value)
    }
    return own | overrides | {"pricing": own.get("pricing", {}) | overrides.get("pricing", {})}


def toml_parameter(purpose: Purpose, name: str) -> float | None:
    """The default that llm.toml gives the purpose's model, if any."""
    metadata = purpose.model.declared.get("providerRequestMetadata", {}) if purpose.model else {}
    defaults = metadata.get("parameterOverrides")
    value = defaults.get(name) if isinstance(defaults, dict) else None
    return value if PARAMETER_RANGES[name].holds(value) else None


def token_budget(purpose: Purpose) -> Budget:
    capabilities = effective_capabilities(purpose)
    window, ability = (int(capabilities.get(name, 0)) for name in TOKEN_LIMITS)
    asked: Any = purpose.parameters.get("maxOutputTokens")
    if not PARAMETER_RANGES["maxOutputTokens"].holds(asked):
        asked = toml_parameter(purpose, "maxOutputTokens")
    output = int(asked or min(filter(None, [AUTOMATIC_OUTPUT_TOKENS, ability, window // 2])))
    warning = ""
    if ability and output > ability:
        warning = tr("The model can write at most {count:,} tokens.", count=ability)
    elif window and output >= window:
        warning = tr("This leaves no room for input. Lower the output, or raise the window.")
    return Budget(output, max(0, window - output) if window else None, warning)
