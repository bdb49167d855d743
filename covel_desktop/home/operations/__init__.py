"""Every change that a user can make to a home. `HomeStore` checks and saves them."""

from covel_desktop.home.operations.bindings import assign_automatically, bind, unbind
from covel_desktop.home.operations.inputs import split_model_ids
from covel_desktop.home.operations.keys import move_key, set_key
from covel_desktop.home.operations.models import (
    add_models,
    duplicate_model,
    edit_model,
    remove_model,
)
from covel_desktop.home.operations.overrides import (
    reset_capabilities,
    reset_generation,
    set_capabilities,
    set_parameter,
    set_token_limit,
)
from covel_desktop.home.operations.providers import (
    add_provider,
    remove_provider,
    set_address,
    set_multiplier,
    set_protocol,
)
from covel_desktop.home.operations.purposes import (
    create_purpose,
    delete_purpose,
    edit_toml_model,
    rename_purpose,
    set_fallback,
)

__all__ = [
    "add_models",
    "add_provider",
    "assign_automatically",
    "bind",
    "create_purpose",
    "delete_purpose",
    "duplicate_model",
    "edit_model",
    "edit_toml_model",
    "move_key",
    "remove_model",
    "remove_provider",
    "rename_purpose",
    "reset_capabilities",
    "reset_generation",
    "set_address",
    "set_capabilities",
    "set_fallback",
    "set_key",
    "set_multiplier",
    "set_parameter",
    "set_protocol",
    "set_token_limit",
    "split_model_ids",
    "unbind",
]
