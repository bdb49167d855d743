"""Which parts of an exchange's JSON are words that may be masked, and which are its structure."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from covel_desktop.contract.masking import MASK
from covel_desktop.recordings.covering import cover_number, cover_text

IDENTIFIER = re.compile(r"\$?[A-Za-z_][A-Za-z0-9_./-]*")

_KEYWORD_FIELDS = {
    *("type", "object", "role", "status", "code", "error_type", "format", "class"),
    *("finish_reason", "finishReason", "stop_reason", "blockReason", "reason"),
    *("effort", "reasoning_effort", "thinkingLevel", "responseMimeType"),
}
_FREE_FIELDS = {
    *("state", "instructions", "criteria", "legend", "args", "arguments"),
    *("enum", "const", "default", "examples"),
}
_COMPARED_IN_RULES = {"is", "isNot", "in"}
_NAMING_FIELDS = {"questions", "answers", "probabilities", "confidence", "properties", "$defs"}
_FIXED_NAME = re.compile("true|false|[0-9]")
_PART_NUMBERS = ("index", "output_index", "content_index", "thought")


class Zone(Enum):
    PROTOCOL = auto()
    """Names, numbers and keywords are the protocol's own."""
    NAMES = auto()
    """The user chose the names, and under each the protocol goes on."""
    FREE = auto()
    """All of it is the user's or the model's."""


@dataclass
class Leaf:
    """A string that may be masked."""

    parent: Any
    key: str | int
    name: str
    part: tuple[str, ...]
    """Equal for the pieces of one text in a stream."""
    found: set[int] = field(default_factory=set)

    @property
    def text(self) -> str:
        text: str = self.parent[self.key]
        return text


@dataclass(frozen=True)
class Masker:
    pattern: re.Pattern[str]
    zone: Zone
    tools: Collection[str] = ()
    """Their names cannot hold a mask, so they count as structure."""

    def leaves(self, holder: list[Any]) -> Iterator[Leaf]:
        """Of the one value in `holder`, in order. Names and numbers are masked on the way."""
        kind = holder[0].get("type") if isinstance(holder[0], dict) else None
        waiting = [(Leaf(holder, 0, "", (str(kind),)), self.zone)]
        # Without recursion, since a server chooses the depth.
        while waiting:
            leaf, zone = waiting.pop()
            value = leaf.parent[leaf.key]
            if isinstance(value, dict):
                waiting += reversed([*self._members(value, leaf.part, zone)])
            elif isinstance(value, list):
                inner = Zone.PROTOCOL if zone is Zone.NAMES else zone
                places = reversed(range(len(value)))
                waiting += [(Leaf(value, n, leaf.name, leaf.part), inner) for n in places]
            elif isinstance(value, str):
                if zone is Zone.FREE or not self._settle(leaf):
                    yield leaf
            elif type(value) in (int, float) and (
                zone is Zone.FREE or leaf.name in _COMPARED_IN_RULES
            ):
                leaf.parent[leaf.key] = cover_number(value, self.pattern)

    def _members(
        self, value: dict[str, Any], part: tuple[str, ...], zone: Zone
    ) -> Iterator[tuple[Leaf, Zone]]:
        part += tuple(str(value[name]) for name in _PART_NUMBERS if name in value)
        members = list(value.items())
        value.clear()
        for name, member in members:
            is_ours = _FIXED_NAME.fullmatch(name) or (
                zone is Zone.PROTOCOL and IDENTIFIER.fullmatch(name)
            )
            key = name if is_ours else cover_text(name, self.pattern)
            while key in value:
                key += MASK
            value[key] = member
            leaf = Leaf(value, key, "" if zone is Zone.NAMES else name, (*part, name))
            yield leaf, _zone_of(name, member, zone)

    def _settle(self, leaf: Leaf) -> bool:
        """Whether it is a keyword, or a tool's name, after which a rule may name an argument."""
        tool, dot, argument = leaf.text.partition(".")
        if leaf.name in ("name", "argument") and tool in self.tools:
            leaf.parent[leaf.key] = tool + dot + cover_text(argument, self.pattern)
            return True
        # In an event, `reasoning` is what the model thought; in a task it is a setting.
        is_setting = leaf.part[-2:] == ("task", "reasoning")
        return (is_setting or leaf.name in _KEYWORD_FIELDS) and bool(
            IDENTIFIER.fullmatch(leaf.text)
        )


def _zone_of(name: str, member: Any, outer: Zone) -> Zone:
    if outer is not Zone.PROTOCOL:
        return Zone.PROTOCOL if outer is Zone.NAMES else Zone.FREE
    if name in _FREE_FIELDS or (name == "input" and isinstance(member, dict)):
        return Zone.FREE
    return Zone.NAMES if name in _NAMING_FIELDS else Zone.PROTOCOL
