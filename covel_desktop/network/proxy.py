"""Which proxy, if any, a request goes through."""

from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from covel_desktop.contract.address import is_loopback


@dataclass(frozen=True)
class Proxy:
    mode: Literal["direct", "system", "fixed"] = "direct"
    url: str | None = field(default=None, repr=False)
    """For the fixed mode. It may hold a password."""

    def for_address(self, address: str) -> str | None:
        # A proxy's 127.0.0.1 is not ours, and a local model's traffic should stay here.
        if self.mode == "direct" or is_loopback(address):
            return None
        return self.url if self.mode == "fixed" else _system_proxy(address)


def _system_proxy(address: str) -> str | None:
    """From the environment, else the Windows registry or the macOS network settings."""
    import urllib.request

    target = urlsplit(address)
    proxies = urllib.request.getproxies()
    proxy = next(filter(None, map(proxies.get, (target.scheme, "all", "socks"))), None)
    if not proxy or urllib.request.proxy_bypass(target.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
