"""The fields that define a model in llm.toml, as a form shows them."""

from dataclasses import dataclass

from covel_desktop.contract.protocols import TEXT
from covel_desktop.home.models import Model
from covel_desktop.home.snapshot import Home


@dataclass(frozen=True)
class TomlModel:
    """Any `${NAME}` stays as written."""

    provider: str = ""
    model: str = ""
    address: str = ""
    protocol: str = ""
    tag: str = TEXT
    effort: str = ""


def describe_toml_model(home: Home, model: Model, tag: str | None = None) -> TomlModel:
    as_written = home.toml.substitution.as_written if model.declared else str
    return TomlModel(
        provider=as_written(model.provider),
        model=as_written(model.model_id),
        address=model.shown_url,
        protocol=model.protocol,
        tag=tag or model.tag,
        effort=model.reasoning_effort or "",
    )
