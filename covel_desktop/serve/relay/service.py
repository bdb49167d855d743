"""The relay's side of HTTP: who may call it, and on which routes."""

import hmac
from collections.abc import Callable, Mapping

from aiohttp import web

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import SIMULATED_HEADER, SIMULATED_MODEL, TYPESAFE_SYSTEM_ONE
from covel_desktop.i18n import tr
from covel_desktop.serve.relay.capture import Capture
from covel_desktop.serve.relay.dispatch import Dispatcher
from covel_desktop.serve.relay.failures import error_reply, failure_reply, json_reply
from covel_desktop.serve.relay.figures import Figures
from covel_desktop.serve.relay.loops import RELAYED_HEADER, loop_text
from covel_desktop.serve.relay.system_one import answer_body, read_request

_LOOP_DETECTED = 508


class Relay:
    headers: Mapping[str, str] = {}

    def __init__(
        self,
        token: str,
        model_id: str,
        dispatcher: Dispatcher,
        capture: Capture | None,
        figures: Figures,
        hide_keys: Callable[[str], str],
    ) -> None:
        self._token = token
        self._model_id = model_id
        self._dispatcher = dispatcher
        self._capture = capture
        self._figures = figures
        self._hide_keys = hide_keys

    async def answer(self, request: web.Request, content: bytes) -> web.StreamResponse:
        if RELAYED_HEADER in request.headers:
            return self.turn_away(request, _LOOP_DETECTED, loop_text())
        given = request.headers.get("authorization", "").encode(errors="replace")
        if not hmac.compare_digest(given, f"Bearer {self._token}".encode()):
            return self.turn_away(request, 401, tr("The relay needs its token as the API key."))
        if (request.method, request.path) == ("GET", "/v1/models"):
            model = {"name": self._model_id, "description": "", "release_date": ""}
            return json_reply(200, {"models": [model]})
        if (request.method, request.path) != ("POST", TYPESAFE_SYSTEM_ONE.endpoint):
            return self.turn_away(request, 404, tr("The relay speaks only System One."))
        try:
            asking = read_request(content)
        except CovelError as error:
            return self.turn_away(request, 422, error.message)
        if self._capture:
            self._capture.add(asking)
        asked = await self._dispatcher.answer(asking)
        if isinstance(asked.outcome, CovelError):
            reply = failure_reply(asked.outcome, next(iter(asking.questions)))
        else:
            reply = json_reply(200, answer_body(asking, asked.outcome))
        if asked.is_simulated:
            reply.headers[SIMULATED_HEADER] = SIMULATED_MODEL
        return reply

    def turn_away(self, request: web.Request, status: int, cause: str) -> web.StreamResponse:
        cause = self._hide_keys(cause)
        self._figures.last_turned_away = tr("A request was turned away. {why}", why=cause)
        return error_reply(status, cause, "relay_error")

    async def close(self) -> None:
        """The dispatcher is closed later, once no request can reach it."""
