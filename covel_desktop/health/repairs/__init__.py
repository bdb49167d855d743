"""Repairs, for the problems that have only one right remedy."""

from collections.abc import Iterator
from contextlib import suppress

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.problems import Flaw, Problem
from covel_desktop.health.problems import find_problems
from covel_desktop.health.repairs import dead_relay, keys_env, llm_toml, settings_json
from covel_desktop.health.repairs.repair import Repair
from covel_desktop.home.editing import Operation
from covel_desktop.home.files import KEYS_ENV, LLM_TOML, SETTINGS_JSON
from covel_desktop.home.history.going_back import Change
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import HomeStore
from covel_desktop.i18n import sentences

__all__ = ["Repair", "find_repairs", "repair_all"]

_IN_ONE_FIELD = (Flaw.MISSPELT_FIELD, Flaw.PROVIDER_SPELLING, Flaw.UNKNOWN_FALLBACK)
_FINDERS = {
    LLM_TOML: llm_toml.find_repair,
    SETTINGS_JSON: settings_json.find_repair,
    KEYS_ENV: keys_env.find_repair,
}


def find_repairs(home: Home, problems: list[Problem]) -> Iterator[tuple[Problem, Repair | None]]:
    whole_file: dict[str | None, Repair | None] = {}
    for problem in problems:
        if problem.flaw not in (Flaw.REJECTED, Flaw.GARBLED):
            yield problem, _find_repair(home, problem)
            continue
        if problem.file not in whole_file:
            whole_file[problem.file] = _find_repair(home, problem)
        yield problem, whole_file[problem.file]


def _find_repair(home: Home, problem: Problem) -> Repair | None:
    if problem.flaw is Flaw.DEAD_RELAY:
        return dead_relay.find_repair(home)
    if problem.flaw is None or problem.file not in _FINDERS:
        return None
    return _FINDERS[problem.file](home, problem)


def repair_all(store: HomeStore) -> Iterator[Change]:
    """Every repair that needs no consent, including those that an earlier one brings to light."""
    while operation := _next_repair(store):
        if change := store.apply(operation):
            yield change


def _next_repair(store: HomeStore) -> Operation | None:
    found = list(find_repairs(store.home, find_problems(store.home)))
    repairs = [repair for _, repair in found if repair]
    in_fields = [repair for problem, repair in found if repair and problem.flaw in _IN_ONE_FIELD]
    for repair in [_together(in_fields), *repairs] if in_fields else repairs:
        with suppress(CovelError):
            if (plan := store.rehearse(repair.operation)) and not plan.keyring:
                return repair.operation
    return None


def _together(repairs: list[Repair]) -> Repair:
    """As one save, since the same slip tends to be in every purpose."""
    remedy = sentences(*dict.fromkeys(repair.remedy for repair in repairs))
    return Repair(remedy, repairs[0].file, lambda edit: [one.change(edit) for one in repairs])
