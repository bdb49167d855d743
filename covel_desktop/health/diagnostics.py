"""Facts for a bug report, in English.

Any text that the user wrote may hold a secret or their name, so none is copied: only numbers, and
words from our own lists.
"""

import platform
from collections import Counter
from collections.abc import Iterable, Mapping
from importlib.metadata import version

from covel_desktop.contract.problems import Problem
from covel_desktop.contract.protocols import PROTOCOLS
from covel_desktop.health.problems import find_problems
from covel_desktop.home.files import FILE_NAMES, HomeFile, locate_home
from covel_desktop.home.models import Provider
from covel_desktop.home.presets import find_preset
from covel_desktop.home.purposes import WELL_KNOWN, Purpose
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import current_language

_OTHER = "other"


def diagnostics(home: Home, about_window: Mapping[str, object]) -> str:
    place = "where the game looks" if home.folder == locate_home() else "elsewhere"
    facts = {
        "Covel Desktop": version("covel-desktop"),
        "System": f"{platform.system()} {platform.release()} {platform.machine()}",
        "Python": platform.python_version(),
        **about_window,
        "Language": current_language(),
        "Home": f"{place}, {'ASCII' if str(home.folder).isascii() else 'non-ASCII'} path",
        **{name: _file(file) for name, file in home.files.items()},
        "Proxy": home.config.proxy.mode,
        "Providers": _tally(_provider(home, one) for one in home.providers.values()),
        "Models": _tally(_protocol(model.protocol) for model in home.models.values()),
        "Purposes": _tally(map(_purpose, home.purposes.values())),
        "Problems": _tally(map(_problem, find_problems(home))),
    }
    return "".join(f"{name}: {value}\n" for name, value in facts.items())


def _tally(words: Iterable[str]) -> str:
    counted = (word if n == 1 else f"{word} x{n}" for word, n in Counter(words).items())
    return "; ".join(counted) or "none"


def _file(file: HomeFile) -> str:
    if file.unusable:
        return "unreadable"
    return "missing" if file.content is None else f"{len(file.content)} bytes"


def _provider(home: Home, provider: Provider) -> str:
    preset, key = find_preset(provider.id), home.keys.find(provider.id)
    return f"{preset.id if preset else _OTHER} ({f'key in {key.place}' if key else 'no key'})"


def _protocol(protocol: str) -> str:
    return protocol if protocol in PROTOCOLS else _OTHER


def _purpose(purpose: Purpose) -> str:
    name, model = purpose.name if purpose.name in WELL_KNOWN else _OTHER, purpose.model
    return f"{name} ({f'{_protocol(model.protocol)}, {model.source}' if model else 'no model'})"


def _problem(problem: Problem) -> str:
    parts = (
        problem.severity,
        problem.flaw and problem.flaw.name.lower(),
        problem.file in FILE_NAMES and f"in {problem.file}",
        problem.line and f"line {problem.line}",
    )
    return " ".join(str(part) for part in parts if part)
