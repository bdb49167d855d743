"""Covel homes on disk, and questions to ask of them."""

import json
from pathlib import Path

import tomlkit

FIXTURES = Path(__file__).parents[2] / "fixtures"
SAMPLE_HOME = FIXTURES / "covel-home"

TYPESAFE = "typesafe-systemone-v1"
OPENROUTER = "openrouter-decisions-v1"
VERCEL = "vercel-evaluation-v4"
OPENAI = "openai-decisions-v1"
EVALUATION_PROTOCOLS = [TYPESAFE, OPENROUTER, VERCEL, OPENAI]
CHAT = "openai-chat-v1"

LOCAL_JEV = "custom_5b1f0c1e-7a42-4d0b-9c55-0a6e1d2f3a03"
"""The sample's local evaluation model, which `risk-check` is bound to."""

KEY = "sk-planted-0123456789abcdefXYZ"
ONE_QUESTION = {"shut": {"type": "boolean", "instructions": "Is the gate shut?"}}
THREE_QUESTIONS = {
    "intent": {
        "type": "choice",
        "instructions": "Aim?",
        "criteria": {"talk": "交谈", "fight": None},
    },
    "heat": {"type": "score", "instructions": "Tension?", "criteria": ["calm", "uneasy", "hot"]},
    **ONE_QUESTION,
}


def table(url, protocol=TYPESAFE, provider="relay", model="jev", **fields):
    return {"provider": provider, "model": model, "baseUrl": url, "protocol": protocol, **fields}


def connection(provider, url, *models, protocol=TYPESAFE):
    """Each model's ref is `ref-<modelId>`."""
    entries = [{"ref": f"ref-{model}", "modelId": model} for model in models]
    return {
        "id": provider,
        "name": provider,
        "baseUrl": url,
        "protocol": protocol,
        "models": entries,
    }


def write_home(folder, purposes=None, *, keys=None, connections=None, bindings=None, entries=None):
    folder.mkdir(parents=True, exist_ok=True)
    if purposes:
        (folder / "llm.toml").write_text(tomlkit.dumps({"covel": purposes}), encoding="utf-8")
    if keys:
        lines = "".join(f"{name}={key}\n" for name, key in keys.items())
        (folder / "keys.env").write_text(lines, encoding="utf-8")
    given = {"llm.providers": connections, "llm.slotConfig": bindings, **(entries or {})}
    if kept := {name: value for name, value in given.items() if value is not None}:
        envelope = {"schemaVersion": 2, "revision": 1, "savedAt": "", "entries": kept}
        (folder / "settings.json").write_text(json.dumps(envelope), encoding="utf-8")
    return folder


def saved_entries(folder):
    return json.loads((folder / "settings.json").read_bytes())["entries"]


def saved_toml(folder):
    return tomlkit.loads((folder / "llm.toml").read_text(encoding="utf-8-sig")).unwrap()["covel"]


def replace_in(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode()))


def edit_outside(folder, entries, **envelope):
    """As the game would."""
    document = json.loads((folder / "settings.json").read_bytes())
    document["revision"] += 1
    document["entries"] |= entries
    (folder / "settings.json").write_text(json.dumps(document | envelope), encoding="utf-8")


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*") if path.is_file()}
