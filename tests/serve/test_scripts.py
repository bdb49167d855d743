import json
import re
from pathlib import Path

import pytest

from covel_desktop.contract.errors import CovelError
from covel_desktop.serve.simulator.script import FaultType, Progress
from covel_desktop.serve.simulator.script_files import open_script
from covel_desktop.serve.simulator.script_format import parse_script
from tests.support.simulated import script

MANUAL = Path(__file__).parents[2] / "docs" / "simulator.md"


@pytest.mark.parametrize(
    ("steps", "requests", "chosen"),
    [
        ([], "aa", [None, None]),
        ([{}, {}, {}], "aaaa", [1, 2, 3, 3]),
        ([{"times": 2}, {"times": 1}], "aaaa", [1, 1, 2, None]),
        ([{"every": 3}, {"every": 2}], "aaaaaa", [None, 2, 1, 2, None, 1]),
        ([{"match": "b"}, {}], "abab", [2, 1, 2, 1]),
        ([{"match": "b", "every": 2, "times": 1}, {}], "babbb", [2, 2, 1, 2, 2]),
    ],
)
def test_which_step_a_request_gets(steps, requests, chosen):
    progress = Progress(parse_script(script(*steps)))
    assert [progress.take(request)[0] for request in requests] == chosen


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_encodings(tmp_path, encoding):
    document = script({"match": "城门", "reply": {"text": "守卫摇了摇头，城门已经关了。"}})
    (tmp_path / "s.json").write_bytes(json.dumps(document, ensure_ascii=False).encode(encoding))
    assert open_script(str(tmp_path / "s.json")) == parse_script(document)


def one_fault(fault):
    return script({"faults": [fault]})


@pytest.mark.parametrize(
    ("document", "explanation"),
    [
        ([], "A script is a JSON object"),
        ({"format": 2, "novel": 1}, "A newer Covel Desktop"),
        ({"format": 1}, "steps: This is required"),
        (script({"fault": []}), "Line 5: steps[0].fault: This field is not allowed here. Name one"),
        (script({"times": 0}), "steps[0].times: This must be at least 1."),
        (script({"faults": "drop"}), "steps[0].faults: This must be a list."),
        (script(*[{}] * 1001), "at most 1000 entries"),
        (script({"reply": {"text": "", "json": None}}), "not both"),
        (script({"reply": {"tool_calls": [{}]}}), "steps[0].reply.tool_calls[0].name: This is req"),
        (script({"reply": {"answers": {"shut": 1.5}}}), "answers.shut: Give a probability"),
        (one_fault("explode"), "Line 6: steps[0].faults[0]: This must be one of: delay, repeat"),
        (one_fault({"type": ["drop"]}), "faults[0].type: This must be one of"),
        (one_fault("delay"), "Line 6: steps[0].faults[0].seconds: This is required"),
        (one_fault({"type": "delay", "seconds": "2"}), "This must be a number."),
        (one_fault({"type": "delay", "seconds": 5000}), "This must be at most 3600."),
        (one_fault({"type": "refuse", "event": 1}), "event: This field is not allowed here."),
        (one_fault({"type": "repeat", "event": 0}), "Events count from 1"),
        (one_fault({"type": "status", "status": 99}), "This must be at least 200."),
        ('{"steps": [],}', "Not valid JSON at line 1, column 14."),
        ('{"steps": [{"reply": {"json": 1e999}}]}', "too many digits"),
    ],
)
def test_mistakes_are_placed_and_explained(tmp_path, document, explanation):
    path = tmp_path / "s.json"
    path.write_text(document if isinstance(document, str) else json.dumps(document, indent=1))
    with pytest.raises(CovelError, match=f"^{re.escape(str(path))}: .*{re.escape(explanation)}"):
        open_script(str(path))


def test_the_example_and_the_manual_show_every_fault():
    steps, manual = open_script("example:faults"), MANUAL.read_text("utf-8")
    assert {fault.type for step in steps for fault in step.faults} == set(FaultType)
    assert [fault for fault in FaultType if f"| `{fault}` |" not in manual] == []


def test_the_manuals_script_is_valid():
    (block,) = re.findall("```json\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    assert len(parse_script(json.loads(block))) == 5
