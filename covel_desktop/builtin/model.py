"""The built-in model as the rest of the app sees it: install it, ask it, read its caveats."""

import asyncio
import os
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from importlib import import_module
from typing import TYPE_CHECKING, Any

from covel_desktop.builtin.folder import ModelFolder, NotInstalled, Progress
from covel_desktop.builtin.hypotheses import answer, ignored_fields
from covel_desktop.builtin.manifest import MDEBERTA, megabytes
from covel_desktop.contract.address import parse_url
from covel_desktop.contract.answers import EvaluationResult, Usage
from covel_desktop.contract.notes import Note
from covel_desktop.contract.protocols import BUILTIN_TARGET
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.i18n import listing, mark, tr
from covel_desktop.network.proxy import Proxy
from covel_desktop.storage.failures import cannot_read
from covel_desktop.storage.folders import data_folder

if TYPE_CHECKING:
    from covel_desktop.builtin.engine import Engine

HUB = "https://huggingface.co"
SUGGESTED_MIRROR = "https://hf-mirror.com"
"""A third party's, for mainland China. It is used only when the user picks it."""

# Past about a paragraph, it says yes to nearly every statement.
_LONG_STATE_TOKENS = 100
_IGNORED = {
    "instructions": mark("The built-in model did not read the instructions of: {names}."),
    "criteria.false": mark("The built-in model did not read the “false” criterion of: {names}."),
}


def default_endpoint() -> str:
    return os.environ.get("HF_ENDPOINT") or HUB


class BuiltinModel:
    def __init__(self, folder: ModelFolder | None = None) -> None:
        self.folder = folder or ModelFolder(data_folder() / "models" / MDEBERTA.name, MDEBERTA)
        self._engine: Engine | None = None
        # One thread: the matrix library already uses every core.
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="builtin-model")

    def is_ready(self) -> bool:
        """Whether whole files are on disk. It blocks to hash any that has changed."""
        try:
            self.folder.verify()
        except NotInstalled:
            return False
        return True

    def offer(self, endpoint: str) -> str:
        """What the user agrees to before a download."""
        url = parse_url(endpoint)
        return tr(
            "The built-in model, {name}, needs one download of {size} MB from {host}.",
            name=self.folder.manifest.name,
            size=megabytes(self.folder.manifest.size),
            host=url.host if url else endpoint,
        )

    async def download(
        self, progress: Progress, endpoint: str | None = None, game_proxy: Proxy | None = None
    ) -> None:
        """Through the proxy that the game names, if it names one; else the system's."""
        await asyncio.to_thread(import_module, "covel_desktop.builtin.download")
        from covel_desktop.builtin.download import download

        proxy = game_proxy if game_proxy and game_proxy.url else Proxy("system")
        await download(self.folder, endpoint or default_endpoint(), proxy, progress)

    async def evaluate(self, request: EvaluationRequest) -> EvaluationResult:
        """Cancelling returns at once, and the thread stops after the layer that it is in."""
        abandoned = threading.Event()
        try:
            return await asyncio.wrap_future(self._worker.submit(self._answer, request, abandoned))
        finally:
            abandoned.set()

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)

    def notes(self, request: EvaluationRequest, result: EvaluationResult) -> Iterator[Note]:
        facts = result.provider_metadata[BUILTIN_TARGET]
        total = facts["stateTokens"]
        for name, kept in facts["stateCutTo"].items():
            text = tr(
                "Only the first {kept} of the state's {total} tokens were read.",
                kept=kept,
                total=total,
            )
            yield Note(text, name)
        for name, question in request.questions.items():
            if question.type == "boolean" and total > _LONG_STATE_TOKENS:
                yield Note(
                    tr("On a state this long, the built-in model says yes far too often."), name
                )
        if total == 0:
            yield Note(tr("The state is empty, so these answers mean nothing."))
        for field, message in _IGNORED.items():
            if names := [name for name, fields in facts["ignored"].items() if field in fields]:
                yield Note(tr(message, names=listing(names)), is_warning=False)
        yield Note(
            tr(
                "This small model matches wording and cannot apply rules. Its probabilities are "
                "not calibrated, and say nothing about what another model would answer."
            ),
            is_warning=False,
        )

    def _answer(self, request: EvaluationRequest, abandoned: threading.Event) -> EvaluationResult:
        def checkpoint() -> None:
            if abandoned.is_set():
                raise CancelledError

        try:
            self.folder.verify()
            if self._engine is None:
                from covel_desktop.builtin.engine import Engine

                self._engine = Engine(self.folder.path, checkpoint)
            total, scored = self._engine.score(request, checkpoint)
        except OSError as error:
            raise cannot_read(self.folder.path, error) from None
        questions = request.questions
        facts: dict[str, Any] = {
            "revision": self.folder.manifest.revision,
            "stateTokens": total,
            "stateCutTo": {
                n: s.state_tokens_kept for n, s in scored.items() if s.state_tokens_kept < total
            },
            "ignored": {n: fields for n, q in questions.items() if (fields := ignored_fields(q))},
        }
        return EvaluationResult(
            provider=BUILTIN_TARGET,
            model=self.folder.manifest.repository,
            answers={name: answer(questions[name], scored[name].logits) for name in questions},
            usage=Usage(input_tokens=sum(one.tokens_read for one in scored.values())),
            provider_metadata={BUILTIN_TARGET: facts},
        )
