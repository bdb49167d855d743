"""Each vendor's SDK asks the simulator, and what it understood comes back in one form."""

import json
from dataclasses import dataclass, field

import anthropic
import openai
from google import genai

from tests.support.homes import KEY

PROMPT = "Is the gate shut?"


@dataclass
class Heard:
    model: str
    text: str
    stop: str
    tokens: tuple
    reasoning: str = ""
    calls: list = field(default_factory=list)
    refusal: str | None = None


def openai_client(url, is_strict=True):
    return openai.OpenAI(
        api_key=KEY, base_url=f"{url}/v1", max_retries=0, _strict_response_validation=is_strict
    )


def anthropic_client(url, is_strict=True):
    return anthropic.Anthropic(
        api_key=KEY, base_url=url, max_retries=0, _strict_response_validation=is_strict
    )


def google_client(url):
    options = {"base_url": url, "retry_options": {"attempts": 1}}
    return genai.Client(api_key=KEY, vertexai=False, http_options=options)


def chat(url, is_streamed, schema=None, system="Be brief."):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": PROMPT}]
    request = {"model": "any", "messages": messages}
    if schema:
        form = {"name": "reply", "schema": schema}
        request["response_format"] = {"type": "json_schema", "json_schema": form}
    with openai_client(url) as client:
        if is_streamed:
            usage = {"include_usage": True}
            with client.chat.completions.stream(**request, stream_options=usage) as stream:
                reply = stream.until_done().current_completion_snapshot
        else:
            reply = client.chat.completions.create(**request)
    message = reply.choices[0].message
    return Heard(
        reply.model,
        message.content or "",
        reply.choices[0].finish_reason,
        (reply.usage.prompt_tokens, reply.usage.completion_tokens),
        getattr(message, "reasoning_content", ""),
        [(c.function.name, _parsed(c.function.arguments)) for c in message.tool_calls or []],
        message.refusal,
    )


def responses(url, is_streamed, schema=None, system="Be brief."):
    request = {"model": "any", "input": PROMPT, "instructions": system}
    if schema:
        request["text"] = {"format": {"type": "json_schema", "name": "reply", "schema": schema}}
    with openai_client(url) as client:
        if is_streamed:
            with client.responses.stream(**request) as stream:
                events = list(stream)
            reply = events[-1].response
            deltas = [one.delta for one in events if one.type == "response.output_text.delta"]
            assert "".join(deltas) == reply.output_text
            assert [one.sequence_number for one in events] == list(range(len(events)))
        else:
            reply = client.responses.create(**request)
    parts = [part for item in reply.output if item.type == "message" for part in item.content]
    return Heard(
        reply.model,
        reply.output_text,
        reply.incomplete_details.reason if reply.incomplete_details else reply.status,
        (reply.usage.input_tokens, reply.usage.output_tokens),
        "".join(item.summary[0].text for item in reply.output if item.type == "reasoning"),
        [(i.name, _parsed(i.arguments)) for i in reply.output if i.type == "function_call"],
        next((part.refusal for part in parts if part.type == "refusal"), None),
    )


def messages(url, is_streamed, schema=None, system="Be brief."):
    turn = {"role": "user", "content": PROMPT}
    request = {"model": "any", "max_tokens": 99, "system": system, "messages": [turn]}
    if schema:
        request["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    with anthropic_client(url) as client:
        if is_streamed:
            with client.messages.stream(**request) as stream:
                reply = stream.get_final_message()
        else:
            reply = client.messages.create(**request)
    return Heard(
        reply.model,
        "".join(block.text for block in reply.content if block.type == "text"),
        reply.stop_reason,
        (reply.usage.input_tokens, reply.usage.output_tokens),
        "".join(block.thinking for block in reply.content if block.type == "thinking"),
        [(block.name, block.input) for block in reply.content if block.type == "tool_use"],
        reply.stop_details and reply.stop_details.explanation,
    )


def gemini(url, is_streamed, schema=None, system="Be brief."):
    config = {"system_instruction": system, "automatic_function_calling": {"disable": True}}
    if schema:
        config |= {"response_mime_type": "application/json", "response_json_schema": schema}
    with google_client(url) as client:
        # A chat is this SDK's way to gather a stream, and it keeps only what it finds valid.
        talk = client.chats.create(model="any", config=config)
        chunks = (
            list(talk.send_message_stream(PROMPT)) if is_streamed else [talk.send_message(PROMPT)]
        )
        turns = [turn for turn in talk.get_history() if turn.role == "model"]
    parts = [part for turn in turns for part in turn.parts or []]
    last, usage = chunks[-1].candidates[0], chunks[-1].usage_metadata
    return Heard(
        chunks[-1].model_version,
        "".join(part.text for part in parts if part.text and not part.thought),
        last.finish_reason.value,
        (usage.prompt_token_count, usage.candidates_token_count + usage.thoughts_token_count),
        "".join(part.text for part in parts if part.thought),
        [(p.function_call.name, p.function_call.args) for p in parts if p.function_call],
        last.finish_message,
    )


def _parsed(arguments):
    try:
        return json.loads(arguments)
    except ValueError:
        return None
