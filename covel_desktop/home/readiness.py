"""What must hold before anything is sent to a model. Calls and the health check share it."""

from covel_desktop.contract.address import check_address, origin
from covel_desktop.contract.errors import Code, CovelError, Kind
from covel_desktop.home.models import Model, Source
from covel_desktop.home.provider_ids import key_variable
from covel_desktop.home.routing import require_toml
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import listing, tr


def check_ready(home: Home, model: Model) -> str | None:
    """The key to send, if there is one. Raises if the call could not be made."""
    check_callable(home, model)
    return approved_key(home, model)


def approved_key(home: Home, model: Model) -> str | None:
    key = home.key_for(model)
    if key is None:
        return None
    if not home.keys.is_approved(key, model.base_url):
        refuse_new_origins(home, model.provider_id, [origin(model.base_url) or ""])
    return _sendable(home.keys.value(key), model.provider)


def check_callable(home: Home, model: Model) -> None:
    """What the game needs too. It never asks the keyring."""
    provider = model.provider
    if model.plugin_source:
        raise CovelError(
            tr("A game plugin supplies the address and sign-in of {provider}.", provider=provider),
            tr("It can be called only from inside the game."),
        )
    connection = home.provider_of(model).connection
    if model.source is Source.SETTINGS and connection and not connection.base_url.strip():
        # A blank address means llm.toml's, and its key is not meant for the built-in one.
        require_toml(home)
    if not model.base_url:
        raise CovelError(
            tr("{provider} has no API address.", provider=provider),
            tr("Enter one under Providers & Models."),
        )
    try:
        check_address(model.base_url)
    except CovelError as error:
        cause = tr("{place}: {text}", place=model.shown_url, text=error.cause)
        raise CovelError(cause, error.advice) from None
    if home.lacks_key(model):
        raise CovelError(
            tr("There is no API key for {provider}.", provider=provider),
            tr(
                "Save one under Providers & Models, or as {variable} in keys.env.",
                variable=key_variable(model.provider_id),
            ),
            code=Code.MISSING_API_KEY,
            kind=Kind.MISSING_KEY,
        )
    if key := home.key_for(model):
        _sendable(key.value, provider)


def _sendable(key: str, provider: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise CovelError(
            tr("The key of {provider} holds a Chinese or invisible character.", provider=provider),
            tr("Copy it again from the provider's site."),
        )
    return key


def refuse_new_origins(home: Home, provider_id: str, origins: list[str]) -> None:
    if origins:
        raise CovelError(
            new_origin_warning(home, provider_id, origins),
            tr(
                "If you trust it, approve it under Providers & Models, "
                "or run: covel-desktop trust {provider}",
                provider=provider_id,
            ),
        )


def new_origin_warning(home: Home, provider_id: str, origins: list[str]) -> str:
    return tr(
        "The saved key of {provider} would be sent to a new address: {address}.",
        provider=provider_id,
        address=home.hide_secrets(listing(origins)),
    )
