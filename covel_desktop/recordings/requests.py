"""What a fixture keeps of a request, and whether we would still send the same."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from covel_desktop.contract.jsontext import JsonError, compact_json, parse_json
from covel_desktop.contract.masking import MASK
from covel_desktop.contract.protocols import describe_protocol
from covel_desktop.contract.redaction import HIDDEN
from covel_desktop.i18n import listing, tr
from covel_desktop.recordings.recording import Recording, Request

_VERSION_IN_PATH = re.compile(r"v\d+(?:(?:alpha|beta)\d*)?|alpha|beta")

# Not parsed as a URL: its host may be hidden, or still be a `${NAME}`.
_PATH = re.compile(r"(?:[^/?#]*//)?[^/?#]*([^?#]*)")
_COVERED = re.compile(f"{re.escape(MASK)}+|{re.escape(HIDDEN)}")
_MOST_NAMED = 6


def request_of(method: str, url: str, headers: Mapping[str, str], body: str) -> Request:
    """With no host, no query, and only the headers that name a version."""
    found = _PATH.match(url)
    assert found
    versions = {name: value for name, value in headers.items() if name.endswith("-version")}
    try:
        content = parse_json(body, allow_repeats=True)
    except JsonError:
        content = body
    return Request(method, unquote(found[1]), versions, content)


def api_version(request: Request) -> str:
    """The last version header is the most specific, as is the last version in the path."""
    in_path = filter(_VERSION_IN_PATH.fullmatch, request.path.split("/"))
    return ["", *in_path, *request.headers.values()][-1]


def describe_change(recording: Recording, today: Request) -> str:
    depth = describe_protocol(recording.protocol).endpoint.count("/")
    depth += recording.model.removeprefix("models/").count("/") * (":" in today.path)
    then, now = _parts(recording.request, depth), _parts(today, depth)
    changed = [name for name in then | now if not _fits(then.get(name, ""), now.get(name, ""))]
    if not changed:
        return ""
    return tr("Today's request would differ in: {parts}.", parts=listing(changed, _MOST_NAMED))


def _parts(request: Request, depth: int) -> dict[str, str]:
    """Of the path only the endpoint, since the rest came from the user's address."""
    body: dict[str, Any] = request.body if isinstance(request.body, dict) else {"": request.body}
    return {
        "method": request.method,
        "path": "/".join(request.path.split("/")[-depth:]),
        **{f"headers.{name}": value for name, value in request.headers.items()},
        **{f"body.{name}".rstrip("."): compact_json(value) for name, value in body.items()},
    }


def _fits(recorded: str, today: str) -> bool:
    """What was masked may stand for anything: a word of our own prompt, for one."""
    first, *rest = _COVERED.split(recorded)
    if not rest or not today.startswith(first):
        return recorded == today
    place = len(first)
    for piece in rest[:-1]:
        if (place := today.find(piece, place)) < 0:
            return False
        place += len(piece)
    return today[place:].endswith(rest[-1])
