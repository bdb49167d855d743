"""What the chosen protocols refuse, and how near a draft is to their token limits."""

from collections.abc import Iterator, Mapping, Sequence

from covel_desktop.adapters.registry import evaluation_adapter
from covel_desktop.adapters.wire import Endpoint
from covel_desktop.contract.protocols import describe_protocol
from covel_desktop.contract.questions import EvaluationRequest, RequestError
from covel_desktop.gateway.costs import rough_tokens
from covel_desktop.home.models import Model
from covel_desktop.i18n import sentences, tr
from covel_desktop.playground.checks.finding import Finding, Level
from covel_desktop.playground.documents import spot_in
from covel_desktop.playground.draft import Draft, Spot

_NEAR = 0.8
_BUILTIN_TOKENS = 512
_ANYWHERE = Endpoint("", "http://localhost", "model")


def in_question(
    draft: Draft,
    index: int,
    alone: EvaluationRequest,
    models: Sequence[Model],
    first_asked: Sequence[Model | None],
) -> Iterator[Finding]:
    for protocol in dict.fromkeys(model.protocol for model in models):
        try:
            evaluation_adapter(protocol).encode(_ANYWHERE, alone)
        except RequestError as error:
            spot = spot_in(draft, index, error.place[2:])
            if any(model and model.protocol == protocol for model in first_asked):
                yield Finding(Level.ERROR, error.finding, spot)
            else:
                text = sentences(tr("The fallback would fail."), error.finding)
                yield Finding(Level.WARNING, text, spot)


def in_all(
    said: Mapping[str | None, str], models: Sequence[Model], has_builtin: bool
) -> Iterator[Finding]:
    state = rough_tokens(said.get(None, ""))
    questions = [rough_tokens(text) for name, text in said.items() if name is not None]
    total, with_longest = state + sum(questions), state + max(questions, default=0)
    for protocol in dict.fromkeys(model.protocol for model in models):
        capacity, label = evaluation_adapter(protocol).capacity, describe_protocol(protocol).label
        if len(questions) > capacity.questions:
            text = tr(
                "{protocol} takes at most {limit} questions.",
                protocol=label,
                limit=capacity.questions,
            )
            yield Finding(Level.WARNING, text, Spot("questions"))
        if with_longest > _NEAR * capacity.tokens_for_one:
            text = tr(
                "The state and the longest question are roughly {tokens:,} tokens; "
                "{model} reads {limit:,}. Shorten the state.",
                tokens=round(with_longest, -2),
                model=capacity.model,
                limit=capacity.tokens_for_one,
            )
            yield Finding(Level.WARNING, text, Spot("state"))
        elif total > _NEAR * capacity.tokens:
            text = tr(
                "This request is roughly {tokens:,} tokens; {model} reads {limit:,}. "
                "Ask fewer questions at once.",
                tokens=round(total, -2),
                model=capacity.model,
                limit=capacity.tokens,
            )
            yield Finding(Level.WARNING, text, Spot("state"))
    if has_builtin and state > _NEAR * _BUILTIN_TOKENS:
        text = tr(
            "The built-in model reads only about the first {limit} tokens of the state.",
            limit=_BUILTIN_TOKENS,
        )
        yield Finding(Level.WARNING, text, Spot("state"))
