"""Whether Covel is running on a home."""

import asyncio
from contextlib import suppress
from pathlib import Path

from covel_desktop.home.files import LLM_TOML
from covel_desktop.home.snapshot import Home

_PROBE_SECONDS = 2


def last_port(home: Home) -> int | None:
    """The port that the game last listened on. The file stays after it exits."""
    with suppress(OSError, ValueError):
        port = int(_port_file(home).read_bytes()[:16])
        return port if 0 < port < 2**16 else None
    return None


def toml_changed_since_start(home: Home) -> bool:
    """The game writes its port at each start, and reads llm.toml again only when asked to."""
    try:
        return (home.folder / LLM_TOML).stat().st_mtime_ns > _port_file(home).stat().st_mtime_ns
    except OSError:
        return False


def _port_file(home: Home) -> Path:
    return home.folder / home.config.data_root / "server.port"


async def is_game_running(home: Home) -> bool:
    port = last_port(home)
    if port is None:
        return False
    return await asyncio.to_thread(_serves_home, port, home.folder)


def _serves_home(port: int, folder: Path) -> bool:
    # The standard client is enough for one plain loopback GET, and far quicker to import.
    import http.client
    import json

    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=_PROBE_SECONDS)
    try:
        connection.request("GET", "/api/config/info")
        return Path(json.loads(connection.getresponse().read(2**20))["covelHome"]).samefile(folder)
    except (OSError, ValueError, KeyError, TypeError, http.client.HTTPException):
        return False
    finally:
        connection.close()
