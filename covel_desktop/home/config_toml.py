"""config.toml: the game's proxy and data folder."""

from dataclasses import dataclass, field
from typing import Any

from covel_desktop.contract.address import parse_url
from covel_desktop.contract.problems import Problem
from covel_desktop.home.files import HomeFile
from covel_desktop.home.toml_text import TomlError, parse_toml
from covel_desktop.i18n import sentences, tr
from covel_desktop.network.proxy import Proxy

# The first scheme is the one assumed when none is written.
_PROXY_SCHEMES = {"http": ("http", "https"), "socks": ("socks5", "socks")}


@dataclass(frozen=True)
class GameConfig:
    proxy: Proxy = field(default_factory=Proxy)
    data_root: str = "data"
    problems: list[Problem] = field(default_factory=list)


def parse_config(file: HomeFile) -> GameConfig:
    effect = tr("Covel uses its defaults instead, with no proxy.")
    if file.unusable:
        return GameConfig(problems=[file.warning(sentences(file.unusable, effect))])
    try:
        document = parse_toml(file.text)
    except TomlError as error:
        return GameConfig(problems=[file.warning(sentences(error.message, effect), error.line)])
    data_root = _setting(document, "paths", "data_root") or GameConfig.data_root
    proxy = _proxy(*(_setting(document, "network", n) for n in ("proxy_mode", "proxy_url")))
    if proxy is None:
        text = tr("The proxy settings are not valid, so Covel connects directly.")
        return GameConfig(data_root=data_root, problems=[file.warning(text)])
    return GameConfig(proxy, data_root)


def _setting(document: dict[str, Any], table: str, name: str) -> str:
    section = document.get(table)
    return str(section.get(name, "")).strip() if isinstance(section, dict) else ""


def _proxy(mode: str, address: str) -> Proxy | None:
    if mode in ("", "direct"):
        return Proxy()
    if mode == "system":
        return Proxy("system")
    schemes = _PROXY_SCHEMES.get(mode)
    if schemes is None:
        return None
    url = parse_url(address if "://" in address else f"{schemes[0]}://{address}")
    if url is None or not url.hostname or url.protocol.rstrip(":") not in schemes:
        return None
    if mode == "socks" and not url.port:
        url.port = "1080"
    return Proxy("fixed", url.href)
