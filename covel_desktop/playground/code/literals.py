"""JSON values as literals of JavaScript and of Python."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from covel_desktop.contract.jsontext import compact_json

_WIDEST_INLINE = 48
_IDENTIFIER = re.compile(r"[A-Za-z_$][A-Za-z0-9_$]*")
# What an editor would hide, or take for the end of a line.
_INVISIBLE = re.compile("[\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]")


def quoted(text: str) -> str:
    """The same in both languages."""
    return _INVISIBLE.sub(lambda found: f"\\u{ord(found[0]):04x}", compact_json(text))


def js_string(text: str) -> str:
    # Safe inside a <script> element too.
    return re.sub("<(?=[/!])", r"\\u003c", quoted(text))


def js_key(name: str) -> str:
    if name == "__proto__":
        # Written plainly, it would set the object's prototype and vanish from the request.
        return '["__proto__"]'
    return name if _IDENTIFIER.fullmatch(name) else js_string(name)


def js_member(name: str) -> str:
    return f".{name}" if _IDENTIFIER.fullmatch(name) else f"[{js_string(name)}]"


@dataclass(frozen=True)
class Language:
    string: Callable[[str], str]
    key: Callable[[str], str]
    atom: Callable[[Any], str]
    indent: str

    def literal(self, value: Any, depth: int = 0) -> str:
        if isinstance(value, dict):
            ends, parts = (
                "{}",
                [f"{self.key(k)}: {self.literal(v, depth + 1)}" for k, v in value.items()],
            )
        elif isinstance(value, list):
            ends, parts = "[]", [self.literal(member, depth + 1) for member in value]
        else:
            return self.string(value) if isinstance(value, str) else self.atom(value)
        inline = ", ".join(parts) if len(parts) < 4 else "\n"
        if len(inline) + depth * len(self.indent) <= _WIDEST_INLINE and "\n" not in inline:
            return ends[0] + inline + ends[1]
        lines = "".join(f"{self.indent * (depth + 1)}{part},\n" for part in parts)
        return f"{ends[0]}\n{lines}{self.indent * depth}{ends[1]}"


JAVASCRIPT = Language(js_string, js_key, json.dumps, "  ")
PYTHON = Language(quoted, quoted, repr, "    ")
