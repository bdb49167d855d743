"""The loaded model. Everything here blocks, and runs on the model's own thread."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

from covel_desktop.builtin.deberta import Checkpoint, Deberta
from covel_desktop.builtin.hypotheses import Logits, as_prose, hypotheses
from covel_desktop.builtin.manifest import TOKENIZER
from covel_desktop.contract.questions import EvaluationRequest, Question, RequestError
from covel_desktop.i18n import tr

_MARKERS = 3  # [CLS] state [SEP] hypothesis [SEP]
_LEAST_STATE_TOKENS = 32
_TOKENS_PER_BATCH = 1024


@dataclass(frozen=True)
class Scored:
    logits: list[Logits]
    tokens_read: int
    state_tokens_kept: int


class Engine:
    def __init__(self, folder: Path, checkpoint: Checkpoint) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()
        self._network = Deberta(folder, checkpoint)
        self._start, self._separator = self._tokenizer.encode("").ids

    def score(
        self, request: EvaluationRequest, checkpoint: Checkpoint
    ) -> tuple[int, dict[str, Scored]]:
        """The state's length in tokens, and the logits of each question's hypotheses."""
        state = self._tokens(as_prose(request.state))
        claims = {
            name: self._claims(name, question) for name, question in request.questions.items()
        }
        # Every option of a question sees the same part of the state, so that they compare fairly.
        kept = {name: min(len(state), self._room(options)) for name, options in claims.items()}
        pairs = {
            name: [self._pair(state[: kept[name]], option) for option in options]
            for name, options in claims.items()
        }
        logits = self._logits([pair for group in pairs.values() for pair in group], checkpoint)
        return len(state), {
            name: Scored([next(logits) for _ in group], sum(map(len, group)), kept[name])
            for name, group in pairs.items()
        }

    def _claims(self, name: str, question: Question) -> list[list[int]]:
        claims = [self._tokens(hypothesis) for hypothesis in hypotheses(question)]
        if not all(claims):
            finding = tr("The built-in model needs a statement, or a description, to test.")
        elif self._room(claims) < _LEAST_STATE_TOKENS:
            finding = tr(
                "This is too long for the built-in model. Shorten it to a sentence or two."
            )
        else:
            return claims
        raise RequestError(("questions", name), finding)

    def _room(self, claims: list[list[int]]) -> int:
        return self._network.max_tokens - _MARKERS - max(map(len, claims))

    def _pair(self, state: list[int], claim: list[int]) -> list[int]:
        return [self._start, *state, self._separator, *claim, self._separator]

    def _tokens(self, text: str) -> list[int]:
        # A "[SEP]" that a player types is text, not a marker.
        encoding = self._tokenizer.encode(
            text, add_special_tokens=False, encode_special_tokens=True, truncation=None
        )
        return list(encoding.ids)

    def _logits(self, pairs: list[list[int]], checkpoint: Checkpoint) -> Iterator[Logits]:
        step = max(1, _TOKENS_PER_BATCH // max(map(len, pairs)))
        for start in range(0, len(pairs), step):
            yield from self._network.logits(pairs[start : start + step], checkpoint).tolist()
