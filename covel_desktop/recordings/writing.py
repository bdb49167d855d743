"""A recording as the lines of a fixture."""

from collections.abc import Iterator

from covel_desktop.contract.jsontext import compact_json
from covel_desktop.recordings.recording import Json, Recording

FORMAT = 1
SUFFIX = ".ndjson"

# JSON allows these as they are, but some editors and readers would end the line at them.
_LINE_BREAKS = {sign: f"\\u{sign:04x}" for sign in (0x85, 0x2028, 0x2029)}


def fixture_text(recording: Recording) -> str:
    text = "".join(compact_json(line) + "\n" for line in _lines(recording))
    return text.translate(_LINE_BREAKS).encode(errors="backslashreplace").decode()


def _lines(recording: Recording) -> Iterator[Json]:
    yield {
        "type": "header",
        "format": FORMAT,
        "provider": recording.provider,
        "protocol": recording.protocol,
        "apiVersion": recording.api_version,
        "model": recording.model,
        "modelVersion": recording.model_version,
        "time": recording.time,
        "simulated": recording.is_simulated,
        "redaction": {"keys": "removed", "maskedWords": recording.masked_words},
        "expected": recording.expected.to_json(),
        "asked": recording.asked,
    }
    yield {"type": "request", **vars(recording.request)}
    if response := recording.response:
        yield {"type": "response", "status": response.status, "headers": response.headers}
        yield from ({"type": "event", **event._asdict()} for event in response.events)
        if response.body:
            yield {"type": "body", "text": response.body}
    yield {"type": "end", "how": recording.ending}
