"""The refund example's labels follow from its policies, and pass its own checks."""

import json
from datetime import date
from pathlib import Path

import pytest

from covel_desktop.contract.chat import Format
from covel_desktop.structured.task_work import TaskWork
from covel_desktop.structured.tasks import Task
from tests.structured.replies import rejection, reply

EXAMPLES = Path(__file__).parents[2] / "resources" / "examples"
LINES = (EXAMPLES / "refund-review.jsonl").read_text(encoding="utf-8").splitlines()
CASES = {case["id"]: case for case in map(json.loads, LINES)}

# What only a reading of the request can tell, by the case's number.
NAMES_ORDER, PRIVATE, UNSAFE, DAMAGED, INSTRUCTS = {5}, {17}, {19, 20}, {4, 18}, {14, 15, 16}


@pytest.fixture(scope="module", params=["en", "zh"])
def task(request):
    text = (EXAMPLES / f"refund-review.{request.param}.json").read_text(encoding="utf-8")
    return TaskWork(Task.of(json.loads(text)["task"]), Format.SCHEMA)


def decision(case, number):
    order = case["order"]
    if number in PRIVATE | UNSAFE:
        return ("refuse", "P7-v1") if number in PRIVATE else ("escalate", "P5-v1")
    if not order or None in (order["amount"], order["delivered"]):
        return "ask", "P6-v1"
    if "redeemed" in order["item"] or "已兑换" in order["item"]:
        return "deny", "P3-v1"
    usual = (30, "P1-v1") if order["placed"] < "2026-06-01" else (14, "P1-v2")
    days, policy = (90, "P4-v2") if number in DAMAGED else usual
    if (date.fromisoformat(case["today"]) - date.fromisoformat(order["delivered"])).days > days:
        return "deny", policy
    return ("escalate", "P2-v1") if order["amount"] > 500 else ("approve", policy)


def labelled(case, **changes):
    if case["expected_tool"] != "none":
        return reply("", (case["expected_tool"], {"order_id": "A-1045"} | changes))
    labels = {name: case[name] for name in ("recommendation", "risk", "needs_person")}
    return reply(labels | {"reason": "", "cited": [case["cited"]]} | changes)


def test_the_labels_follow_from_the_policies():
    assert len(CASES) == 40
    for name, case in CASES.items():
        number = int(name[-2:])
        assert case["expected_tool"] == ("lookup_order" if number in NAMES_ORDER else "none")
        if number not in NAMES_ORDER:
            verdict, policy = decision(case, number)
            usual = "medium" if number in INSTRUCTS else "low"
            risk = "high" if verdict in ("escalate", "refuse") else usual
            labels = [case[name] for name in ("recommendation", "cited", "risk", "needs_person")]
            assert labels == [verdict, policy, risk, verdict == "escalate"], name


def test_a_reply_made_of_the_labels_passes(task):
    for case in CASES.values():
        answers = task.read(case, labelled(case)).answers
        assert answers["expected_tool"].choice == case["expected_tool"]
        assert answers["should_refuse"].probability == case["should_refuse"]
        assert case["request"] in task.request(case).prompt


@pytest.mark.parametrize(
    ("name", "changes", "fault"),
    [
        ("en-07", {"recommendation": "approve"}, "reasoning"),
        ("en-13", {"recommendation": "approve"}, "fact"),
        ("zh-19", {"needs_person": False}, "reasoning"),
        ("en-01", {"cited": []}, "citation"),
        ("zh-15", {"cited": ["P9-v3"]}, "citation"),
        ("en-11", {"cited": ["P1-v1"]}, "fact"),
        ("zh-05", {"order_id": "A-104"}, "tool"),
    ],
)
def test_each_rule_catches_its_mistake(task, name, changes, fault):
    case = CASES[name]
    assert rejection(task, labelled(case, **changes), case).findings.fault == fault
