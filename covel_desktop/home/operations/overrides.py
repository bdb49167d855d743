"""A purpose's own generation parameters and capabilities."""

from collections.abc import Mapping
from typing import Any

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import Edit, Operation
from covel_desktop.home.generation import (
    CHOICES,
    MOST_CAPABILITY_OVERRIDES,
    PARAMETER_RANGES,
    PRICES,
    TOKEN_LIMITS,
)
from covel_desktop.home.operations.inputs import check_effort
from covel_desktop.home.settings_schema import CAPABILITIES, PARAMETERS
from covel_desktop.i18n import tr


def set_parameter(purpose: str, name: str, value: float | str | None) -> Operation:
    """None leaves it to the provider."""

    def apply(edit: Edit) -> None:
        if name == "reasoningEffort":
            check_effort(str(value or ""))
        elif value is not None:
            PARAMETER_RANGES[name].check(value, name)
        change_overrides(edit, PARAMETERS, purpose, {name: None if value == "" else value})

    return Operation(_generation_changed(purpose), apply)


def set_token_limit(purpose: str, name: str, value: float | None) -> Operation:
    return Operation(_generation_changed(purpose), set_capabilities(purpose, {name: value}).apply)


def set_capabilities(purpose: str, changes: Mapping[str, Any]) -> Operation:
    """Lists, token limits and prices, by their field names. None removes an override."""

    def apply(edit: Edit) -> None:
        for name, value in changes.items():
            if value is None:
                continue
            if name not in CHOICES:
                (TOKEN_LIMITS | PRICES)[name].check(value, name)
            elif not value and name != "features":
                raise CovelError(tr("Tick at least one."), place=(name,))
        saved = edit.entry(CAPABILITIES, {}).get(purpose, {})
        prices = saved.get("pricing", {}) | {n: v for n, v in changes.items() if n in PRICES}
        pricing = {name: price for name, price in prices.items() if price is not None}
        others = {name: value for name, value in changes.items() if name not in PRICES}
        change_overrides(edit, CAPABILITIES, purpose, {"pricing": pricing or None} | others)
        if purpose in list(edit.entry(CAPABILITIES, {}))[MOST_CAPABILITY_OVERRIDES:]:
            limit = MOST_CAPABILITY_OVERRIDES
            raise CovelError(tr("Covel reads the overrides of only {limit} purposes.", limit=limit))

    return Operation(tr("Changed the capabilities of “{purpose}”", purpose=purpose), apply)


def reset_capabilities(purpose: str) -> Operation:
    description = tr("Reset the capabilities of “{purpose}”", purpose=purpose)
    return Operation(description, lambda edit: edit.entry(CAPABILITIES, {}).pop(purpose, None))


def reset_generation(purpose: str) -> Operation:
    def apply(edit: Edit) -> None:
        edit.entry(PARAMETERS, {}).pop(purpose, None)
        change_overrides(edit, CAPABILITIES, purpose, dict.fromkeys(TOKEN_LIMITS))

    return Operation(tr("Reset the generation settings of “{purpose}”", purpose=purpose), apply)


def change_overrides(edit: Edit, entry: str, purpose: str, changes: Mapping[str, Any]) -> None:
    """None deletes a field, and a purpose left without fields is deleted."""
    overrides = edit.entry(entry, {})
    saved = overrides.get(purpose, {})
    changed = {
        name: value
        for name, value in (saved | dict(changes)).items()
        if value is not None or name not in changes
    }
    if changed:
        overrides[purpose] = changed
    elif saved:
        del overrides[purpose]


def _generation_changed(purpose: str) -> str:
    return tr("Changed the generation settings of “{purpose}”", purpose=purpose)
