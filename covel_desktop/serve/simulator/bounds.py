"""A number within a JSON schema's bounds."""

import math
from fractions import Fraction
from typing import Any


def is_within(schema: dict[str, Any], number: float) -> bool:
    return bool(
        schema.get("minimum", -math.inf) <= number <= schema.get("maximum", math.inf)
        and schema.get("exclusiveMinimum", -math.inf) < number
        and schema.get("exclusiveMaximum", math.inf) > number
    )


def number_within(schema: dict[str, Any], is_whole: bool, variant: int) -> float | None:
    """The lowest multiple allowed; with no lower bound, 1 if it may be."""
    lows = [schema[name] for name in ("minimum", "exclusiveMinimum") if name in schema]
    highs = [schema[name] for name in ("maximum", "exclusiveMaximum") if name in schema]
    unit = Fraction(str(schema.get("multipleOf", 1)))
    if is_whole:
        unit = Fraction(unit.numerator)
    candidates = [] if lows else [(1 + variant) * unit]
    if lows:
        least = math.ceil(Fraction(str(max(lows))) / unit)
        first = least if is_within(schema, float(least * unit)) else least + 1
        candidates.append((first + variant) * unit)
    if highs:
        most = math.floor(Fraction(str(min(highs))) / unit)
        last = most if is_within(schema, float(most * unit)) else most - 1
        candidates.append((last - variant) * unit)
    if lows and highs and not is_whole and "multipleOf" not in schema:
        candidates.append(Fraction(max(lows) + (min(highs) - max(lows)) / (2 + variant)))
    numbers = (int(one) if one.denominator == 1 else float(one) for one in candidates)
    return next((number for number in numbers if is_within(schema, number)), None)
