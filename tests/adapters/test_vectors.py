"""The conformance cases, each over real loopback HTTP."""

import json

import pytest

from covel_desktop.gateway import CovelError
from tests.support.calls import ask
from tests.support.homes import FIXTURES, table, write_home
from tests.support.servers import Response

CASES = json.loads((FIXTURES / "evaluation-vectors.json").read_bytes())


def is_subset(part, whole):
    if not isinstance(part, dict):
        return part == whole
    return all(name in whole and is_subset(value, whole[name]) for name, value in part.items())


def test_every_case_is_present():
    assert len({case["id"] for case in CASES}) == 81


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
async def test_case(case, serve, folder):
    server = serve(Response(**(case["response"] or {})))
    purpose = table(server.url + case["base_path"], case["protocol"], model=case["model"])
    write_home(folder, {"evaluation": purpose}, keys={"RELAY_API_KEY": "sk-test-key"})
    expected = case["expect"]

    try:
        outcome = (await ask(folder, **case["request"], fallback=False)).result.to_json()
    except CovelError as error:
        outcome = {"error": error.code, "details": error.details}

    if "error" in expected:
        assert is_subset(expected, outcome)
    else:
        for part in ("model", "answers", "usage"):
            assert outcome[part] == expected["result"][part]
        assert is_subset(
            expected["result"].get("providerMetadata", {}), outcome["providerMetadata"]
        )

    wanted = case["expect_http"]
    status = case["response"] and case["response"]["status"]
    assert len(server.requests) == (0 if not wanted else 4 if status == 429 or status >= 500 else 1)
    for request in server.requests:
        assert request.path == wanted["path"]
        assert is_subset(wanted["headers"], request.headers)
        assert request.body == wanted["body"]
