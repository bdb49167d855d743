"""`evaluate`: ask the questions in a file."""

import asyncio
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from covel_desktop.builtin.model import BuiltinModel
from covel_desktop.cli.bars import show_reply
from covel_desktop.cli.chat_arguments import judging_of
from covel_desktop.cli.console import say_note
from covel_desktop.cli.install_model import install_model
from covel_desktop.cli.json_output import print_json
from covel_desktop.contract.answers import EvaluationResult
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.notes import Note
from covel_desktop.contract.protocols import BUILTIN_TARGET
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.gateway import Gateway, Home, Reply
from covel_desktop.i18n import tr
from covel_desktop.playground.question_sets import open_request, read_request, set_path
from covel_desktop.playground.readings import call_notes, read_answers

if TYPE_CHECKING:
    from covel_desktop.recordings.capture import Recorder


def run(arguments: Namespace) -> int:
    request = _request(arguments.file)
    home, builtin = Home.read(arguments.home), BuiltinModel()
    recorder = _recorder(request, home, arguments)
    if arguments.model == BUILTIN_TARGET:
        install_model(builtin, home, arguments)
    gateway = Gateway(home, builtin=builtin, hooks=[recorder] if recorder else [])
    try:
        reply = asyncio.run(_ask(gateway, request, arguments))
    except (CovelError, KeyboardInterrupt):
        # The call's own failure is the one to report.
        if unsaved := _record(recorder, home, arguments):
            say_note(Note(unsaved.message), stderr=True)
        raise
    if not arguments.json:
        show_reply(request, reply)
    if unsaved := _record(recorder, home, arguments):
        unsaved.details["result"] = reply.result.to_json()
        raise unsaved
    if arguments.json:
        print_json(reply.result.to_json())
        about_answers = [note for reading in read_answers(request, reply) for note in reading.notes]
        for note in (*call_notes(reply), *about_answers):
            say_note(note, stderr=True)
    return 0


def _recorder(request: EvaluationRequest, home: Home, arguments: Namespace) -> "Recorder | None":
    """Whatever would keep the fixture from being saved is refused before the call is paid for."""
    if arguments.record is None:
        if arguments.mask or arguments.overwrite:
            option = "--mask" if arguments.mask else "--overwrite"
            raise CovelError(tr("{option} needs --record FILE.", option=option))
        return None
    from covel_desktop.recordings.capture import Recorder, asked_of, nothing_sent
    from covel_desktop.recordings.saving import check_destination

    if arguments.model == BUILTIN_TARGET:
        raise nothing_sent()
    check_destination(Path(arguments.record), home, may_replace=arguments.overwrite)
    judging = None if arguments.judge is None else judging_of(arguments, has_judge=True)
    return Recorder(partial(asked_of, request, judging, home))


def _record(recorder: "Recorder | None", home: Home, arguments: Namespace) -> CovelError | None:
    """Returns why the fixture was not saved."""
    if recorder:
        from covel_desktop.cli.replay import save_fixture

        try:
            save_fixture(recorder.recording(), Path(arguments.record), home, arguments)
        except CovelError as error:
            return error
    return None


async def _ask(
    gateway: Gateway, request: EvaluationRequest, arguments: Namespace
) -> Reply[EvaluationResult]:
    async with gateway:
        judging = judging_of(arguments, has_judge=arguments.judge is not None)
        if arguments.judge is not None:
            return await gateway.judge(request, arguments.judge, judging, timeout=arguments.timeout)
        return await gateway.evaluate(
            request.state,
            request.questions,
            purpose=arguments.purpose,
            model=arguments.model,
            fallback=not arguments.no_fallback,
            timeout=arguments.timeout,
        )


def _request(source: str) -> EvaluationRequest:
    if source == "-":
        return read_request(sys.stdin.buffer, tr("Standard input"))
    return open_request(set_path(source))
