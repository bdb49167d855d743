"""Fetching the model from huggingface.co or a mirror. What has arrived is kept for the next try."""

import httpx

from covel_desktop.builtin.folder import ModelFolder, Progress
from covel_desktop.builtin.manifest import ModelFile
from covel_desktop.contract.address import origin, parse_url
from covel_desktop.contract.errors import Code, CovelError, Kind
from covel_desktop.i18n import sentences, tr
from covel_desktop.network.failures import explain_connection_failure
from covel_desktop.network.proxy import Proxy
from covel_desktop.network.transport import COMMON_HEADERS, CONNECT_SECONDS, open_transport

_STALL_SECONDS = 30
_REPORT_EVERY_BYTES = 2**18


async def download(folder: ModelFolder, endpoint: str, proxy: Proxy, progress: Progress) -> None:
    url = parse_url(endpoint.strip())
    if url is None or origin(url.href) is None:
        raise CovelError(
            tr("The address is not a web address."), tr("Start the address with https://.")
        )
    manifest = folder.manifest
    base = f"{url.href.rstrip('/')}/{manifest.repository}/resolve/{manifest.revision}"
    client = httpx.AsyncClient(
        transport=await open_transport(lambda: proxy),
        # Ranges count stored bytes, so nothing may be compressed on the way.
        headers=COMMON_HEADERS | {"accept-encoding": "identity"},
        timeout=httpx.Timeout(_STALL_SECONDS, connect=CONNECT_SECONDS),
        # The hub sends large files on to its CDN. There is no key here to leak.
        follow_redirects=True,
    )
    async with client:
        with folder.receiving():
            for file in folder.missing():
                await _Transfer(client, folder, file, url.host, progress).run(f"{base}/{file.name}")


class _Transfer:
    def __init__(
        self,
        client: httpx.AsyncClient,
        folder: ModelFolder,
        file: ModelFile,
        host: str,
        progress: Progress,
    ) -> None:
        self._client = client
        self._folder = folder
        self._file = file
        self._host = host
        self._progress = progress

    async def run(self, url: str) -> None:
        while (had := self._folder.partial_size(self._file)) < self._file.size:
            try:
                await self._receive(url, had)
                reason = tr("The connection was lost.")
            except httpx.HTTPError as error:
                reason = explain_connection_failure(error).reason
            # A shaky line is resumed for as long as each try gets further.
            if self._folder.partial_size(self._file) <= had:
                raise self._failure(reason)
        if not await self._folder.accept(self._file):
            raise self._wrong_file()

    async def _receive(self, url: str, had: int) -> None:
        headers = {"range": f"bytes={had}-"} if had else {}
        async with self._client.stream("GET", url, headers=headers) as response:
            if not response.is_success:
                raise self._failure(
                    tr("It answered with status {status}.", status=response.status_code)
                )
            resumed = response.headers.get("content-range", "").startswith(f"bytes {had}-")
            size = had if resumed else 0
            # A mirror's error page must not replace good bytes, so only a reply of the right
            # length may start the file again.
            length = response.headers.get("content-length")
            if not resumed and length != str(self._file.size) and (had or length):
                raise self._wrong_file()
            others = self._folder.bytes_present() - had
            reported = size
            with self._folder.partial(self._file).open("ab" if size else "wb") as partial:
                async for chunk in response.aiter_bytes():
                    size += len(chunk)
                    if size > self._file.size:
                        break
                    partial.write(chunk)
                    if size - reported >= _REPORT_EVERY_BYTES or size == self._file.size:
                        reported = size
                        self._progress(others + size)
                if size > self._file.size or (size < self._file.size and not resumed):
                    partial.truncate(0)
                    raise self._wrong_file()

    def _wrong_file(self) -> CovelError:
        return self._failure(tr("What it sent is not the model's {name}.", name=self._file.name))

    def _failure(self, reason: str) -> CovelError:
        return CovelError(
            sentences(tr("Could not download the model from {host}.", host=self._host), reason),
            tr("Try again, use a mirror, or choose a folder that already holds the files."),
            code=Code.PROVIDER_ERROR,
            kind=Kind.UNREACHABLE,
        )
