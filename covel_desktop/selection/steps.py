"""The steps of a decision that both the window and the command line take."""

import re
from itertools import chain, count
from pathlib import Path

from covel_desktop.bench.runs.jobs import Source
from covel_desktop.bench.runs.sources import read_source
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import EVALUATION, TEXT
from covel_desktop.home.purposes import DEFAULT_EVALUATION_PURPOSE, WELL_KNOWN
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import listing, tr
from covel_desktop.playground.question_sets import path_from, set_path
from covel_desktop.playground.targets import TASK_PURPOSE
from covel_desktop.selection.cases import evidence_run, load_run
from covel_desktop.selection.choosing import Decision, decide, standing_of
from covel_desktop.selection.policy import Identity, Policy
from covel_desktop.selection.policy_files import save_policy, shareable_text
from covel_desktop.selection.switching import model_in_use, primary_of
from covel_desktop.storage.folders import data_folder


def purposes_for(home: Home, *, is_task: bool) -> list[str]:
    """The usual one first."""
    usual, tag = (TASK_PURPOSE, TEXT) if is_task else (DEFAULT_EVALUATION_PURPOSE, EVALUATION)
    names = dict.fromkeys([usual, *home.purposes, *WELL_KNOWN])
    return [name for name in names if home.purpose(name).tag == tag]


def free_path(name: str) -> Path:
    """For a policy that the user has not given a place."""
    stem = re.sub(r"[^\w-]+", "-", name).strip("-")[:60] or "policy"
    if re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)[0-9¹²³]", stem):
        # Windows takes these for devices, whatever the ending.
        stem += "-policy"
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    paths = (data_folder() / "decisions" / f"{one}.json" for one in names)
    return next(one for one in paths if not one.exists())


def begin(path: Path, set_name: str, purpose: str | None, home: Home) -> Policy:
    source = read_source(set_path(set_name), home)
    fitting = purposes_for(home, is_task=source.task is not None)
    if (purpose := purpose or next(iter(fitting), "")) not in fitting:
        raise CovelError(
            tr("This set is not for the purpose “{purpose}”.", purpose=purpose),
            tr("Name one of these: {choices}.", choices=listing(fitting, 12)),
        )
    if not set_name.startswith("example:"):
        set_name = path_from(path.resolve().parent, Path(source.set_path))
    policy = Policy(id=path.stem, task_class=source.name, purpose=purpose, set=set_name)
    return save_policy(policy, path, home)


def compare(
    policy: Policy, source: Source, home: Home, run_id: int | None, preferred: str = ""
) -> Decision:
    model = model_in_use(home, policy.purpose)
    in_use = Identity.of(model) if model else None
    return decide(policy, load_run(source, run_id), source.document, in_use, preferred)


def as_recorded(policy: Policy, source: Source, home: Home) -> Decision:
    """The decision as it was made, even once the switch has made its choice the current model."""
    shareable_text(policy, home)
    if policy.primary is None:
        return compare(policy, source, home, None)
    primary, run = primary_of(policy), evidence_run(policy, source)
    chosen = standing_of(primary, run)
    assert policy.evidence
    return decide(policy, run, source.document, policy.evidence.against, chosen.candidate.name)
