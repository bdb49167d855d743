"""The reference job: its files, and a timed process that does it."""

import csv
import json
import os
import random
import subprocess
import sys
import time
from dataclasses import dataclass

from tests.support.homes import THREE_QUESTIONS, table, write_home

CASES, AT_ONCE = 10_000, 32
OPTIONS = {"talk": "交谈", "fight": "动武", "other": "以上都不是"}
QUESTIONS = THREE_QUESTIONS | {"intent": THREE_QUESTIONS["intent"] | {"criteria": OPTIONS}}

# It reads the same file and checks each reply, as the SDK does, but stores and measures nothing.
SDK_SCRIPT = """
import asyncio, csv, json, sys
from typesafe_sdk import AsyncTypeSafeClient
url, cases, questions, at_once = sys.argv[1:]
questions = json.loads(questions.replace('"boolean"', '"noul"'))
async def main():
    rows = csv.DictReader(open(cases, encoding="utf-8", newline=""))
    async with AsyncTypeSafeClient(api_key="k", base_url=url, compression=False) as client:
        async def worker():
            for row in rows:
                await client.system_one(row["state"], questions, model="jev")
        await asyncio.gather(*(worker() for _ in range(int(at_once))))
asyncio.run(main())
"""


def write_job(home, url, count):
    """Returns the path of its question set."""
    keys = {"RELAY_API_KEY": "sk-simulated-0123456789abcdef"}
    write_home(home, {"evaluation": table(url, pricing={"inputPerMToken": 0.042})}, keys=keys)
    chance, path = random.Random(count), home.parent / f"cases-{count}.json"
    with path.with_suffix(".csv").open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["state", "intent", "heat", "shut", "chapter", "kind"])
        for number in range(count):
            state = f"第 {number} 位旅人" + "向守卫问路，他指了指码头。" * chance.randint(1, 4)
            labels = chance.choice([*OPTIONS]), chance.randrange(3), chance.random() < 0.4
            rows.writerow([state, *labels, number % 12, "high-risk" * (number % 50 == 0)])
    cases = {"file": path.with_suffix(".csv").name, "slices": ["chapter"]}
    path.write_text(json.dumps({"state": "", "questions": QUESTIONS, "cases": cases}))
    return path


@dataclass
class Timed:
    seconds: float
    megabytes: float
    output: bytes


def timed_process(*arguments):
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.PIPE
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, output
    return Timed(time.perf_counter() - started, usage.ru_maxrss / 1024, output)


def by_sdk(url, path):
    return timed_process(
        "-c", SDK_SCRIPT, url, path.with_suffix(".csv"), json.dumps(QUESTIONS), AT_ONCE
    )


def by_command(home, path, at_once=AT_ONCE):
    options = "--concurrency", at_once, "--yes", "--json"
    return timed_process("-m", "covel_desktop", "--home", home, "run", path, *options)
