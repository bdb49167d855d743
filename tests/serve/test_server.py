"""The simulator over real connections."""

import socket

import httpx
import pytest

from covel_desktop.contract.protocols import (
    OPENAI_CHAT,
    PROTOCOLS,
    SIMULATED_HEADER,
    SIMULATED_MODEL,
    TYPESAFE_SYSTEM_ONE,
)
from covel_desktop.serve import listener
from covel_desktop.serve.simulator.replies import DEFAULT_TEXT
from tests.support.homes import KEY
from tests.support.simulated import request_body, script

FOR_EVER = {"type": "delay", "seconds": 3600, "event": 2}


@pytest.fixture
def client(closing):
    return closing(httpx.Client(verify=False, trust_env=False, timeout=20))


def chat(server, is_streamed=True):
    url = OPENAI_CHAT.url(server.url, "any")
    return {"method": "POST", "url": url, "json": request_body(OPENAI_CHAT, is_streamed)}


@pytest.mark.parametrize("prefix", ["", "/v1", "/api/v1/", "/v1beta/openai", "/typesafe?team=1"])
def test_every_protocol_answers_under_any_base_url(simulator, client, prefix):
    server = simulator()
    for protocol in PROTOCOLS.values():
        url = protocol.url(server.url + prefix, "vendor/model:free")
        response = client.post(url, json=request_body(protocol))
        assert (response.status_code, response.headers[SIMULATED_HEADER]) == (200, SIMULATED_MODEL)
        assert SIMULATED_MODEL in response.text
        assert server.next_entry().line() == f"{protocol.id}  200  default reply"


def test_json_mode_with_no_schema_still_gives_json(simulator, client):
    request = chat(simulator(), is_streamed=False)
    request["json"]["response_format"] = {"type": "json_object"}
    (choice,) = client.request(**request).json()["choices"]
    assert choice["message"]["content"] == f'{{"text":"{DEFAULT_TEXT}"}}'


def test_usage_grows_with_the_request(simulator, client):
    url, body = TYPESAFE_SYSTEM_ONE.url(simulator().url, "any"), request_body(TYPESAFE_SYSTEM_ONE)
    short, long = (client.post(url, json=body | {"state": "x" * n}).json() for n in (0, 4000))
    assert long["usage"]["input_tokens"] - short["usage"]["input_tokens"] == 1000


def test_match_sees_through_escapes_and_the_log_quotes_nothing(simulator, client):
    server = simulator(script({"name": "dragon", "match": '"龙"', "faults": ["repeat", "length"]}))
    content = rb'{"stream": true, "messages": [{"content": "the \"\u9f99\" wakes"}]}'
    client.post(f"{server.url}/{KEY}/chat/completions?key={KEY}", content=content)
    line = "openai-chat-v1  200  step 1 (dragon)  faults: repeat, length"
    assert server.next_entry().line() == line


@pytest.mark.parametrize("is_streamed", [True, False])
def test_drop_breaks_http_and_truncate_does_not(simulator, client, is_streamed):
    server = simulator(script({"faults": ["truncate"]}, {"faults": ["drop"]}))
    truncated, received = client.request(**chat(server, is_streamed)).content, bytearray()
    with (
        client.stream(**chat(server, is_streamed)) as response,
        pytest.raises(httpx.RemoteProtocolError),
    ):
        list(map(received.extend, response.iter_raw()))
    assert len(received) == len(truncated) > 0
    assert [server.next_entry().client_left for _ in range(2)] == [False, False]


def test_drop_before_the_headers(simulator, client):
    server = simulator(script({"faults": [{"type": "drop", "event": 0}]}))
    with pytest.raises(httpx.RemoteProtocolError, match="without sending a response"):
        client.request(**chat(server))
    assert server.next_entry().line() == "openai-chat-v1  -  step 1  faults: drop"


@pytest.mark.parametrize("status", [200, 204, 304, 307, 418, 529])
def test_any_status_leaves_the_connection_usable(simulator, client, status):
    server = simulator(script({"faults": [{"type": "status", "status": status}]}, {}))
    first, second = (client.request(**chat(server)) for _ in range(2))
    assert (first.status_code, SIMULATED_HEADER in first.headers) == (status, True)
    assert second.text.endswith("data: [DONE]\n\n")


def test_a_reply_stops_when_its_client_leaves(simulator, client):
    server = simulator(script({"faults": [FOR_EVER]}))
    with client.stream(**chat(server)) as response:
        next(response.iter_raw())
    assert server.next_entry().line().endswith("faults: delay  the client left")


def test_a_reply_that_ignores_cancelling_outlives_a_later_one(simulator, client):
    server = simulator(script({"faults": [FOR_EVER, "ignore_cancel"]}, {"faults": [FOR_EVER]}))
    for _ in range(2):
        with client.stream(**chat(server)) as response:
            next(response.iter_raw())
    assert server.next_entry().step == 2


def test_max_calls_counts_only_answered_calls(simulator, client):
    server = simulator(max_calls=1)
    assert client.get(f"{server.url}/v1/models").status_code == 200
    assert client.request(**chat(server) | {"json": {}}).status_code == 400
    assert [client.request(**chat(server)).status_code for _ in range(3)] == [200, 402, 402]


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"headers": {"host": "localhost.example"}}, 403),
        ({"headers": {"origin": "https://example.com"}}, 403),
        ({"headers": {"origin": "null"}}, 403),
        ({"headers": {"content-encoding": "gzip"}}, 400),
        ({"method": "GET"}, 404),
        ({"json": ["list"]}, 400),
        ({"json": None, "content": b"\xff{"}, 400),
        ({"json": {"messages": "x" * 2**20}}, 413),
    ],
)
def test_what_is_turned_away_is_marked_and_logged(simulator, client, monkeypatch, change, status):
    monkeypatch.setattr(listener, "MAX_BODY_MEGABYTES", 1)
    server = simulator()
    response = client.request(**chat(server) | change)
    assert (response.status_code, server.next_entry().status) == (status, status)
    assert SIMULATED_HEADER in response.headers
    assert response.json()["error"]["message"].startswith("Simulated error: ")


def test_broken_http_is_not_quoted_in_a_log(simulator, caplog):
    port = httpx.URL(simulator().url).port
    with socket.create_connection(("127.0.0.1", port), timeout=20) as connection:
        connection.sendall(f"GET / HTTP/1.1\r\nauthorization {KEY}\r\n\r\n".encode())
        assert b" 400 " in connection.recv(100)
    assert not caplog.records
