"""Whether a purpose is routed through a relay, what it had before, and whether that relay lives."""

from dataclasses import dataclass
from pathlib import Path

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.shapes import TEXT, fields, list_of, map_of, one_of, validator
from covel_desktop.home.models import Model
from covel_desktop.home.provider_ids import key_variable
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr
from covel_desktop.storage.folders import home_data_folder
from covel_desktop.storage.locks import is_locked
from covel_desktop.storage.records import load_record, save_record

RELAY_ID = "covel-desktop-relay"
"""The relay's connection, and the `ref` of its model. A home has at most one."""
TOKEN_VARIABLE = key_variable(RELAY_ID)

_FORMAT = 1
_validate = validator(
    fields(
        {
            "format": one_of(_FORMAT),
            "purpose": TEXT,
            "binding": map_of(TEXT),
            "absent": list_of(TEXT),
        },
        {},
    )
)


@dataclass(frozen=True)
class Route:
    """The home as it was before the routing. It is kept afterwards, as a restore can be undone."""

    purpose: str
    binding: dict[str, str]
    """Empty if it had none."""
    absent: list[str]
    """What routing added besides its own values: files, entries and a last line end."""


def read_route(folder: Path) -> Route | None:
    saved = load_record(_folder(folder) / "route.json", _validate)
    return Route(saved["purpose"], saved["binding"], saved["absent"]) if saved else None


def save_route(folder: Path, route: Route) -> None:
    save_record(_folder(folder) / "route.json", {"format": _FORMAT, **vars(route)})


def routed_purposes(home: Home) -> list[str]:
    return [name for name in home.purposes if is_routed(home, name)]


def is_routed(home: Home, purpose: str) -> bool:
    model = home.purpose(purpose).model
    return model is not None and model.provider_id == RELAY_ID


def model_before_trial(home: Home, purpose: str) -> Model | None:
    """None if the purpose is not routed, or had no model."""
    if not is_routed(home, purpose):
        return None
    binding = binding_before_trial(home, purpose)
    earlier = (home.models.get(ref.strip()) for ref in binding.values())
    return next(earlier, None) or home.purpose(purpose).base


def binding_before_trial(home: Home, purpose: str) -> dict[str, str]:
    route = read_route(home.folder)
    # A purpose that was renamed meanwhile took its binding along.
    is_its_own = route and (route.purpose == purpose or not home.purpose(route.purpose).source)
    return route.binding if route and is_its_own else {}


def has_route(home: Home) -> bool:
    """Whether anything of a routing is in the home."""
    return RELAY_ID in home.providers or TOKEN_VARIABLE in home.keys_file.keys


def is_abandoned(home: Home) -> bool:
    """Whether the home points at a relay that has died."""
    return has_route(home) and not is_locked(route_lock(home.folder))


def route_lock(folder: Path) -> Path:
    return _folder(folder) / "route.lock"


class TrialUnderWay(CovelError):
    def __init__(self) -> None:
        super().__init__(tr("A trial is under way in another window or command."))


def _folder(home: Path) -> Path:
    return home_data_folder("trials", home)
