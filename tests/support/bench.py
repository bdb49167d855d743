"""Question sets on disk, models that answer by the state, and answers made without a run."""

import csv
import json
import zlib

import numpy as np

from covel_desktop.bench.cases.facts import Facts
from covel_desktop.bench.metrics.answers import Answers
from covel_desktop.bench.runs.candidates import Candidate
from covel_desktop.bench.runs.records import COMPLETED, Packing, Record, Records
from covel_desktop.bench.runs.snapshot import Pace, Snapshot
from covel_desktop.bench.runs.store import Entry, Run, Status
from tests.support.homes import KEY, ONE_QUESTION, TYPESAFE, table, write_home
from tests.support.servers import Response, simulated

PRICED = {"pricing": {"inputPerMToken": 10}}
PRICE_OF_A_CALL = 290 * 10 / 1e6


def numbered(count):
    """Every fourth gate is open."""
    return [["state", "shut"], *([f"gate {n}", str(n % 4 != 0)] for n in range(count))]


def number_of(request):
    return int(request.body["state"].split()[-1])


def changed(request, **members):
    return Response(200, simulated(request).body | members)


def saying(probability, request, **members):
    return changed(request, answers={"shut": {"type": "noul", "noul": probability}}, **members)


def by_state(request):
    """Arbitrary, but the same each time."""
    return saying(zlib.crc32(request.body["state"].encode()) % 101 / 100, request)


def error(status, message="No.", code=None, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Response(status, {"error": {"message": message, "code": code}}, named)


class Bench:
    """One set, one home and one server, used through the command."""

    def __init__(self, folder, serve, command=None):
        self.folder = folder
        self.set = folder / "gates.json"
        self.cases = folder / "gates.csv"
        self.server = serve()
        self.command = command
        self.write_set()
        self.write_cases(numbered(8))
        self.write_home()

    def write_set(self, questions=ONE_QUESTION, name="Gates", **mapping):
        cases = {"file": self.cases.name, **mapping}
        document = {"name": name, "state": "", "questions": questions, "cases": cases}
        self.set.write_text(json.dumps(document), "utf-8")

    def write_cases(self, rows):
        with self.cases.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)

    def write_home(self, protocol=TYPESAFE, **fields):
        """`evaluation` has the model jev, and `other` has rival."""
        url = f"{self.server.url}/v1"
        purposes = {
            "evaluation": table(url, protocol, **fields),
            "other": table(url, protocol, model="rival"),
        }
        write_home(self.folder / "home", purposes, keys={"RELAY_API_KEY": KEY})

    def answer_with(self, *script):
        self.server.script = list(script)
        self.server.requests.clear()

    @property
    def sent(self):
        return [request.body["state"] for request in self.server.requests]

    def run(self, *options, status=0):
        ended, document, errors = self.command("run", self.set, "--yes", "--json", *options)
        assert ended == status, (document, errors)
        return document

    def runs(self, *arguments, status=0):
        ended, document, errors = self.command("runs", *arguments, "--json")
        assert ended == status, (document, errors)
        return document

    def export(self, suffix, run=1):
        path = self.folder / f"export.{suffix}"
        self.runs("export", run, path)
        return path

    def attempts(self, run=1):
        return [*map(json.loads, self.export("jsonl", run).read_bytes().splitlines())]


def only(document):
    (candidate,) = document["candidates"]
    return candidate


def outcomes(document):
    return {name: count for name, count in only(document)["outcomes"].items() if count}


def answers_of(question, labels, numbers, repeats=1):
    """`numbers` has a row for each case, as `Packing` lays it out. Each repeat says the same."""
    count, questions = len(labels), {"q": question}
    snapshot = Snapshot(
        "", "", "", questions, [], False, {}, {}, count, "", [Candidate("a")], repeats, Pace(), ""
    )
    rows = [
        Record(slot, slot, "completed", False, answers=np.array(row, "<f8").tobytes())[:12]
        for slot, row in enumerate(list(numbers) * repeats)
    ]
    records = Records.of([rows], len(rows), Packing(snapshot.request.questions).width)
    zeros = np.zeros(count, np.int64)
    facts = Facts(zeros, {"q": np.array(labels, np.int64)}, zeros, zeros, zeros, {}, [])
    run = Run(Entry(1, "", 0, Status.FINISHED, "", snapshot), np.arange(count), facts, 0, records)
    return Answers.of(run, "q", np.flatnonzero(records.outcomes == COMPLETED))


def booleans(pairs, repeats=1):
    """From each case's label and P(true)."""
    labels, numbers = [label for label, _ in pairs], [[p] for _, p in pairs]
    return answers_of(ONE_QUESTION["shut"], labels, numbers, repeats)
