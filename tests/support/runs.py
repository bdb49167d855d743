"""Playground runs made without the window."""

from covel_desktop.gateway import Gateway, Home
from covel_desktop.playground.asking import ask
from covel_desktop.playground.runs import Asking, Run
from covel_desktop.playground.targets import evaluation_targets
from tests.support.calls import QUICK
from tests.support.homes import THREE_QUESTIONS


async def run_once(folder, state="The gate.", questions=THREE_QUESTIONS):
    """Asks the home's first target."""
    home = Home.read(folder)
    target = evaluation_targets(home)[0]
    run = Run({"state": state, "questions": questions}, [Asking(target.key, target.label)])
    async with Gateway(home, limits=QUICK) as gateway:
        await ask(gateway, run.request, target, run.askings[0], fallback=True)
    return run
