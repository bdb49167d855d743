"""The words that both settings screens use about a model."""

from covel_desktop.contract.address import origin
from covel_desktop.contract.protocols import (
    describe_protocol,
    embeddings_url,
    without_text_endpoint,
)
from covel_desktop.contract.redaction import HIDDEN
from covel_desktop.home.capabilities import EFFORTS
from covel_desktop.home.generation import TOKEN_LIMITS
from covel_desktop.home.models import Model, Source
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr
from covel_desktop.ui.widgets.inputs import Picker


def dotted(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))


def number_text(value: float | None) -> str:
    return "" if value is None else f"{value:.10f}".rstrip("0").removesuffix(".")


def effort_label(effort: str | None) -> str:
    return tr(EFFORTS[effort]) if effort else ""


def effort_picker(current: str = "", name: str = "") -> Picker:
    picker = Picker(name or tr("Reasoning effort"))
    picker.offer([(tr("Not set"), ""), *((effort_label(one), one) for one in EFFORTS)], current)
    return picker


def route(model: Model) -> str:
    return dotted(describe_protocol(model.protocol).label, model.shown_url)


def abilities(model: Model) -> str:
    declared = model.declared
    sees = "image" in declared.get("input", ()) or "vision" in declared.get("features", ())
    limits = (
        f"{tr(limit.label)} {declared[name]:,.0f}"
        for name, limit in TOKEN_LIMITS.items()
        if declared.get(name)
    )
    return dotted(tr("Image input") if sees else "", dotted(*limits) or tr("Limits unknown"))


def url_preview(
    home: Home, address: str, protocol_id: str, model_id: str, tag: str = "text"
) -> str:
    """Empty where we cannot tell."""
    protocol, base = describe_protocol(protocol_id), without_text_endpoint(address.strip())
    if origin(base) is None or not protocol.endpoint or "${" in base or HIDDEN in base:
        return ""
    if tag not in ("text", "evaluation", "embedding"):
        return ""
    url = embeddings_url(base) if tag == "embedding" else protocol.url(base, model_id or "MODEL")
    return tr("Requests go to {url}", url=home.hide_secrets(url))


def source_meaning(source: Source) -> str:
    """The game's own word is easily misread."""
    meaning = tr("Saved in settings.json. It does not mean that the model runs on this computer.")
    return meaning if source is Source.SETTINGS else ""
