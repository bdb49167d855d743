"""The list of models, which holds the simulator alone."""

import re
from collections.abc import Container
from typing import Any

from covel_desktop.contract.protocols import SIMULATED_MODEL

_NAME = "Covel Desktop simulator"
_DATE = "2026-01-01"


def is_model_list(path: str) -> bool:
    return re.search("(/models|/v4/ai/config)/?$", path) is not None


def model_list(path: str, headers: Container[str], query: Container[str]) -> dict[str, Any]:
    """Most services share one path, so the rest of the request tells which is meant."""
    if "anthropic-version" in headers:
        return _anthropic()
    if "x-goog-api-key" in headers or "key" in query or "pageSize" in query:
        return _google()
    if "/v4/ai/config" in path:
        return {"models": [{"id": SIMULATED_MODEL, "name": _NAME, "modelType": "evaluation"}]}
    return _shared()


def _anthropic() -> dict[str, Any]:
    model = {
        "type": "model",
        "id": SIMULATED_MODEL,
        "display_name": _NAME,
        "created_at": f"{_DATE}T00:00:00Z",
        "lifecycle": "active",
    }
    ends = {"first_id": SIMULATED_MODEL, "last_id": SIMULATED_MODEL}
    return {"data": [model], "has_more": False, **ends}


def _google() -> dict[str, Any]:
    model = {
        "name": f"models/{SIMULATED_MODEL}",
        "displayName": _NAME,
        "supportedGenerationMethods": ["generateContent"],
    }
    return {"models": [model]}


def _shared() -> dict[str, Any]:
    """OpenAI, OpenRouter, Vercel and TypeSafe ask alike, so one body has the fields of each."""
    model = {
        "id": SIMULATED_MODEL,
        "object": "model",
        "created": 0,
        "owned_by": "covel-desktop",
        "name": _NAME,
        "type": "evaluation",
        "context_length": 1_000_000,
        "pricing": dict.fromkeys(("prompt", "completion", "input", "output"), "0"),
    }
    alias = {"name": SIMULATED_MODEL, "description": _NAME, "release_date": _DATE}
    return {"object": "list", "data": [model], "models": [alias]}
