"""`evaluate`: ask the questions in a file."""

import asyncio
import sys
from argparse import Namespace

from covel_desktop.builtin.model import BuiltinModel
from covel_desktop.cli.bars import show_reply
from covel_desktop.cli.chat_arguments import judging_of
from covel_desktop.cli.console import say_note
from covel_desktop.cli.install_model import install_model
from covel_desktop.cli.json_output import print_json
from covel_desktop.contract.answers import EvaluationResult
from covel_desktop.contract.protocols import BUILTIN_TARGET
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.gateway import Gateway, Home, Reply
from covel_desktop.i18n import tr
from covel_desktop.playground.question_sets import open_request, read_request, set_path
from covel_desktop.playground.readings import call_notes, read_answers


def run(arguments: Namespace) -> int:
    request = _request(arguments.file)
    home, builtin = Home.read(arguments.home), BuiltinModel()
    if arguments.model == BUILTIN_TARGET:
        install_model(builtin, home, arguments)
    reply = asyncio.run(_ask(Gateway(home, builtin=builtin), request, arguments))
    if not arguments.json:
        show_reply(request, reply)
        return 0
    print_json(reply.result.to_json())
    about_answers = [note for reading in read_answers(request, reply) for note in reading.notes]
    for note in (*call_notes(reply), *about_answers):
        say_note(note, stderr=True)
    return 0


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
