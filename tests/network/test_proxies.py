"""The proxy from config.toml. provider.test is a name that only the test's own proxy resolves."""

import base64

import pytest

from tests.support.calls import ask, failure
from tests.support.homes import table, write_home


def configure(folder, url, mode, proxy=""):
    write_home(folder, {"evaluation": table(url)})
    (folder / "config.toml").write_text(f'[network]\nproxy_mode="{mode}"\nproxy_url="{proxy}"\n')
    return folder


@pytest.mark.parametrize(
    ("mode", "prefix", "credentials"),
    [
        ("http", "", None),
        ("http", "http://me:p%40ss@", "Basic " + base64.b64encode(b"me:p@ss").decode()),
        ("socks", "", None),
        ("socks", "socks://me:p%40ss@", ("me", "p@ss")),
    ],
)
async def test_call_goes_through_the_proxy(mode, prefix, credentials, serve, tunnel, tls, folder):
    server = serve(tls=tls)
    proxy = tunnel(server)
    await ask(configure(folder, "https://provider.test", mode, prefix + proxy.address))
    assert proxy.asked == [("provider.test", 443, credentials)]
    assert "proxy-authorization" not in server.requests[0].headers


async def test_system_proxy_is_used_only_when_chosen(serve, tunnel, tls, folder, monkeypatch):
    proxy = tunnel(serve(tls=tls))
    monkeypatch.setenv("https_proxy", f"http://{proxy.address}")
    await failure(configure(folder, "https://provider.test", "direct"))
    assert proxy.asked == []
    await ask(configure(folder, "https://provider.test", "system"))
    assert len(proxy.asked) == 1
    monkeypatch.setenv("no_proxy", "provider.test")
    await failure(folder)
    assert len(proxy.asked) == 1


async def test_model_on_this_computer_is_called_directly(serve, tunnel, folder):
    server = serve()
    proxy = tunnel(server)
    await ask(configure(folder, server.url, "http", proxy.address))
    assert (proxy.asked, len(server.requests)) == ([], 1)


@pytest.mark.parametrize("mode", ["http", "socks"])
async def test_dead_proxy_is_blamed_without_its_password(mode, dead_url, folder):
    address = dead_url.replace("http://", "me:hunter2@")
    error = await failure(configure(folder, "https://provider.test", mode, address))
    assert "proxy" in error.cause
    assert "hunter2" not in str(error.to_json())


async def test_certificate_for_another_name_is_refused(serve, tunnel, tls, folder):
    server = serve(tls=tls)
    error = await failure(configure(folder, "https://other.test", "http", tunnel(server).address))
    assert "secure connection" in error.cause
    assert server.requests == []
