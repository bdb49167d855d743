"""Reading and saving policies. They are plain files, to commit beside a plugin."""

import time
from collections.abc import Callable
from pathlib import Path

from pydantic_core import ValidationError

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import compact_json, pretty_json
from covel_desktop.contract.questions import RequestError, check_json
from covel_desktop.contract.validation import findings
from covel_desktop.home.files import refuse_own_file
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr
from covel_desktop.playground.desk import digest
from covel_desktop.playground.question_sets import open_document, path_from, set_path
from covel_desktop.selection.policy import Json, Policy
from covel_desktop.storage.atomic import save_file

_GATES = {
    *("question", "quality_floors", "forbidden", "service"),
    *("required_capabilities", "budget", "goal", "least_gain", "declared"),
}
_MOST_TRIALS = 10


def gates_digest(policy: Policy) -> str:
    return digest(compact_json(policy.model_dump(mode="json", include=_GATES)).encode())[:16]


def open_policy(path: Path) -> Policy:
    """Gates that were edited by hand count as set when the file was saved."""
    policy = open_document(path, _parse)
    return _with_gates_dated(policy, lambda: path.stat().st_mtime)


def save_policy(policy: Policy, path: Path, home: Home) -> Policy:
    refuse_own_file(home.folder, path)
    policy = _with_gates_dated(policy, time.time)
    text = shareable_text(policy, home)
    save_file(path, text.encode(errors="backslashreplace"), is_private=False)
    return policy


def shareable_text(policy: Policy, home: Home) -> str:
    text = pretty_json(policy.model_dump(mode="json")) + "\n"
    if home.hide_keys(text) != text:
        raise CovelError(tr("This holds one of your API keys."))
    return text


def amend_policy(path: Path, home: Home, change: Callable[[Policy], Policy]) -> Policy:
    """The file is read again first, so that an edit made elsewhere is kept."""
    return save_policy(change(open_policy(path)), path, home)


def note_trial(path: Path, home: Home, summary: Json) -> Policy:
    def add(policy: Policy) -> Policy:
        return policy.changed(trials=[*policy.trials, summary][-_MOST_TRIALS:])

    return amend_policy(path, home, add)


def set_of(policy: Policy, path: Path) -> Path:
    return set_path(policy.set) if policy.set.startswith("example:") else path.parent / policy.set


def moved(policy: Policy, old: Path, new: Path) -> Policy:
    """With its paths as a policy at `new` names them."""

    def rebased(name: str) -> str:
        if not name or name.startswith("example:"):
            return name
        return path_from(new.absolute().parent, (old.parent / name).resolve())

    return policy.changed(set=rebased(policy.set), fixtures=rebased(policy.fixtures))


def _parse(document: object) -> Policy:
    if not isinstance(document, dict) or "purpose" not in document:
        raise RequestError((), tr("This is not a policy: it names no purpose."))
    try:
        check_json(document)
        return Policy.model_validate_json(compact_json(document), strict=True, by_name=False)
    except ValidationError as error:
        raise RequestError(*next(findings(error))) from None
    except ValueError as error:
        raise RequestError((), str(error)) from None


def _with_gates_dated(policy: Policy, when: Callable[[], float]) -> Policy:
    now = gates_digest(policy)
    is_dated = policy.gates_set is not None and policy.gates_set[1] == now
    return policy if is_dated else policy.changed(gates_set=(when(), now))
