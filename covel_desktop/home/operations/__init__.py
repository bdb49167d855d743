"""Every change that a user can make to a home. `HomeStore` checks and saves them."""

from covel_desktop.home.operations.bindings import bind, unbind
from covel_desktop.home.operations.providers import (
    add_models,
    add_provider,
    remove_model,
    remove_provider,
    set_address,
    set_key,
    split_model_ids,
)

__all__ = [
    "add_models",
    "add_provider",
    "bind",
    "remove_model",
    "remove_provider",
    "set_address",
    "set_key",
    "split_model_ids",
    "unbind",
]
