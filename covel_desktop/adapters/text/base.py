"""What a text adapter must do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from covel_desktop.adapters.text.events import Counted, Event
from covel_desktop.adapters.wire import Endpoint, WireRequest, whole_number
from covel_desktop.contract.answers import Usage
from covel_desktop.contract.chat import ChatRequest
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import Protocol
from covel_desktop.i18n import listing, tr

_LARGEST_COUNT = 2**50


class TextAdapter(ABC):
    last_words: str | None = None
    """The data, not JSON, of the event that ends a stream."""

    @abstractmethod
    def encode(self, endpoint: Endpoint, request: ChatRequest) -> WireRequest:
        """Raise `CovelError` for a request that this protocol cannot carry."""

    @abstractmethod
    def decode(self, event: dict[str, Any]) -> Iterator[Event]:
        """Read the JSON of one server-sent event. Output comes before the `Stop` that it has."""

    def number(self, event: dict[str, Any]) -> int | None:
        """Its place in the stream, if the protocol numbers events."""
        return None


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def members(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def count(*values: Any) -> int:
    return min(sum(whole_number(value) or 0 for value in values), _LARGEST_COUNT)


def counted(
    read: int, written: int, cached: int, cache_written: int = 0, *, is_cache_apart: bool = False
) -> Counted:
    return Counted(
        Usage(
            input_tokens=read,
            output_tokens=written,
            cached_input_tokens=cached or None,
            cache_write_input_tokens=cache_written or None,
        ),
        is_cache_apart,
    )


def given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


def no_such_reasoning(
    protocol: Protocol, efforts: tuple[str, ...], budgets: str = ""
) -> CovelError:
    return CovelError(
        tr("{protocol} cannot carry this reasoning setting.", protocol=protocol.label),
        tr("Name one of these: {choices}.", choices=listing([*filter(None, [*efforts, budgets])])),
    )
