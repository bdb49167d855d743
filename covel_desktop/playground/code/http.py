"""The request on the wire, for curl and for Python. The key is read from a variable."""

import json
import re
import shlex
from dataclasses import dataclass
from typing import Any

from covel_desktop.adapters.registry import evaluation_adapter
from covel_desktop.adapters.wire import Endpoint
from covel_desktop.contract.address import check_address, is_loopback
from covel_desktop.contract.jsontext import wire_json
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.contract.redaction import hide_credentials
from covel_desktop.home.models import Model
from covel_desktop.home.provider_ids import key_variable
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr
from covel_desktop.playground.code.literals import PYTHON, quoted


@dataclass(frozen=True)
class Variable:
    name: str


_QUIET = "--silent --show-error --globoff"

Pieces = list[str | Variable]


@dataclass(frozen=True)
class HttpCall:
    url: Pieces
    headers: dict[str, Pieces]
    body: Any


def http_call(home: Home, model: Model, request: EvaluationRequest) -> HttpCall:
    check_address(model.base_url)
    endpoint = Endpoint(model.provider, model.base_url, model.model_id)
    wire = evaluation_adapter(model.protocol).encode(endpoint, request)
    headers: dict[str, Pieces] = {"content-type": ["application/json"]}
    headers |= {name: [home.hide_keys(value)] for name, value in wire.headers.items()}
    if home.key_for(model) or not is_loopback(model.base_url):
        headers[wire.key_header] = [
            wire.key_prefix,
            key_source(model),
        ]
    return HttpCall(
        _url(home, model, wire.url),
        headers,
        json.loads(home.hide_keys(wire_json(wire.body).decode())),
    )


def _url(home: Home, model: Model, url: str) -> Pieces:
    """What came from a variable is read from it again."""
    used = [
        name for name in sorted(home.toml.substitution.used) if f"${{{name}}}" in model.shown_url
    ]
    names = {home.variables[name]: name for name in used if home.variables.get(name)}
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    parts = re.split(f"({pattern})", url) if names else [url]
    return [
        Variable(names[p]) if p in names else hide_credentials(home.hide_keys(p))
        for p in parts
        if p
    ]


def curl_for_sh(call: HttpCall) -> str:
    def word(pieces: Pieces) -> str:
        return "".join(_in_sh(p) if isinstance(p, Variable) else shlex.quote(p) for p in pieces)

    # Through a pipe, since an argument may be at most 128 KB.
    lines = [
        f"printf '%s' {shlex.quote(wire_json(call.body).decode())} |\n"
        f"  curl {_QUIET} {word(call.url)}",
        *(f"--header {word(_joined(name, value))}" for name, value in call.headers.items()),
        "--data-binary @-",
    ]
    return " \\\n    ".join(lines) + "\n"


def _in_sh(variable: Variable) -> str:
    # To the shell, `$302AI_API_KEY` would be `$3` and some text.
    name = variable.name
    return f'"${name}"' if name.isidentifier() else f'"$(printenv {shlex.quote(name)})"'


def key_source(model: Model) -> Variable:
    return Variable(key_variable(model.provider_id or "provider"))


def curl_for_powershell(call: HttpCall) -> str:
    def word(pieces: Pieces) -> str:
        parts = (
            f"${{env:{p.name}}}" if isinstance(p, Variable) else re.sub('([`"$“”„])', r"`\1", p)
            for p in pieces
        )
        return f'"{"".join(parts)}"'

    # Only ASCII, which is all that Windows PowerShell's pipe passes on unchanged.
    body = json.dumps(call.body, separators=(",", ":"))
    lines = [
        f"@'\n{body}\n'@ | curl.exe {_QUIET} {word(call.url)}",
        *(f"--header {word(_joined(name, value))}" for name, value in call.headers.items()),
        "--data-binary '@-'",
    ]
    return " `\n    ".join(lines) + "\n"


def _joined(name: str, value: Pieces) -> Pieces:
    return [f"{name}: {value[0]}", *value[1:]]


def python_script(call: HttpCall) -> str:
    def expression(pieces: Pieces) -> str:
        return " + ".join(
            f"os.environ[{quoted(p.name)}]" if isinstance(p, Variable) else quoted(p)
            for p in pieces
        )

    headers: dict[str, Pieces] = {**call.headers, "user-agent": ["covel-desktop-example"]}
    lines = [
        "import json",
        "import os",
        "import urllib.request",
        "",
        f"body = {PYTHON.literal(call.body)}",
        "request = urllib.request.Request(",
        f"    {expression(call.url)},",
        '    data=json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(),',
        ")",
        "# " + tr("Added this way, the key never follows a redirect."),
        *(
            f"request.add_unredirected_header({quoted(n)}, {expression(v)})"
            for n, v in headers.items()
        ),
        "with urllib.request.urlopen(request, timeout=120) as response:",
        '    print(json.dumps(json.load(response)["answers"], indent=2))',
    ]
    return "\n".join(lines) + "\n"
