"""The address rules, as pure functions: nothing here opens a socket."""

import pytest

from covel_desktop.contract.address import check_address, evaluation_url, origin, text_url
from covel_desktop.contract.errors import CovelError


def is_allowed(address):
    try:
        check_address(address)
    except CovelError:
        return False
    return True


@pytest.mark.parametrize(
    ("hosts", "http", "https"),
    [
        ("localhost LOCALHOST:8 127.0.0.1 [::1] 2130706433 0x7f.1 127.1 [0:0::1]", True, True),
        ("8.8.8.8 100.128.0.1 172.32.0.1 [2606:4700::1] [::ffff:8.8.8.8] [2001:3::1]", False, True),
        ("relay.example nas.lan localhost.example 中转.example localhost.", False, True),
        (
            "127.0.0.2 0.0.0.0 10.1.2.3 100.64.0.1 169.254.169.254 172.16.0.1 192.0.0.9 192.0.2.1 "
            "192.168.1.20 198.19.0.1 198.51.100.1 203.0.113.1 224.0.0.1 255.255.255.255 "
            "0xa000001 3232235796 ①⑨②.168.1.1",
            False,
            False,
        ),
        (
            "[::] [fe80::1] [fc00::1] [::ffff:127.0.0.1] [2002::1] "
            "[2001:db8::1] [2001::1] [3fff::1]",
            False,
            False,
        ),
        ("metadata.google.internal METADATA.internal metadata.google.internal.", False, False),
        ("me:secret@relay.example localhost@relay.example 10.0.0.1\\@relay.example", False, False),
    ],
)
def test_which_hosts_are_allowed(hosts, http, https):
    for host in hosts.split():
        assert (is_allowed(f"http://{host}/v1"), is_allowed(f"https://{host}/v1")) == (
            http,
            https,
        ), host


@pytest.mark.parametrize(
    "address", ["", "relay.example/v1", "localhost:80", "file:///a", "https://"]
)
def test_other_schemes_and_fragments_are_refused(address):
    assert not is_allowed(address)


def test_origin_is_scheme_host_and_port():
    assert origin("HTTPS://Relay.example:443/a?b") == origin("https://relay.example")
    assert origin("https://relay.example:8443") != origin("https://relay.example")


def test_evaluation_url_keeps_the_query():
    joined = evaluation_url("https://r.example/a/v1//?x=1#y", "/v1/systemone", ("/v1",))
    assert joined == "https://r.example/a/v1/systemone?x=1"


@pytest.mark.parametrize(
    ("base", "path"),
    [
        ("", "/v1/models"),
        ("/v1/", "/v1/models"),
        ("/api/paas/v4", "/api/paas/v4/models"),
        ("/v1beta/openai", "/v1beta/openai/models"),
        ("/openai", "/openai/v1/models"),
    ],
)
def test_text_url_has_one_version(base, path):
    assert text_url("https://r.example" + base, "/models") == "https://r.example" + path
