"""A selection policy: what a purpose's model must do, and which models were shown to."""

from operator import attrgetter
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from covel_desktop.home.models import Model
from covel_desktop.i18n import listing, sentences, tr
from covel_desktop.selection.applied import called
from covel_desktop.structured.validators import Fault

Share = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]
Amount = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0)]
Filled = Annotated[str, Field(min_length=1)]
Capability = Literal["probabilities", "jsonSchema", "tools", "streaming"]
Goal = Literal["quality", "cost", "latency"]
Json = dict[str, Any]


class Part(BaseModel):
    """An unknown field is refused: a misspelt gate would otherwise be no gate at all."""

    model_config = ConfigDict(
        frozen=True,
        defer_build=True,
        extra="forbid",
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
    )

    def changed(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def value_at(self, place: str) -> Any:
        """A place is field names joined by dots."""
        return attrgetter(place)(self)

    def with_value(self, place: str, value: Any) -> Self:
        name, _, rest = place.partition(".")
        return self.changed(
            **{name: getattr(self, name).with_value(rest, value) if rest else value}
        )


class SliceFloor(Part):
    by: Filled
    """`kind`, or a column of the cases."""
    value: str = ""
    """Blank means each of its values."""
    floor: Share


class QualityFloors(Part):
    overall: Share | None = 0.7
    slices: list[SliceFloor] = []


class NeverError(Part):
    """A mistake that fits all that is given here."""

    question: str = ""
    label: str = ""
    answer: str = ""
    kind: str = ""
    fault: Annotated[Fault, Field(strict=False)] | None = Field(None, alias="class")

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.question or self.kind or self.fault) or (
            (self.label or self.answer) and not self.question
        ):
            choices = listing(["question", "kind", "class"])
            raise ValueError(tr("This needs at least one of: {choices}.", choices=choices))
        return self


class Forbidden(Part):
    errors: list[NeverError] = []
    high_risk_regressions: Count | None = 0
    """The most high-risk cases that may get worse."""


class Service(Part):
    failure_rate: Share | None = 0.1
    deadline_seconds: Amount | None = None
    calls_per_minute: Amount | None = None
    pinned_version: bool = False
    reports_usage_and_version: bool = False
    providers: list[Filled] = []
    regions: list[Filled] = []


class Budget(Part):
    cost_per_success: Amount | None = None
    gate_dollars: Amount | None = None
    """The most that one check by `gate` may spend."""


class Declared(Part):
    """What the user says of a provider. Nothing here is measured."""

    region: str = ""
    calls_per_minute: Amount | None = None


class Retest(Part):
    after_days: Amount | None = 90
    on_change_of: list[Literal["version", "wording", "thresholds", "cases", "adapter"]] = [
        "version",
        "wording",
        "thresholds",
        "cases",
        "adapter",
    ]


class Identity(Part):
    """A model, on whichever computer and at whichever address."""

    provider: Filled
    model: Filled
    protocol: Filled
    version: str = ""
    """As it reported it."""

    @property
    def target(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def called(self) -> list[str]:
        """All but the version."""
        return [self.provider, self.model, self.protocol]

    @staticmethod
    def of(model: Model) -> "Identity":
        provider, model_id, protocol = called(model)
        return Identity.model_construct(provider=provider, model=model_id, protocol=protocol)

    def is_model(self, model: Model) -> bool:
        return self.called == called(model)


class Release(Identity):
    """The combination that was verified, and so the unit of a switch and of a rollback."""

    ref: str = ""
    """Which one it was, if the home has several of that name."""
    adapter_version: int
    prompt_version: int | None = None
    output_format: Literal["schema", "json", "prompt"] | None = None
    is_tuned: bool = False
    plugin: Json
    """What lives in the author's plugin: `questions` and `thresholds`, or `task`."""


class Evidence(Part):
    run: int
    started_at: float
    cases: int
    cases_digest: str
    scorer_version: int
    app_version: str
    is_simulated: bool
    gates_came_first: bool
    gates_digest: str
    against: Identity | None = None
    """The purpose's model at the time."""
    figures: Json
    """The primary's."""
    high_risk_passed: list[str] = []
    """The fingerprints of the high-risk cases that the primary got right."""
    rejected: dict[str, str] = {}
    """Each other candidate, with the reason."""


class Drill(Part):
    at: float
    rehearsed: str
    """A digest of the gates, the release and the home's state that it was made with."""
    blocked_by: list[str]
    detect_seconds: float
    rerun_seconds: float
    restore_seconds: float
    could_be_lost: str
    remaining_risk: str
    owner: str


class Policy(Part):
    format: Literal[1] = 1
    id: Filled
    task_class: str = ""
    purpose: Filled
    set: Filled
    """A question set or a task: a path from the policy's folder, or `example:NAME`."""
    fixtures: str = ""
    question: str = ""
    """The one that quality is about. Blank means all of them at once."""
    quality_floors: QualityFloors = QualityFloors()
    forbidden: Forbidden = Forbidden()
    service: Service = Service()
    required_capabilities: list[Capability] = []
    budget: Budget = Budget()
    goal: Goal = "quality"
    least_gain: Share | None = 0.02
    declared: dict[str, Declared] = {}
    retest: Retest = Retest()
    gates_set: tuple[float, str] | None = None
    """When the gates last changed, and their digest then."""
    primary: Release | None = None
    compatible: list[Identity] = []
    previous: Release | None = None
    evidence: Evidence | None = None
    trials: list[Json] = []
    drill: Drill | None = None

    @property
    def is_stale(self) -> bool:
        """Whether the gates have changed since the choice."""
        evidence, gates = self.evidence, self.gates_set
        return evidence is not None and gates is not None and evidence.gates_digest != gates[1]

    def forbids(self, model: Model) -> str:
        """Why the game's calls must not be answered by this model; empty if they may."""
        if self.is_stale:
            return sentences(
                tr("The gates have changed since the choice."), tr("Compare the models again.")
            )
        if any(one and one.is_model(model) for one in (self.primary, *self.compatible)):
            return ""
        return tr(
            "{model} has not passed the gates of the policy “{policy}”.",
            model=model.target,
            policy=self.id,
        )

    def bars_data(self, provider_id: str) -> str:
        """Why no state may be sent to this provider; empty if it may."""
        allowed, regions = self.service.providers, self.service.regions
        if allowed and provider_id.casefold() not in map(str.casefold, allowed):
            return tr("“{provider}” is not among the allowed providers.", provider=provider_id)
        region = self.declared.get(provider_id, Declared()).region
        if regions and region.casefold() not in map(str.casefold, regions):
            return tr(
                "“{provider}” is not declared to be in an allowed region.", provider=provider_id
            )
        return ""
