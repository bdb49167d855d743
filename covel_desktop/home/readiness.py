"""What must hold before anything is sent to a model. Calls and the health check share it."""

from covel_desktop.contract.address import check_address
from covel_desktop.contract.errors import Code, CovelError, Kind
from covel_desktop.home.models import Model, Source
from covel_desktop.home.provider_ids import key_variable
from covel_desktop.home.routing import require_toml
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr


def check_ready(home: Home, model: Model) -> str | None:
    """The key to send, if there is one. Raises if the call could not be made."""
    provider = model.provider
    if model.plugin_source:
        raise CovelError(
            tr("A game plugin supplies the address and sign-in of {provider}.", provider=provider),
            tr("It can be called only from inside the game."),
        )
    connection = home.providers[model.provider_id or provider].connection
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
    key = home.key_for(model)
    if key and not (key.value.isascii() and key.value.isprintable()):
        raise CovelError(
            tr("The key of {provider} holds a Chinese or invisible character.", provider=provider),
            tr("Copy it again from the provider's site."),
        )
    return key.value if key else None
