"""Accuracy and speed of the built-in model on a labelled CSV file.

python -m tests.benchmarks.builtin_accuracy CASES.csv QUESTION.json [--rows 300]

QUESTION.json holds one choice question. The model must already be downloaded.
"""

import argparse
import asyncio
import csv
import json
import statistics
from collections import Counter
from pathlib import Path

from covel_desktop.gateway import Gateway, Home


async def measure(rows, question, text_column, label_column):
    right, seconds = 0, []
    async with Gateway(Home.read()) as gateway:
        for row in rows:
            reply = await gateway.evaluate(row[text_column], {"q": question}, model="builtin")
            right += reply.result.answers["q"].choice == row[label_column]
            seconds.append(reply.latency)
    commonest = Counter(row[label_column] for row in rows).most_common(1)[0][1]
    print(f"accuracy {right / len(rows):.3f} ({right} of {len(rows)})")
    print(f"always the commonest label {commonest / len(rows):.3f}")
    print(f"first call {seconds[0]:.2f} s, then median {statistics.median(seconds[1:]):.3f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("cases", type=Path)
    parser.add_argument("question", type=Path)
    parser.add_argument("--rows", type=int, default=300)
    parser.add_argument("--text", default="text")
    parser.add_argument("--label", default="intent")
    options = parser.parse_args()
    with options.cases.open(encoding="utf-8-sig", newline="") as file:
        cases = list(csv.DictReader(file))[: options.rows]
    asked = json.loads(options.question.read_bytes())
    asyncio.run(measure(cases, asked, options.text, options.label))
