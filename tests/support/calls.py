"""Short ways to make one call through the gateway."""

import pytest

from covel_desktop.gateway import CovelError, Gateway, Home, Hooks, Limits
from tests.support.homes import ONE_QUESTION

QUICK = Limits(backoff_seconds=0.001)


class Recorder(Hooks):
    def __init__(self):
        self.events = []
        self.sent = []
        self.ends = []

    def attempt_started(self, attempt):
        self.events.append(("start", attempt.number, attempt.model))

    def request_sent(self, attempt, request):
        self.events.append(("request", attempt.number, attempt.model))
        self.sent.append(request)

    def attempt_ended(self, attempt, end):
        self.events.append((end.outcome, attempt.number, attempt.model))
        self.ends.append(end)


async def ask(folder, questions=ONE_QUESTION, state="The gate.", limits=QUICK, hooks=(), **options):
    async with Gateway(Home.read(folder), limits=limits, hooks=hooks) as gateway:
        return await gateway.evaluate(state, questions, **options)


async def failure(folder, *arguments, **options):
    with pytest.raises(CovelError) as caught:
        await ask(folder, *arguments, **options)
    return caught.value
