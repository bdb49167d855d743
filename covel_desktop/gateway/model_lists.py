"""Asking a service which models it has, before or after it is saved as a provider."""

import asyncio
from collections.abc import Container, Iterable
from dataclasses import dataclass

from covel_desktop.adapters.model_lists import MODEL_LISTS, Query
from covel_desktop.adapters.registry import no_adapter
from covel_desktop.contract.address import origin
from covel_desktop.contract.errors import CovelError, Kind
from covel_desktop.contract.protocols import TEXT
from covel_desktop.gateway.call import out_of_time
from covel_desktop.gateway.gateway import Gateway
from covel_desktop.home.guards import consent_to_origins
from covel_desktop.home.keys_file import clean_key
from covel_desktop.home.models import Model, Provider, Source
from covel_desktop.home.operations.inputs import checked_address, checked_provider_id
from covel_desktop.home.presets import Preset
from covel_desktop.home.readiness import approved_key, new_origin_warning
from covel_desktop.home.snapshot import Home

MOST_MODELS = 2000

_MOST_PAGES = 100
_LIST_SECONDS = 15
_LOCAL_SECONDS = 3


@dataclass(frozen=True, repr=False)
class Service:
    """As a dialog has it. What is blank comes from the saved provider, or from its preset."""

    provider_id: str
    address: str = ""
    protocol: str = ""
    key: str = ""


async def list_models(gateway: Gateway, service: Service, agreed: Container[str] = ()) -> list[str]:
    home = gateway.home
    model = _as_model(home, service)
    key = clean_key(service.key) or await _saved_key(home, model, agreed)
    return await _read_list(gateway, model, key, _LIST_SECONDS)


async def find_local_servers(
    gateway: Gateway, presets: Iterable[Preset]
) -> list[tuple[Preset, list[str]]]:
    """Those that answer on their usual port, with their models. No key is sent."""

    async def look(preset: Preset) -> list[str] | None:
        model = _as_model(gateway.home, Service(preset.id, preset.base_url, preset.protocol))
        try:
            return await _read_list(gateway, model, None, _LOCAL_SECONDS)
        except CovelError as error:
            return [] if error.kind is Kind.AUTH else None

    local = [preset for preset in presets if preset.is_local]
    found = zip(local, await asyncio.gather(*map(look, local)), strict=True)
    return [(preset, models) for preset, models in found if models is not None]


def _as_model(home: Home, service: Service) -> Model:
    provider_id = checked_provider_id(service.provider_id)
    provider = home.providers.get(provider_id) or Provider(provider_id)
    address = checked_address(service.address.strip() or provider.address)
    return Model(
        ref="",
        source=Source.SETTINGS,
        provider=provider_id,
        model_id="",
        base_url=address,
        shown_url=home.hide_secrets(address),
        protocol=service.protocol or provider.protocol,
        output=(TEXT,),
    )


async def _saved_key(home: Home, model: Model, agreed: Container[str]) -> str | None:
    key = home.key_for(model)
    await home.keys.load(key)
    if key and not home.keys.is_approved(key, model.base_url):
        new = [origin(model.base_url) or ""]
        consent_to_origins(new_origin_warning(home, model.provider_id, new), agreed)
        home.approve({key.fingerprint: new})
    return approved_key(home, model)


async def _read_list(gateway: Gateway, model: Model, key: str | None, seconds: float) -> list[str]:
    transport = await gateway.warm_up()
    from covel_desktop.gateway.exchange import Exchange

    if (listing := MODEL_LISTS.get(model.protocol)) is None:
        raise no_adapter(model.protocol)
    found: set[str] = set()
    pages: list[Query] = [{}]
    try:
        async with asyncio.timeout(seconds):
            while True:
                request = listing.request(model.base_url, pages[-1])
                body = await Exchange(transport, gateway.home, model, key, request).read_json()
                found |= listing.model_ids(body)
                page = listing.next_page(body)
                if page in pages or len(found) >= MOST_MODELS or len(pages) == _MOST_PAGES:
                    return sorted(found)[:MOST_MODELS]
                pages.append(page)
    except TimeoutError:
        raise out_of_time(seconds) from None
