"""Adding, changing and deleting local models."""

import re
from collections.abc import Mapping
from itertools import count

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import TEXT, describe_protocol
from covel_desktop.home.editing import Edit, Operation
from covel_desktop.home.models import Provider
from covel_desktop.home.operations.bindings import unbind_models
from covel_desktop.home.operations.connections import (
    connection_of,
    connections,
    existing_provider,
    open_connection,
)
from covel_desktop.home.operations.inputs import LONGEST, check_effort, check_protocol, checked_text
from covel_desktop.home.settings_schema import Json
from covel_desktop.i18n import listing, tr

_JEV = re.compile(r"(^|/)jev(-latest|-[0-9.]+)?$")


def add_models(
    provider_id: str,
    model_ids: list[str],
    *,
    protocol: str = "",
    efforts: Mapping[str, str] | None = None,
) -> Operation:
    """A blank protocol means the provider's. `efforts` is by model ID."""

    def apply(edit: Edit) -> None:
        provider = existing_provider(edit, provider_id)
        if provider.connection is None:
            open_connection(edit, provider, "", provider.protocol)
        append_models(edit, provider, model_ids, protocol, efforts or {})

    return Operation(tr("Added {name}", name=listing(model_ids, 3)), apply)


def edit_model(ref: str, label: str, changes: Mapping[str, str]) -> Operation:
    """`changes` may hold `modelId`, and `name`, `protocol` and `reasoningEffort` or blanks."""

    def apply(edit: Edit) -> None:
        checked_text(changes.get("name", ""), "name")
        check_protocol(changes.get("protocol", ""))
        check_effort(changes.get("reasoningEffort", ""))
        models, index = _locate(edit, ref)
        if "modelId" in changes:
            if not (model_id := checked_text(changes["modelId"], "models")):
                raise CovelError(tr("Enter at least one model ID."), place=("models",))
            model = edit.home.models[ref]
            protocol = (
                changes.get("protocol", model.protocol) or edit.home.provider_of(model).protocol
            )
            _catch_evaluation_model_as_text(edit, [model_id], protocol)
        for field, value in changes.items():
            if value.strip():
                models[index][field] = value.strip()
            else:
                models[index].pop(field, None)

    return Operation(tr("Changed {name}", name=label), apply)


def duplicate_model(ref: str, label: str) -> Operation:
    def apply(edit: Edit) -> None:
        models, index = _locate(edit, ref)
        original, taken = models[index], {model.get("name") for model in models}
        stem = (original.get("name") or original["modelId"])[: LONGEST["name"] - 20]
        names = (tr("{name} copy", name=stem) + (f" {n}" if n > 1 else "") for n in count(1))
        name = next(name for name in names if name not in taken)
        models.insert(index + 1, original | {"ref": _new_ref(), "name": name})

    return Operation(tr("Duplicated {name}", name=label), apply)


def remove_model(ref: str, label: str) -> Operation:
    def apply(edit: Edit) -> None:
        models, index = _locate(edit, ref)
        del models[index]
        unbind_models(edit, {ref})

    return Operation(tr("Deleted {name}", name=label), apply)


def append_models(
    edit: Edit, provider: Provider, model_ids: list[str], protocol: str, efforts: Mapping[str, str]
) -> list[str]:
    """Returns their refs. An unnamed entry that is already just the same is used again."""
    if not model_ids:
        raise CovelError(tr("Enter at least one model ID."), place=("models",))
    check_protocol(protocol)
    connection = connection_of(edit, provider.id)
    inherited = connection.get("protocol") or provider.protocol
    _catch_evaluation_model_as_text(edit, model_ids, protocol or inherited)
    unnamed = {
        (model["modelId"], model.get("reasoningEffort", "")): model["ref"].strip()
        for model in connection["models"]
        if (model.get("protocol") or inherited) == (protocol or inherited) and "name" not in model
    }
    refs = []
    for model_id in model_ids:
        effort = efforts.get(checked_text(model_id, "models"), "")
        check_effort(effort)
        if (model_id, effort) not in unnamed:
            ref = unnamed[model_id, effort] = _new_ref()
            new = {"ref": ref, "modelId": model_id, "protocol": protocol, "reasoningEffort": effort}
            connection["models"].append({field: value for field, value in new.items() if value})
        refs.append(unnamed[model_id, effort])
    return refs


def _locate(edit: Edit, ref: str) -> tuple[list[Json], int]:
    for connection in connections(edit):
        for index, model in enumerate(connection["models"]):
            if model["ref"].strip() == ref:
                return connection["models"], index
    raise CovelError(tr("This model no longer exists."))


def _catch_evaluation_model_as_text(edit: Edit, model_ids: list[str], protocol: str) -> None:
    """Only a question for the user: a model's name never decides its protocol."""
    if describe_protocol(protocol).output != TEXT:
        return
    for model_id in filter(_JEV.search, model_ids):
        edit.ask(
            tr("{model} looks like an evaluation model, but has a text protocol.", model=model_id),
            tr("If it is one, cancel and set the protocol to Evaluation."),
            tr("Add it as a text model"),
        )


def _new_ref() -> str:
    import uuid

    return f"custom_{uuid.uuid4()}"
