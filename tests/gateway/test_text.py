"""Text calls on the four streamed protocols."""

import pytest

from covel_desktop.gateway import CovelError, Gateway, Home
from tests.support.calls import QUICK, Recorder
from tests.support.homes import CHAT, KEY, table, write_home
from tests.support.servers import Response, event_stream


def chat(text="", finish=None):
    return {"choices": [{"delta": {"content": text}, "finish_reason": finish}]}


def gemini(*parts, **candidate):
    return {"candidates": [{"content": {"parts": list(parts)}, **candidate}]}


STREAMS = {
    CHAT: (
        "/v1/chat/completions",
        ("authorization", f"Bearer {KEY}"),
        [chat("你"), chat("好", "stop")],
        [{"choices": [], "usage": {"prompt_tokens": 3, "completion_tokens": 2}}, "[DONE]"],
    ),
    "openai-responses-v1": (
        "/v1/responses",
        ("authorization", f"Bearer {KEY}"),
        [{"type": "response.created"}, {"type": "response.output_text.delta", "delta": "你好"}],
        [
            {
                "type": "response.completed",
                "response": {"usage": {"input_tokens": 3, "output_tokens": 2}},
            }
        ],
    ),
    "anthropic-messages-v1": (
        "/v1/messages",
        ("x-api-key", KEY),
        [
            {"type": "message_start", "message": {"usage": {"input_tokens": 3}}},
            {"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": "hm"}},
            {"type": "content_block_delta", "delta": {"type": "text_delta", "text": "你好"}},
        ],
        [{"type": "message_delta", "usage": {"output_tokens": 2}}, {"type": "message_stop"}],
    ),
    "google-generative-ai-v1": (
        "/v1/models/jev:streamGenerateContent?alt=sse",
        ("x-goog-api-key", KEY),
        [gemini({"text": "hm", "thought": True}, {"text": "你好"})],
        [
            gemini(finishReason="STOP")
            | {"usageMetadata": {"promptTokenCount": 3, "candidatesTokenCount": 2}}
        ],
    ),
}


async def say_hi(folder, hooks=()):
    async with Gateway(Home.read(folder), limits=QUICK, hooks=hooks) as gateway:
        return await gateway.generate_text("hi")


@pytest.mark.parametrize("protocol", STREAMS)
async def test_streamed_reply(protocol, serve, folder):
    path, (key_header, credential), start, end = STREAMS[protocol]
    server, recorder = serve(event_stream(*start, {"type": "unknown"}, *end)), Recorder()
    write_home(folder, {"story": table(server.url, protocol)}, keys={"RELAY_API_KEY": KEY})
    result = (await say_hi(folder, [recorder])).result
    assert (result.text, result.usage.input_tokens, result.usage.output_tokens) == ("你好", 3, 2)
    assert server.requests[0].path == path
    assert server.requests[0].headers[key_header] == credential
    assert key_header not in recorder.sent[0].headers


@pytest.mark.parametrize(
    ("step", "outcome"),
    [
        (event_stream(chat("Once")), "incomplete"),
        (event_stream(chat("Once"), {"error": {"message": "Overloaded"}}), "failed"),
        (event_stream(chat(finish="content_filter")), "refused"),
    ],
)
async def test_no_second_try_after_output_or_a_refusal(step, outcome, serve, folder):
    server, recorder = serve(step), Recorder()
    purposes = {"story": table(server.url, CHAT, fallback="b"), "b": table(server.url, CHAT)}
    with pytest.raises(CovelError):
        await say_hi(write_home(folder, purposes), [recorder])
    assert [end.outcome for end in recorder.ends] == [outcome]


async def test_web_page_falls_back_and_a_length_limit_is_reported(serve, folder):
    page = Response(200, "<html>", {"content-type": "text/html"})
    server = serve(page, event_stream(chat("Once", "length")))
    purposes = {"story": table(server.url, CHAT, fallback="b"), "b": table(server.url, CHAT)}
    reply = await say_hi(write_home(folder, purposes))
    assert "web page" in reply.failures[0][1].cause
    assert reply.result.cut_short


async def test_streamed_output_renews_the_time_budget(serve, folder):
    slow = event_stream(*[chat("a")] * 20, chat(finish="stop"))
    slow.line_pause = 0.04
    write_home(folder, {"story": table(serve(slow).url, CHAT)})
    async with Gateway(Home.read(folder)) as gateway:
        assert (await gateway.generate_text("hi", timeout=1)).result.text == "a" * 20


async def test_a_plain_connection_is_not_used_for_a_second_stream(serve, folder):
    server = serve(event_stream(chat("Once", "stop")))
    await say_hi(write_home(folder, {"story": table(server.url, CHAT)}))
    assert server.requests[0].headers["connection"] == "close"


async def test_error_in_place_of_a_stream_is_quoted(serve, folder):
    server = serve(Response(200, {"error": {"message": "Model not loaded"}}))
    with pytest.raises(CovelError, match="Model not loaded"):
        await say_hi(write_home(folder, {"story": table(server.url, CHAT)}))
