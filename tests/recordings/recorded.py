"""Recording one call, as the tests and the generator of fixtures do."""

import asyncio
from contextlib import suppress

from covel_desktop.contract.chat import Format, Judging
from covel_desktop.contract.protocols import PROTOCOLS, TEXT
from covel_desktop.contract.questions import parse_request
from covel_desktop.gateway import CovelError, Gateway, Home
from covel_desktop.recordings.asked import asked_questions, asked_task, preparing
from covel_desktop.recordings.capture import Recorder
from covel_desktop.structured.tasks import Task
from tests.support.homes import KEY, THREE_QUESTIONS, table, write_home
from tests.support.simulated import PATIENCE, RunningSimulator, script

TEXT_PROTOCOLS = CHAT, RESPONSES, ANTHROPIC, GEMINI = [
    name for name, protocol in PROTOCOLS.items() if protocol.output == TEXT
]


def asked_prompt(prompt, max_tokens):
    return {"prompt": prompt, "maxOutputTokens": max_tokens}


def closed(**properties):
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


LOOKUP = {
    "name": "lookup_order",
    "description": "Read the summary of one order.",
    "parameters": closed(order_id={"type": "string"}),
}
REFUND = {
    "system": "Decide on the refund. Look the order up if the request names one.",
    "schema": closed(text={"type": "string"}, approve={"type": "boolean"}),
    "tools": [LOOKUP],
}


def questions(state="我向守卫打听码头怎么走。", asked=THREE_QUESTIONS, judging=None):
    return asked_questions(parse_request({"state": state, "questions": asked}), judging)


def judged(state="我向守卫打听码头怎么走。", asked=THREE_QUESTIONS):
    return questions(state, asked, Judging())


def task(state="The dice from order A-1041 are too small.", written=REFUND):
    return asked_task(Task.of(written), Format.SCHEMA, state)


def record(home, model, asked, seconds=PATIENCE, watch=None):
    """`watch` is given the gateway and the call's task, and runs beside the call."""
    recorder = Recorder(lambda _: asked)

    async def call():
        async with Gateway(home, hooks=[recorder]) as gateway:
            await gateway.warm_up()
            running = asyncio.ensure_future(gateway.call_once(model, preparing(asked), seconds))
            if watch:
                await watch(gateway, running)
            with suppress(CovelError, asyncio.CancelledError):
                await running

    asyncio.run(call())
    return recorder.recording()


def home_at(folder, url, protocol):
    purposes = {"story": table(url, protocol, "simulator", "any-model")}
    home = Home.read(write_home(folder, purposes, keys={"SIMULATOR_API_KEY": KEY}))
    return home, home.purposes["story"].model


def simulate(folder, protocol, asked, step=None, **options):
    """A recording of the simulator playing one step."""
    with RunningSimulator(script(step or {})) as simulator:
        return record(*home_at(folder, simulator.url, protocol), asked, **options)
