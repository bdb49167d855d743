"""What to export for a target, in each form, and how to use it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import EVALUATION
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.home import operations
from covel_desktop.home.editing import Edit, Operation
from covel_desktop.home.models import Model
from covel_desktop.home.purposes import DEFAULT_EVALUATION_PURPOSE
from covel_desktop.home.snapshot import Home
from covel_desktop.home.toml_models import TomlModel, describe_toml_model
from covel_desktop.i18n import sentences, tr
from covel_desktop.playground.code import http, plugin
from covel_desktop.playground.runs import Run
from covel_desktop.playground.targets import Target, example_model, model_of


class Form(StrEnum):
    PLUGIN = "plugin"
    TOML = "llm.toml"
    SH = "curl (sh)"
    POWERSHELL = "curl (PowerShell)"
    PYTHON = "Python"

    @property
    def label(self) -> str:
        return tr("Covel plugin") if self is Form.PLUGIN else self.value


_OVER_HTTP = {
    Form.SH: http.curl_for_sh,
    Form.POWERSHELL: http.curl_for_powershell,
    Form.PYTHON: http.python_script,
}


@dataclass(frozen=True)
class Export:
    home: Home
    request: EvaluationRequest
    model: Model
    is_example: bool
    """The game cannot use the built-in model, so another stands in."""
    purpose: str
    pinned: str
    outer: Mapping[str, Any]

    def code(self, form: Form) -> str:
        if form is Form.PLUGIN:
            return self.home.hide_keys(plugin.plugin_call(self.request, self.purpose, self.outer))
        if form is Form.TOML:
            return self.home.hide_keys(
                plugin.toml_block(self.purpose, self._toml_model, self.pinned)
            )
        return _OVER_HTTP[form](http.http_call(self.home, self.model, self.request))

    def advice(self, form: Form) -> str:
        if form is Form.PLUGIN:
            purpose = self.home.purpose(self.purpose)
            is_ready = purpose.model is not None and purpose.model.can(EVALUATION)
            missing = tr(
                "“{purpose}” has no evaluation model yet. See the llm.toml tab.",
                purpose=self.purpose,
            )
            return (
                tr("The game supplies the model and its key for “{purpose}”.", purpose=self.purpose)
                if is_ready
                else missing
            )
        example = tr(
            "The game cannot use the built-in model, so this shows {model} as an example.",
            model=self.model.target,
        )
        if form is not Form.TOML:
            use = tr(
                "Set {variable} first. This sends the request that the inspector shows.",
                variable=http.key_source(self.model).name,
            )
        elif self.home.purpose(self.purpose).model == self.model and not self.pinned:
            use = tr("Your game is already set up this way. This block is for your plugin's users.")
        elif self.home.purpose(self.purpose).is_in_toml:
            use = tr(
                "llm.toml already has this purpose. "
                "Replace its block: a name that appears twice makes Covel drop the file."
            )
        elif self.home.toml.is_default:
            use = tr(
                "An llm.toml with only this block would leave the game no story model. "
                "The button keeps the default one."
            )
        else:
            use = tr("Add it to llm.toml, then press “Reload config” in the game.")
        pin = tr(
            "An alias can move to another version at any time; a pinned version cannot. "
            "Test it once saved."
        )
        return sentences(
            example if self.is_example else "",
            use,
            pin if self.pinned and form is Form.TOML else "",
        )

    def operation(self) -> Operation:
        """Gives the purpose this model in llm.toml, and removes a binding that would hide it."""
        wanted = replace(self._toml_model, model=self.pinned or self._toml_model.model)

        def apply(edit: Edit) -> None:
            if "${" in self.pinned:
                raise CovelError(tr("This value is not allowed."))
            purpose = edit.home.purpose(self.purpose)
            if purpose.base:
                shown = describe_toml_model(edit.home, purpose.base, purpose.tag)
                operations.edit_toml_model(
                    self.purpose, shown, replace(wanted, effort=shown.effort)
                ).apply(edit)
            else:
                operations.create_purpose(self.purpose, wanted, may_be_bound=True).apply(edit)
            operations.unbind(self.purpose).apply(edit)
            if purpose.model and (purpose.model.target, purpose.model.protocol) != (
                self.model.target,
                self.model.protocol,
            ):
                edit.ask_last(
                    tr(
                        "“{purpose}” now uses {model}.",
                        purpose=self.purpose,
                        model=purpose.model.target,
                    ),
                    tr("Every plugin that asks it will get the new model."),
                    tr("Replace"),
                )

        return Operation(
            tr("Changed the model of “{purpose}” in llm.toml", purpose=self.purpose), apply
        )

    @property
    def _toml_model(self) -> TomlModel:
        return describe_toml_model(self.home, self.model)


def plan_export(
    home: Home,
    request: EvaluationRequest,
    target: Target,
    purpose: str,
    pinned: str,
    outer: Mapping[str, Any],
) -> Export:
    """A blank purpose means the target's own, else one that uses its model, else `evaluation`."""
    model = model_of(home, target)
    users = (one.name for one in home.purposes.values() if model and one.model == model)
    name = purpose.strip() or target.purpose or next(users, DEFAULT_EVALUATION_PURPOSE)
    return Export(home, request, model or example_model(), model is None, name, pinned, outer)


def answered_version(home: Home, target: Target, run: Run | None) -> str:
    """The version that this very model reported, if that is not simply its ID."""
    model = model_of(home, target)
    for asking in run.answered if run and model else ():
        attempt = asking.tries[-1].attempt
        if (
            model
            and asking.result
            and (attempt.provider, attempt.model) == (model.provider, model.model_id)
        ):
            return "" if asking.result.model == model.model_id else asking.result.model
    return ""
