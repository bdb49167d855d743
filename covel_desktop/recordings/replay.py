"""Replaying a recording through the gateway, with no network, home, keyring, wait or retry."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from covel_desktop.contract.answers import EvaluationResult
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import compact_json
from covel_desktop.contract.protocols import describe_protocol
from covel_desktop.contract.streams import Close
from covel_desktop.gateway import Attempt, AttemptEnd, Gateway, Hooks, ReceivedResponse, SentRequest
from covel_desktop.gateway.failures import layer_of
from covel_desktop.home.files import FILE_NAMES, HomeFile
from covel_desktop.home.key_records import KeyRecords
from covel_desktop.home.models import Model, Source
from covel_desktop.home.snapshot import Home
from covel_desktop.home.vault import Vault
from covel_desktop.i18n import sentences, shorten, tr
from covel_desktop.recordings.asked import preparing
from covel_desktop.recordings.recording import Recording, Result
from covel_desktop.recordings.requests import describe_change, request_of

_NOWHERE = "http://localhost"
_AMPLE_SECONDS = 3600
_QUOTED_BEFORE, _QUOTED = 20, 60


@dataclass(frozen=True)
class Replayed:
    recording: Recording
    actual: Result
    model_version: str
    error: str
    """What the user would have been told."""
    request_change: str
    """How today's request differs from the recorded one. That is no failure."""

    @property
    def mismatch(self) -> str:
        """Empty if it came out as expected."""
        expected, actual = self.recording.expected, self.actual
        if not actual.ends_like(expected):
            told = tr(
                "Expected {expected}, but got {actual}.",
                expected=expected.label,
                actual=actual.label,
            )
            return sentences(told, self.error)
        if actual.output == expected.output:
            return ""
        pairs = enumerate(zip_longest(expected.output, actual.output))
        start = max(0, next(n for n, (was, now) in pairs if was != now) - _QUOTED_BEFORE)
        wanted, got = ("…" * bool(start) + one.output[start:] for one in (expected, actual))
        return tr(
            "Expected the output “{expected}”, but got “{actual}”.",
            expected=shorten(wanted, _QUOTED),
            actual=shorten(got, _QUOTED),
        )


class _Witness(Hooks):
    request: SentRequest | None = None
    response: ReceivedResponse | None = None
    end: AttemptEnd

    def request_sent(self, attempt: Attempt, request: SentRequest) -> None:
        self.request = request

    def response_received(self, attempt: Attempt, response: ReceivedResponse) -> None:
        self.response = response

    def attempt_ended(self, attempt: Attempt, end: AttemptEnd) -> None:
        self.end = end


def replay(recording: Recording) -> Replayed:
    """It runs an event loop of its own, so from inside one call it on a thread."""
    witness = _Witness()
    answered = asyncio.run(_call(recording, witness))
    output, version, steps = "", "", []
    if transcript := witness.response and witness.response.transcript:
        output, steps = transcript.output, transcript.steps
        version = transcript.reply.model if steps[:-1] else ""
    elif isinstance(answered, EvaluationResult):
        output, version = compact_json(answered.to_json()["answers"]), answered.model
    error, change = witness.end.error, ""
    if sent := witness.request:
        today = request_of(sent.method, sent.url, sent.headers, sent.body.decode())
        change = describe_change(recording, today)
    actual = Result.of(witness.end.outcome, layer_of(error) if error else None, output, steps)
    # A timeout would quote the replay's own limit, which means nothing to the reader.
    told = error.cause if error and recording.ending is not Close.TIMEOUT else ""
    return Replayed(recording, actual, version, told, change)


async def _call(recording: Recording, witness: _Witness) -> Any:
    # It loads httpx, which the screens that offer a recording should not wait for.
    from covel_desktop.recordings.playback import Playback

    playback, prepare = Playback(recording), preparing(recording.asked)
    async with Gateway(_empty_home(), hooks=[witness], transport=playback) as gateway:
        # A task of its own, since a recording may end by cancelling it.
        call = asyncio.ensure_future(
            gateway.call_once(
                _model(recording),
                lambda *given: playback.with_clock(prepare(*given)),
                _AMPLE_SECONDS,
            )
        )
        await asyncio.wait([call])
    with suppress(CovelError, asyncio.CancelledError):
        return call.result().result
    return None


def _empty_home() -> Home:
    files = {name: HomeFile(name) for name in FILE_NAMES}
    return Home(Path(), files, {}, KeyRecords({}, {}), Vault(Path()))


def _model(recording: Recording) -> Model:
    return Model(
        ref="",
        source=Source.TOML,
        provider=recording.provider,
        model_id=recording.model,
        base_url=_NOWHERE,
        shown_url=_NOWHERE,
        protocol=recording.protocol,
        output=(describe_protocol(recording.protocol).output,),
    )
