import csv
import json
from functools import partial

import pytest
from PySide6.QtWidgets import QTableView

from covel_desktop.playground.desk import Desk
from covel_desktop.playground.question_sets import open_draft
from covel_desktop.ui.charts.clickable import Clickable
from tests.support.homes import table, write_home
from tests.support.person import LEFT
from tests.support.servers import Response

QUESTIONS = {
    "shut": {"type": "boolean", "instructions": "Is the gate shut?"},
    "intent": {
        "type": "choice",
        "instructions": "Aim?",
        "criteria": {"talk": "交谈", "fight": "动武"},
    },
}


def as_the_state_says(request):
    """A state that ends in 0.8 gets that probability of yes, and of `talk`."""
    share = float(request.body["state"].split()[-1])
    chances = {"talk": share, "fight": round(1 - share, 2)}
    answers = {
        "shut": {"type": "noul", "noul": share},
        "intent": {
            "type": "choice",
            "choice": "talk" if share >= 0.5 else "fight",
            "probabilities": chances,
        },
    }
    return Response(
        200, {"model": "covel-simulated", "answers": answers, "usage": {"input_tokens": 100}}
    )


class Bench:
    """A question set on the desk, its file of cases, and a provider."""

    answer = staticmethod(as_the_state_says)

    def __init__(self, tmp_path, folder, serve):
        self.set, self.cases = tmp_path / "gate.json", tmp_path / "gate.csv"
        self._folder, self._serve = folder, serve

    def prepare(self, rows=None, *script):
        document = {"state": "the gate 0.9", "questions": QUESTIONS}
        if rows is not None:
            with self.cases.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([["state", "shut", "intent", "kind"], *rows])
            document["cases"] = {"file": self.cases.name}
        self.set.write_text(json.dumps(document))
        Desk(*open_draft(self.set)).save()
        self.server = self._serve(*script or [as_the_state_says])
        purposes = {name: table(self.server.url, model=name) for name in ("evaluation", "rival")}
        write_home(self._folder, purposes)

    @staticmethod
    def rows(count):
        """Yes from 0.7 up, so the usual threshold gets a fifth of them wrong."""
        shares = [n % 10 / 10 + 0.05 for n in range(count)]
        return [
            [f"case {n} {p:.2f}", p > 0.7, "talk" if p > 0.5 else "fight", ""]
            for n, p in enumerate(shares)
        ]

    @staticmethod
    async def start(me):
        await me.until(lambda: me.find("New run…").isEnabled())
        await me.click("New run…")
        await me.sees("calls")

    @staticmethod
    async def agree(me):
        await me.until(lambda: me.can_see("Start the run") and me.find("Start the run").isEnabled())
        await me.click("Start the run")

    async def run(self, me):
        await self.start(me)
        await self.agree(me)
        await me.sees("On more cases like these")

    @staticmethod
    def column(me, name, place):
        view = me.find(name, kind=QTableView)
        return [view.cell(row, place).text for row in range(view.rows.count)]

    @staticmethod
    async def click_number(me, words):
        """On the first number of any chart whose tooltip has these words."""
        chart, spot = next(
            (c, s) for c in me.visible(Clickable) for s in c.spots() if s.subset and words in s.text
        )
        me.bot.mouseClick(chart, LEFT, pos=spot.area.center().toPoint())
        await me.until(lambda: me.can_see("Calls", QTableView))


@pytest.fixture
def bench(tmp_path, folder, serve):
    return Bench(tmp_path, folder, serve)


@pytest.fixture
def use_app(use_app):
    async def on_the_bench(scenario, me):
        await me.click("Test bench")
        await me.until(lambda: "Reading the cases" not in me.reads())
        await scenario(me)

    return lambda scenario: use_app(partial(on_the_bench, scenario))
