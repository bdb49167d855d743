"""The parts of a JSON schema, and where its references lead."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import Any
from urllib.parse import unquote, urlsplit

from covel_desktop.contract.chat import Schema, subschemas
from covel_desktop.contract.errors import Place
from covel_desktop.i18n import tr

_DEEPEST_FIELD, _WIDEST_LEVEL = 5, 10_000
_REFERENCES = ("$ref", "$dynamicRef")
# These apply to the value itself, and not to something inside it.
_IN_PLACE = {"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"}


class Outline:
    """Of a schema that fits JSON Schema's own. Only `faults` copes with bad references."""

    def __init__(self, schema: Schema) -> None:
        self._root = schema
        self._parts = dict(_parts(schema, ()))
        self._by_fragment = {_pointer(place): place for place in self._parts} | {
            part[keyword]: place
            for place, part in self._objects()
            for keyword in ("$anchor", "$dynamicAnchor")
            if keyword in part
        }

    def faults(self) -> Iterator[tuple[Place, str]]:
        if not _is_address(self._root.get("$id", "")):
            yield ("$id",), tr("A JSON schema cannot have this value here.")
        leads: dict[Place, list[Place | None]] = {}
        for place, part in self._objects():
            for keyword in ("$id", "$schema") if place else ():
                if keyword in part:
                    yield (*place, keyword), tr("This field is not allowed here.")
            leads[place] = [(*place, *step) for step, _ in subschemas(part) if step[0] in _IN_PLACE]
            for keyword in filter(part.__contains__, _REFERENCES):
                if (target := self._target(part[keyword])) is None:
                    text = tr("This must lead to a part of the same schema, such as #/$defs/name.")
                    yield (*place, keyword), text
                leads[place].append(target)
        try:
            TopologicalSorter(leads).prepare()
        except CycleError as error:
            yield max(error.args[1], key=len), tr("This reference goes round in a circle.")

    def fields(self) -> dict[str, Schema]:
        """Each field of the reply by its dotted path, with those of the objects inside it."""
        found: dict[str, Schema] = {}
        level = {"": self._followed(self._root)}
        for _ in range(_DEEPEST_FIELD):
            inner = (
                (f"{path}.{name}" if path else name, self._followed(part))
                for path, outer in level.items()
                for name, part in outer.get("properties", {}).items()
                if name
            )
            level = dict(islice(inner, _WIDEST_LEVEL))
            found |= level
        return found

    def names_instead_of(self, path: str) -> list[str]:
        """If a dotted path names a field that is not there, those that are."""
        part = self._followed(self._root)
        while path:
            if "items" in part:
                part = self._followed(part["items"])
            known = part.get("properties", {})
            if path in known or not _IN_PLACE.isdisjoint(part) or "patternProperties" in part:
                break
            name, _, path = path.partition(".")
            if name not in known:
                return list(known)
            part = self._followed(known[name])
        return []

    def _objects(self) -> Iterator[tuple[Place, Schema]]:
        return ((place, part) for place, part in self._parts.items() if isinstance(part, dict))

    def _target(self, reference: str) -> Place | None:
        return self._by_fragment.get(unquote(reference[1:])) if reference[:1] == "#" else None

    def _followed(self, part: Any) -> Schema:
        """With what stands beside each reference on the way."""
        merged: Schema = {}
        while isinstance(part, dict):
            merged = part | merged
            target = self._target(part.get("$ref", ""))
            part = None if target is None else self._parts[target]
        return merged


def _parts(schema: Any, place: Place) -> Iterator[tuple[Place, Any]]:
    yield place, schema
    for step, part in subschemas(schema) if isinstance(schema, dict) else ():
        yield from _parts(part, (*place, *step))


def _pointer(place: Place) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in place)


def _is_address(text: str) -> bool:
    try:
        urlsplit(text)
    except ValueError:
        return False
    return True
