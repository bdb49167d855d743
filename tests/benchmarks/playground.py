"""The longest that the window stops responding in the playground, on small and large drafts.

python -m tests.benchmarks.playground      (needs a display)

The built-in model is included if it has been downloaded.
"""

import asyncio
import json

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from covel_desktop.builtin.model import BuiltinModel
from tests.benchmarks.instant_provider import instant_provider
from tests.benchmarks.stalls import (
    act,
    application_loop,
    click,
    opened,
    scratch_home,
    timed,
    visible,
)
from tests.support.drafts import leave_on_desk, numbered_options
from tests.support.homes import table, write_home
from tests.support.servers import HANG, Server

LINE = "我向守卫问路，他指了指码头。"
DRAFTS = {
    "3 questions": (3, 4, LINE),
    "100 questions": (100, 8, LINE),
    "255 options, a 1 MB line": (1, 255, LINE * 25_000),
    "255 options, 1 MB of JSON": (1, 255, [{"n": n, "line": LINE} for n in range(16_000)]),
    "the longest line that is editable": (3, 4, (LINE * 2000)[:19_000]),
    "the longest text that is editable": (3, 4, (LINE * 20 + "\n") * 340),
}


async def type_in(label, name):
    field = visible(name)
    field.setFocus()
    async with timed(label):
        for letter in "five more words":
            QTest.keyClick(field, letter)
            # Some pauses are long enough for the checks and the saving to start.
            await asyncio.sleep(0.3 if letter == " " else 0.05)


async def run(label, *, cancel=False):
    button = visible("Run")
    if cancel:
        click(button)
        await asyncio.sleep(0.1)
    async with timed(label):
        click(button)
        while button.accessibleName() != "Run":
            await asyncio.sleep(0.001)


async def look_into(name, then=None):
    await act(f"open {name}", name)
    if then:
        await act(f"  {then}", then)
    QApplication.activeModalWidget().reject()
    await asyncio.sleep(0.1)


async def exercise(home, builtin, state):
    def press(key, modifier):
        return lambda field: QTest.keyClick(field, key, modifier)

    async with opened(home, builtin) as workspace:
        await act("open the playground", "Playground")
        visible("State").selectAll()
        QApplication.clipboard().setText(f"{state} ")
        await act("paste the state", "State", press("v", Qt.KeyboardModifier.ControlModifier))
        await type_in("type in the state", "State")
        await type_in("type in an option", "Option description")
        await act(
            "move it", "Option description", press(Qt.Key.Key_Down, Qt.KeyboardModifier.AltModifier)
        )
        await act("undo", "Undo")
        await act("open the JSON view", "JSON view")
        visible("Question set as JSON").select_line(1)
        visible("Question set as JSON").find("Which?")
        await type_in("type in the JSON", "Question set as JSON")
        await act("back to the forms", "Forms")
        await run("first run")
        await run("second run")
        await look_into("Inspect", "Request")
        await look_into("Get the code", "Python")
        await look_into("Earlier runs")
        await look_into("Stability…", "Make 10 calls")
        await act("add a model", "Compare")
        await run("run both")
        workspace.playground_requested.emit("purpose:silent")
        await run("cancel", cancel=True)
        if builtin:
            workspace.playground_requested.emit("model:builtin")
            await run("built-in model, first run")
            await run("built-in model, second run")
            await run("built-in model, cancel", cancel=True)


def main():
    builtin, silent = BuiltinModel(), Server(HANG)
    with instant_provider() as url, application_loop() as loop:
        for label, (questions, options, state) in DRAFTS.items():
            print(label)
            with scratch_home() as home:
                purposes = {name: table(url, model=name) for name in ("evaluation", "second")}
                write_home(home, purposes | {"silent": table(silent.url, provider="silent")})
                leave_on_desk({f"q{n}": numbered_options(options) for n in range(questions)}, state)
                model = builtin if label == "3 questions" and builtin.is_ready() else None
                text = state if isinstance(state, str) else json.dumps(state, ensure_ascii=False)
                loop.run_until_complete(exercise(home, model, text))
    silent.close()


if __name__ == "__main__":
    main()
