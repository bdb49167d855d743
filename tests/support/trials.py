"""A home with a current model and a candidate, and a game that calls a relay."""

import json
import time

import httpx

from covel_desktop.selection.policy import Policy, Release
from tests.support.homes import KEY, TYPESAFE, connection, saved_entries, table, write_home
from tests.support.servers import Response

CANDIDATE_KEY = "sk-planted-candidate-9876543210"
SHUT = {"shut": {"type": "noul", "instructions": "Is the gate shut?"}}
AIM = {
    "aim": {"type": "choice", "instructions": "Aim?", "criteria": {"talk": "交谈", "fight": None}}
}
HEAT = {"heat": {"type": "score", "instructions": "Tension?", "criteria": ["calm", "hot"]}}


def trial_home(folder, current_url, candidate_url, protocol=TYPESAFE, **fields):
    """`evaluation` has `old:jev`; the candidate is `new:luna`."""
    return write_home(
        folder,
        {
            "story": table(current_url, "openai-chat-v1", "teller"),
            "evaluation": table(current_url, protocol, "old", **fields),
        },
        keys={"OLD_API_KEY": KEY, "NEW_API_KEY": CANDIDATE_KEY},
        connections=[connection("new", candidate_url, "luna")],
    )


def policy_for(thresholds=None, **fields):
    plugin = {"questions": {}, "thresholds": thresholds or {}}
    primary = Release(
        provider="new", model="luna", protocol=TYPESAFE, adapter_version=1, plugin=plugin
    )
    given = {"id": "gate", "purpose": "evaluation", "set": "example:labelled-actions.en"}
    return Policy(**given | {"primary": primary} | fields)


def says(probability, model="luna", **usage):
    answers = {"shut": {"type": "noul", "noul": probability}}
    return Response(200, {"model": model, "answers": answers, "usage": usage})


def post(url, token, state="The gate.", questions=SHUT, **headers):
    return httpx.post(
        f"{url.removesuffix('/v1')}/v1/systemone",
        content=json.dumps({"model": "any", "state": state, "questions": questions}),
        headers={"authorization": f"Bearer {token}", **headers},
        verify=False,
        timeout=20,
    )


def route_in(folder):
    """The address and key that the game would find for `evaluation`."""
    entries = saved_entries(folder)
    ref = entries["llm.slotConfig"]["evaluation"]["modelRef"]
    (found,) = (one for one in entries["llm.providers"] if one["models"][0]["ref"] == ref)
    keys = dict(line.split("=") for line in (folder / "keys.env").read_text().splitlines())
    return found["baseUrl"], keys[found["id"].upper().replace("-", "_") + "_API_KEY"]


def content_of(folder):
    """Everything but the revision and date of settings.json."""
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    return files | (
        {"settings.json": json.dumps(saved_entries(folder))} if "settings.json" in files else {}
    )


def wait_for(holds):
    deadline = time.monotonic() + 20
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.002)
