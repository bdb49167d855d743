"""Which addresses Covel calls, and how a base URL and an endpoint are joined.

Addresses are parsed by Ada, the WHATWG parser inside Node, so that we judge the same host as the
game does, and connect to the host that we judged.
"""

import ipaddress
import re
from collections.abc import Iterable
from functools import lru_cache

from ada_url import URL, HostType

from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr

_LOOPBACK_HOSTS = {"localhost", "127.0.0.1", "[::1]"}
_METADATA_HOSTS = {"metadata.google.internal", "metadata.internal"}
_VERSION_AT_END = re.compile(r"/v\d+(?:(?:alpha|beta)\d*)?(?:/openai)?$")


def _networks(blocks: str) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    return [ipaddress.ip_network(block) for block in blocks.split()]


# Covel's own lists, which differ from `ipaddress.is_global`. The first match decides.
_REACHABILITY = (
    (_networks("2001:1::1 2001:1::2/127 2001:3::/32 2001:4:112::/48 2001:20::/27"), True),
    (_networks("2001::/23 2001:db8::/32 2002::/16 3fff::/20"), False),
    (
        _networks(
            "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 "
            "192.0.0.0/24 192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 "
            "203.0.113.0/24 224.0.0.0/3"
        ),
        False,
    ),
    (_networks("0.0.0.0/0 2000::/3"), True),
)


def parse_url(address: str) -> URL | None:
    try:
        return URL(address)
    except ValueError:
        return None


@lru_cache(maxsize=1024)
def origin(address: str) -> str | None:
    """Scheme, host and port: the unit that a key is trusted to."""
    url = parse_url(address)
    return url.origin if url and url.protocol in ("http:", "https:") else None


def is_loopback(address: str) -> bool:
    url = parse_url(address)
    return url is not None and url.hostname in _LOOPBACK_HOSTS


@lru_cache(maxsize=256)
def check_address(address: str) -> None:
    """Raise unless the game would call this address. The error never quotes it."""
    url = parse_url(address)
    if url is None or url.protocol not in ("http:", "https:"):
        raise CovelError(
            tr("The address is not a web address."),
            tr("Write it in full, such as https://api.example.com/v1."),
        )
    if url.username or url.password:
        raise CovelError(
            tr("The address holds a user name or password, which Covel cannot send."),
            tr("Remove the part before “@”, and save the key as the API key."),
        )
    if url.hostname in _LOOPBACK_HOSTS:
        return
    if url.hostname.rstrip(".") in _METADATA_HOSTS or not _is_public(url):
        raise CovelError(
            tr("Covel refuses private and reserved network addresses."),
            tr("Use 127.0.0.1 for this computer, or an https:// host name for another one."),
        )
    if url.protocol == "http:":
        raise CovelError(
            tr("Covel allows http:// only for this computer."),
            tr("Start the address with https://."),
        )


def _is_public(url: URL) -> bool:
    if url.host_type == HostType.DEFAULT:
        # Names pass whatever they resolve to: fake-IP proxies answer with private addresses.
        return True
    host = ipaddress.ip_address(url.hostname.strip("[]"))
    host = getattr(host, "ipv4_mapped", None) or host
    verdicts = (public for blocks, public in _REACHABILITY if any(host in b for b in blocks))
    return next(verdicts, False)


@lru_cache(maxsize=256)
def evaluation_url(base_url: str, endpoint: str, suffixes: tuple[str, ...], query: str = "") -> str:
    """Replace the longest known suffix of the base path with the endpoint."""
    url = URL(base_url)
    path = url.pathname.rstrip("/")
    return _with_path(url, _without_suffix(path, (endpoint, *suffixes)) + endpoint, query)


def text_url(base_url: str, endpoint: str, query: str = "") -> str:
    """Append the endpoint, after `/v1` unless the base already ends in a version."""
    url = URL(base_url)
    path = url.pathname.rstrip("/")
    version = "" if _VERSION_AT_END.search(path) else "/v1"
    return _with_path(url, path + version + endpoint, query)


def _without_suffix(path: str, suffixes: Iterable[str]) -> str:
    return path.removesuffix(max(filter(path.endswith, suffixes), key=len, default=""))


def _with_path(url: URL, path: str, query: str) -> str:
    if query:
        url.search = "&".join(filter(None, [url.search.removeprefix("?"), query]))
    url.pathname = path
    url.hash = ""
    return url.href
