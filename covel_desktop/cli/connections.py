"""`test`: one small request to each model in use, or to the named ones."""

import asyncio
from argparse import Namespace
from typing import Any

from covel_desktop.cli.console import plain, say
from covel_desktop.cli.json_output import print_json
from covel_desktop.contract.protocols import describe_protocol
from covel_desktop.gateway import Gateway
from covel_desktop.health.connections import (
    Subject,
    Verdict,
    subject_for,
    subjects_in_use,
    try_connection,
)
from covel_desktop.home.routing import find_model, require_toml
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import listing


def run(arguments: Namespace) -> int:
    home = Home.read(arguments.home)
    subjects = [subject_for(home, find_model(home, target)) for target in arguments.targets]
    if not subjects:
        require_toml(home)
    verdicts = asyncio.run(_try_all(home, subjects or subjects_in_use(home)))
    if arguments.json:
        print_json({"results": [_verdict_json(home, verdict) for verdict in verdicts]})
    else:
        for verdict in verdicts:
            _show(home, verdict)
    return int(any(verdict.error for verdict in verdicts))


async def _try_all(home: Home, subjects: list[Subject]) -> list[Verdict]:
    async with Gateway(home) as gateway:
        return await asyncio.gather(*(try_connection(gateway, subject) for subject in subjects))


def _verdict_json(home: Home, verdict: Verdict) -> dict[str, Any]:
    model, usage = verdict.subject.model, verdict.usage
    return {
        "provider": home.hide_keys(model.provider),
        "model": home.hide_keys(model.model_id),
        "baseUrl": model.shown_url,
        "protocol": model.protocol,
        "purposes": verdict.subject.purposes,
        "status": "failed" if verdict.error else "skipped" if verdict.skipped else "ok",
        "simulated": verdict.is_simulated,
        "seconds": verdict.seconds,
        "firstTokenSeconds": verdict.first_token_seconds,
        "usage": usage and usage.model_dump(by_alias=True, exclude_none=True),
        "error": verdict.error and verdict.error.to_json(),
    }


def _show(home: Home, verdict: Verdict) -> None:
    model = verdict.subject.model
    facts = [
        listing(list(verdict.subject.purposes)),
        describe_protocol(model.protocol).label,
        model.shown_url,
    ]
    say(
        plain(home.hide_keys(model.target), "bold"),
        plain("  " + " · ".join(filter(None, facts)), "dim"),
    )
    say(
        plain(
            "  " + verdict.summary,
            "red" if verdict.error else "dim" if verdict.skipped else "green",
        )
    )
