"""One trial from start to end. The window and the command line both drive this."""

import asyncio
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AsyncExitStack, ExitStack
from functools import partial
from typing import Any

from covel_desktop.builtin.model import BuiltinModel
from covel_desktop.contract.address import is_loopback
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import EVALUATION
from covel_desktop.contract.redaction import hide_keys
from covel_desktop.gateway import Gateway, Limits
from covel_desktop.gateway.spending import Caps
from covel_desktop.home.files import KEYS_ENV, read_file
from covel_desktop.home.keys_file import parse_keys
from covel_desktop.home.operations.trial import restore, route
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import HomeStore
from covel_desktop.home.trial_route import TrialUnderWay, has_route, route_lock
from covel_desktop.i18n import tr
from covel_desktop.selection.policy_files import note_trial
from covel_desktop.serve.listener import listening
from covel_desktop.serve.relay.asking import Asker, name_of
from covel_desktop.serve.relay.capture import Capture
from covel_desktop.serve.relay.conditions import Condition
from covel_desktop.serve.relay.dispatch import Dispatcher
from covel_desktop.serve.relay.figures import Figures
from covel_desktop.serve.relay.loops import port_lock, refuse_relay
from covel_desktop.serve.relay.plan import Mode, Plan, candidate_model, consent_text, current_model
from covel_desktop.serve.relay.service import Relay
from covel_desktop.storage.locks import locked


class Trial:
    """Making one checks the plan and fixes the models. Then: `start`, `route`, `restore`, `stop`.

    `route` and `restore` belong on the store's thread. `start` and `stop` block, on any thread.
    """

    def __init__(self, home: Home, plan: Plan, builtin: BuiltinModel | None = None) -> None:
        self.plan = plan
        self.current = current_model(home, plan)
        self.has_candidate = plan.mode is not Mode.RELAY
        self.candidate = candidate_model(home, plan, self.current) if self.has_candidate else None
        self.consent = consent_text(home, plan, self.candidate) if self.has_candidate else ""
        self.token = f"relay-{secrets.token_hex(24)}"
        self.url = ""
        self.figures = Figures()
        self.capture: Capture | None = None
        self._home = home
        self._builtin = builtin
        self._model_id = self.current.model_id if self.current else name_of(None)
        self.names = {
            "current": home.hide_keys(name_of(self.current)),
            "candidate": home.hide_keys(name_of(self.candidate)) if self.has_candidate else None,
        }
        self._started_at = 0.0
        self._routing: ExitStack | None = None
        self._running: tuple[threading.Thread, Callable[[], object]] | None = None

    def start(self, port: int = 0) -> None:
        """The relay gets a thread and a loop of its own, so that nothing else can hold it up."""
        self._started_at = time.time()
        if self.plan.capture:
            self.capture = Capture(self.plan.capture, self._secrets)
        started = Future[Callable[[], object]]()
        thread = threading.Thread(target=self._run, args=(port, started), name="relay", daemon=True)
        thread.start()
        self._running = thread, started.result()

    def route(self, store: HomeStore) -> None:
        purpose = self._home.purpose(self.plan.purpose)
        if purpose.tag != EVALUATION:
            raise CovelError(tr("Only an evaluation purpose can be routed."))
        with ExitStack() as routing:
            routing.enter_context(locked(route_lock(self._home.folder), TrialUnderWay))
            store.apply(route(purpose.name, purpose.model, self._model_id, self.url, self.token))
            self._routing = routing.pop_all()

    def restore(self, store: HomeStore) -> None:
        """If it raises, the purpose is still routed."""
        if self._routing:
            store.refresh()
            if has_route(store.home) or store.home.settings.rejections:
                store.apply(restore())
            self._release()

    def stop(self) -> None:
        """A route that is still there is left for the health check to find."""
        self._release()
        if self._running is None:
            return
        (thread, end), self._running = self._running, None
        end()
        thread.join()
        self.figures.share = 0
        if self.plan.policy_path and self.figures.candidate.calls:
            note_trial(self.plan.policy_path, self._home, self.summary())

    def summary(self) -> dict[str, Any]:
        """Its figures are the candidate's, if there is one."""
        figures, candidate = self.figures, self.candidate
        tally = figures.candidate if self.has_candidate else figures.current
        return {
            "mode": self.plan.mode.value,
            "purpose": self.plan.purpose,
            "startedAt": self._started_at,
            **self.names,
            "gameCalls": figures.current.calls,
            "calls": tally.calls,
            "served": figures.served,
            "agreement": figures.agreement,
            "failures": tally.failures,
            "refusals": tally.refusals,
            "unsure": figures.slips[Condition.UNSURE],
            "p95Seconds": tally.seconds(0.95),
            "dollars": tally.dollars,
            "stoppedBy": figures.stopped_by and figures.stopped_by.value,
            "simulated": figures.is_simulated,
            "isLocal": self.has_candidate and (not candidate or is_loopback(candidate.base_url)),
            "captured": sum(self.capture.cases.values()) if self.capture else 0,
        }

    def _run(self, port: int, started: Future[Callable[[], object]]) -> None:
        try:
            asyncio.run(self._serve(port, started))
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    async def _serve(self, port: int, started: Future[Callable[[], object]]) -> None:
        plan, ending, drained = self.plan, asyncio.Event(), asyncio.Event()
        async with AsyncExitStack() as stack:
            gateway = Gateway(self._home, limits=Limits(retries=0), builtin=self._builtin)
            await stack.enter_async_context(gateway)
            asker = partial(Asker.open, gateway, purpose=plan.purpose, hide_keys=self._hide)
            current = await asker(self.current, caps=Caps() if self.has_candidate else plan.caps)
            candidate = await asker(self.candidate, caps=plan.caps) if self.has_candidate else None
            dispatcher = Dispatcher(plan, current, candidate, self.figures)
            stack.push_async_callback(dispatcher.close)
            if self.capture:
                writing = asyncio.create_task(self.capture.write_until(drained))
                stack.push_async_callback(asyncio.wait, [writing])
                stack.callback(drained.set)
            relay = Relay(
                self.token, self._model_id, dispatcher, self.capture, self.figures, self._hide
            )
            self.url = await stack.enter_async_context(listening(relay, port))
            stack.callback(port_lock(self.url).unlink, missing_ok=True)
            stack.enter_context(locked(port_lock(self.url), TrialUnderWay))
            for model in filter(None, (self.current, self.candidate)):
                refuse_relay(model)
            started.set_result(partial(asyncio.get_running_loop().call_soon_threadsafe, ending.set))
            await ending.wait()

    def _release(self) -> None:
        if self._routing:
            self._routing.close()
            self._routing = None

    def _hide(self, text: str) -> str:
        return hide_keys(text, self._secrets())

    def _secrets(self) -> set[str]:
        """With any key that was saved since the start."""
        saved = parse_keys(read_file(self._home.folder, KEYS_ENV)).keys
        return {*self._home.keys.secrets, *saved.values(), self.token}
