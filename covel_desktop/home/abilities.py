"""What a chat model is known to be able to do. Only the user's own files can tell."""

from dataclasses import dataclass

from covel_desktop.contract.chat import ChatRequest
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import TEXT
from covel_desktop.home.generation import effective_capabilities
from covel_desktop.home.models import Model
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr


@dataclass(frozen=True)
class Abilities:
    """None where nothing says."""

    json_schema: bool | None = None
    tools: bool | None = None
    streaming: bool | None = None
    reasoning: bool | None = None
    inputs: tuple[str, ...] = (TEXT,)
    outputs: tuple[str, ...] = (TEXT,)
    most_output_tokens: int | None = None

    @staticmethod
    def of(home: Home, model: Model, purpose: str | None) -> "Abilities":
        """With the overrides of the named purpose, or else of the first that uses the model."""
        users = [one for one in home.purposes.values() if one.model == model and one.capabilities]
        owner = home.purposes.get(purpose or "") or next(iter(users), None)
        known = effective_capabilities(owner) if owner else model.declared
        features = known.get("features")
        names = ("structured_output", "function_calling", "streaming", "reasoning")
        json_schema, tools, streaming, reasoning = (
            None if features is None else name in features for name in names
        )
        most = known.get("maxOutputTokens")
        return Abilities(
            json_schema,
            tools,
            streaming,
            reasoning,
            tuple(known.get("input") or [TEXT]),
            tuple(known.get("output") or model.output),
            int(most) if most else None,
        )

    def require(self, request: ChatRequest, name: str) -> None:
        """Raises if the model is known to lack something that the request needs."""
        correct = tr("Choose another model, or correct its capabilities under Purposes.")
        if request.schema is not None and self.json_schema is False:
            raise CovelError(
                tr("{model} is set up without structured output.", model=name),
                tr("Choose JSON mode or a schema in the prompt (--format json or prompt)."),
            )
        thinks = request.reasoning not in (None, "none")
        lacks = {
            tr("Tool calls"): request.tools and self.tools is False,
            tr("Streaming"): self.streaming is False,
            tr("Reasoning"): thinks and self.reasoning is False,
            tr("Text"): TEXT not in self.inputs or TEXT not in self.outputs,
        }
        for what in (what for what, is_lacking in lacks.items() if is_lacking):
            cause = tr("{model} is set up without “{ability}”.", model=name, ability=what)
            raise CovelError(cause, correct)
        if request.max_tokens > (self.most_output_tokens or request.max_tokens):
            cause = tr(
                "The model can write at most {count:,} tokens.", count=self.most_output_tokens
            )
            raise CovelError(tr("{place}: {text}", place=name, text=cause), correct)
