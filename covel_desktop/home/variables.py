"""`${NAME}` in llm.toml, which the game replaces as plain text before parsing."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count

_VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
# Like the game's scan, this knows neither escapes nor multi-line strings.
_BEFORE_COMMENT = re.compile(r"""(?:[^#"']++|"[^"]*+"?|'[^']*+'?)*+""")
_LONG_PART = re.compile(r"[A-Za-z0-9._~-]{8,}")
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")


@dataclass(repr=False)
class Substitution:
    original: str
    text: str = ""
    undefined: list[tuple[str, int]] = field(default_factory=list)
    """Each name with its line."""
    used: set[str] = field(default_factory=set)
    _written: dict[str, str] = field(default_factory=dict)
    _values: dict[str, str] = field(default_factory=dict)

    def as_written(self, value: str) -> str:
        """A value from the parsed file, with its variables put back."""
        if value in self._written:
            return self._written[value]
        return value if value in self.original else self.conceal(value)

    def conceal(self, text: str, shortest: int = 1) -> str:
        """Put `${NAME}` wherever a substituted value of at least this length appears."""
        values = sorted((v for v in self._values if len(v) >= shortest), key=len, reverse=True)
        if not values:
            return text
        return re.sub("|".join(map(re.escape, values)), lambda found: self._values[found[0]], text)


def substitute(original: str, variables: Mapping[str, str]) -> Substitution:
    result = Substitution(original)

    def expand(text: str) -> str:
        return _VARIABLE.sub(lambda match: variables.get(match[1], match[0]), text)

    lines = original.split("\n")
    for index, line in enumerate(lines):
        scan = _BEFORE_COMMENT.match(line) if "${" in line else None
        if scan is None:
            continue
        for variable in _VARIABLE.finditer(scan[0]):
            result.used.add(variable[1])
            if variable[1] not in variables:
                result.undefined.append((variable[1], index + 1))
            elif value := variables[variable[1]].strip("\"'"):
                # Joining an address to its endpoint rewrites the whole, but leaves these parts.
                parts = (
                    _LONG_PART.findall(value) if "://" in value or "_API_KEY" in variable[1] else []
                )
                result._values |= dict.fromkeys([*parts, value], variable[0])
        for written in map("".join, _QUOTED.findall(scan[0])):
            if "${" in written and expand(written):
                result._written[expand(written)] = written
        lines[index] = expand(scan[0]) + line[scan.end() :]
    result.text = "\n".join(lines)
    return result


class VariableMask:
    """Swaps each `${NAME}` for digits, which are valid TOML wherever a variable can stand."""

    def __init__(self, text: str) -> None:
        unused = (str(number) for number in count(9_081_726_354) if str(number) not in text)
        self._prefix = next(unused)
        self._digits: dict[str, str] = {}

    def hide(self, text: str) -> str:
        def digits(found: re.Match[str]) -> str:
            return self._digits.setdefault(found[0], f"{self._prefix}{len(self._digits):07}")

        return _VARIABLE.sub(digits, text)

    def reveal(self, text: str) -> str:
        written = {digits: variable for variable, digits in self._digits.items()}
        return re.sub(rf"{self._prefix}\d{{7}}", lambda one: written.get(one[0], one[0]), text)
