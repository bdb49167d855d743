import asyncio
import os
import shutil

import pytest

from covel_desktop.contract.errors import CovelError
from tests.support.homes import contents
from tests.support.servers import Response
from tests.support.tiny_model import hub

PART = 300_000
CHUNKED_ERROR = Response(
    200, "4\r\nbusy\r\n0\r\n\r\n", {"transfer-encoding": "chunked", "content-length": None}
)


def ignore(_):
    pass


def ranges_asked(server):
    return [r.headers.get("range") for r in server.requests if r.path.endswith("safetensors")]


async def interrupt(model, server):
    sizes = []
    task = asyncio.create_task(model.download(sizes.append, server.url))
    while max(sizes, default=0) < PART - 40_000:
        await asyncio.sleep(0.005)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


@pytest.fixture
def stalling(tiny, serve):
    return serve(hub(tiny[0], stop_after=PART, then_hang=True))


async def test_download_follows_a_redirect_and_reports_progress(tiny, serve, absent_model):
    source, manifest = tiny
    cdn, sizes = serve(hub(source)), []
    front = serve(lambda request: Response(302, headers={"location": cdn.url + request.path}))
    await absent_model.download(sizes.append, front.url + "/")
    assert absent_model.is_ready()
    assert front.requests[0].path == "/simulated/tiny-random-model/resolve/abc123/config.json"
    assert sizes == sorted(sizes)
    assert sizes[-1] == manifest.size


async def test_cancelled_download_resumes_from_another_mirror(tiny, serve, stalling, absent_model):
    await interrupt(absent_model, stalling)
    assert not absent_model.is_ready()
    kept = absent_model.folder.partial_size(tiny[1].files[-1])
    mirror = serve(hub(tiny[0]))
    await absent_model.download(ignore, mirror.url)
    assert (len(mirror.requests), ranges_asked(mirror)) == (1, [f"bytes={kept}-"])
    assert absent_model.is_ready()


async def test_mirror_without_ranges_starts_the_file_again(tiny, serve, stalling, absent_model):
    await interrupt(absent_model, stalling)
    await absent_model.download(ignore, serve(hub(tiny[0], ranges=False)).url)
    assert absent_model.is_ready()


async def test_dropped_connections_resume_by_themselves(tiny, serve, absent_model):
    server = serve(hub(tiny[0], stop_after=2 * PART))
    await absent_model.download(ignore, server.url)
    assert len(ranges_asked(server)) > 2
    assert absent_model.is_ready()


@pytest.mark.parametrize(
    "step", [Response(404), Response(200, "<html>Sign in</html>"), CHUNKED_ERROR]
)
async def test_bad_mirror_keeps_what_has_arrived(step, serve, stalling, absent_model):
    await interrupt(absent_model, stalling)
    kept = absent_model.folder.bytes_present()
    with pytest.raises(CovelError, match="mirror"):
        await absent_model.download(ignore, serve(step).url)
    assert absent_model.folder.bytes_present() == kept


async def test_wrong_checksum_is_thrown_away(tiny, serve, absent_model, tmp_path):
    forged = shutil.copytree(tiny[0], tmp_path / "forged")
    weights = forged / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"evil")
    for attempt in (
        absent_model.download(ignore, serve(hub(forged)).url),
        absent_model.folder.copy_from(forged, ignore),
    ):
        with pytest.raises(CovelError, match=r"model\.safetensors"):
            await attempt
        assert not list(absent_model.folder.path.glob("model.safetensors*"))


async def test_unreachable_hub_says_what_else_to_do(dead_url, absent_model):
    with pytest.raises(CovelError, match=r"refused.*mirror.*folder"):
        await absent_model.download(ignore, dead_url)


async def test_download_uses_the_system_proxy(tiny, serve, tunnel, tls, absent_model, monkeypatch):
    proxy = tunnel(serve(hub(tiny[0]), tls=tls))
    monkeypatch.setenv("https_proxy", proxy.address)
    monkeypatch.setenv("HF_ENDPOINT", "https://provider.test")
    await absent_model.download(ignore)
    assert proxy.asked[0][:2] == ("provider.test", 443)
    assert absent_model.is_ready()


async def test_second_downloader_is_turned_away(stalling, absent_model):
    with absent_model.folder.receiving(), pytest.raises(CovelError, match="Another copy"):
        await absent_model.download(ignore, stalling.url)


async def test_chosen_folder_is_copied_and_left_as_it_was(tiny, absent_model, tmp_path):
    with pytest.raises(CovelError, match=r"lacks config\.json"):
        await absent_model.folder.copy_from(tmp_path, ignore)
    before = contents(tiny[0])
    await absent_model.folder.copy_from(tiny[0], ignore)
    assert absent_model.is_ready()
    assert contents(tiny[0]) == before


def test_file_damaged_later_is_noticed_and_only_it_is_fetched_again(installed_model):
    assert installed_model.is_ready()
    weights = installed_model.folder.path / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"oops")
    os.utime(weights, (1, 1))
    assert not installed_model.is_ready()
    assert [file.name for file in installed_model.folder.missing()] == ["model.safetensors"]


async def test_error_page_of_unknown_length_is_not_kept(serve, absent_model):
    with pytest.raises(CovelError, match="not the model's"):
        await absent_model.download(ignore, serve(CHUNKED_ERROR).url)
    assert absent_model.folder.bytes_present() == 0
