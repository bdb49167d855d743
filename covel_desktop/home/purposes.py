"""Purposes: which model each one uses, and which models fit it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from covel_desktop.contract.protocols import EVALUATION, TEXT, describe_protocol
from covel_desktop.home.capabilities import KIND_LABELS, MEDIA_OUTPUT_BY_TAG, OUTPUTS
from covel_desktop.home.llm_toml import LlmToml
from covel_desktop.home.models import PRESET_PREFIX, Model, Source, infer_tag
from covel_desktop.home.settings_schema import Binding, Json, ModelSettings
from covel_desktop.i18n import mark, tr

DEFAULT_EVALUATION_PURPOSE = "evaluation"

# The tag that a well-known name needs when llm.toml does not say, and what the game uses it for.
# The game lets a chat model be bound to `evaluation` and then fails; we do not.
WELL_KNOWN = {
    "story": (TEXT, mark("Narration")),
    "plugin": (TEXT, mark("Plugin tasks")),
    "memory": (TEXT, mark("Memory extraction")),
    "fast": (TEXT, mark("History compression and light tasks")),
    "balance": (TEXT, mark("Heavier plugin logic")),
    "default": (TEXT, mark("Tasks that name no purpose")),
    "image": ("image", mark("Pictures")),
    "embed-default": ("embedding", mark("Vector search")),
    DEFAULT_EVALUATION_PURPOSE: (
        EVALUATION,
        mark("Plugins' questions, answered with probabilities"),
    ),
}
# Any other tag accepts any model.
_OUTPUT_BY_TAG = MEDIA_OUTPUT_BY_TAG | {TEXT: TEXT, EVALUATION: EVALUATION}


def tag_label(tag: str) -> str:
    return tr(KIND_LABELS[tag]) if tag in KIND_LABELS else tag


@dataclass(frozen=True)
class Purpose:
    name: str
    tag: str | None
    """None only while nothing says what kind of purpose this is."""
    base: Model | None = None
    """Its model in llm.toml, or in the game's default."""
    binding: Binding | None = None
    model: Model | None = None
    """The one in effect; None if there is none, or the bound one is gone."""
    fallback: str | None = None
    parameters: Json = field(default_factory=dict, hash=False)
    capabilities: Json = field(default_factory=dict, hash=False)
    """Like `parameters`, only what settings.json overrides."""

    @property
    def is_in_toml(self) -> bool:
        return self.base is not None and self.base.source is Source.TOML

    @property
    def takes_kind_from_model(self) -> bool:
        """Whether nothing but its binding says what kind of purpose it is."""
        return self.base is None and self.name not in WELL_KNOWN

    @property
    def source(self) -> Source | None:
        return Source.SETTINGS if self.binding else self.base.source if self.base else None

    @property
    def description(self) -> str:
        return tr(WELL_KNOWN[self.name][1]) if self.name in WELL_KNOWN else ""

    def output_of(self, model: Model) -> tuple[str, ...]:
        if describe_protocol(model.protocol).output == EVALUATION:
            return (EVALUATION,)
        overridden = tuple(kind for kind in self.capabilities.get("output", ()) if kind in OUTPUTS)
        return overridden or model.output

    def fits(self, model: Model) -> bool:
        needed = _OUTPUT_BY_TAG.get(self.tag or "")
        if needed == EVALUATION:
            return model.can(EVALUATION)
        return needed is None or needed in self.output_of(model)

    def misfit(self, model: Model) -> str:
        return tr(
            "“{purpose}” needs a model of the kind “{needed}”; {model} is of the kind “{kind}”.",
            purpose=self.name,
            needed=tag_label(self.tag or ""),
            model=model.target,
            kind=tag_label(TEXT if model.tag == self.tag else model.tag),
        )

    @property
    def binding_fault(self) -> str | None:
        """Why the game cannot use the saved binding. It never goes back to llm.toml's model."""
        if self.binding is None:
            return None
        if self.model is None:
            return tr("“{purpose}” is bound to a model that no longer exists.", purpose=self.name)
        return None if self.fits(self.model) else self.misfit(self.model)


def collect_purposes(
    toml: LlmToml, settings: ModelSettings, models: Mapping[str, Model]
) -> dict[str, Purpose]:
    names = [*toml.purposes, *settings.bindings, *settings.parameters, *settings.capabilities]
    return {name: _describe(name, toml, settings, models) for name in dict.fromkeys(names)}


def unconfigured_purpose(name: str) -> Purpose:
    return Purpose(name, WELL_KNOWN[name][0] if name in WELL_KNOWN else None)


def _describe(
    name: str, toml: LlmToml, settings: ModelSettings, models: Mapping[str, Model]
) -> Purpose:
    purpose = unconfigured_purpose(name)
    if table := toml.purposes.get(name):
        base = models[PRESET_PREFIX + name]
        tag = base.tag if table.tag is None else table.tag
        purpose = Purpose(name, tag, base, model=base, fallback=table.fallback or None)
    purpose = replace(
        purpose,
        parameters=settings.parameters.get(name, {}),
        capabilities=settings.capabilities.get(name, {}),
    )
    if binding := settings.bindings.get(name):
        purpose = replace(purpose, binding=binding, model=_bound_model(binding, models))
    if purpose.tag is None and purpose.model:
        purpose = replace(purpose, tag=infer_tag(purpose.output_of(purpose.model)))
    return purpose


def _bound_model(binding: Binding, models: Mapping[str, Model]) -> Model | None:
    model = models.get(binding.model_ref.strip() or binding.preset_id)
    # A modelRef finds only local models, and a presetId only TOML ones.
    return model if model and (model.source is Source.SETTINGS) == bool(binding.model_ref) else None
