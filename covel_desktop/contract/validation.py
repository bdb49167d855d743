"""pydantic's findings as translated sentences. They never quote the value, which may be a key."""

from collections.abc import Iterator

from pydantic_core import ErrorDetails, ValidationError

from covel_desktop.contract.errors import Place
from covel_desktop.i18n import mark, tr

_FINDINGS = {
    "missing": mark("This is required, but missing."),
    "extra_forbidden": mark("This field is not allowed here."),
    "string_type": mark("This must be text in quotes."),
    "string_too_short": mark("This cannot be empty."),
    "string_unicode": mark("This holds a broken Unicode character."),
    "int_type": mark("This must be a whole number."),
    "float_type": mark("This must be a number."),
    "finite_number": mark("This must be a number."),
    "list_type": mark("This must be a list."),
    "dict_type": mark("This must be a group of named fields."),
    "model_type": mark("This must be a group of named fields."),
    "model_attributes_type": mark("This must be a group of named fields."),
    "greater_than": mark("This must be more than {gt}."),
    "greater_than_equal": mark("This must be at least {ge}."),
    "less_than_equal": mark("This must be at most {le}."),
    "literal_error": mark("This must be one of: {expected}."),
}
_OTHER_FINDING = mark("This value is not allowed.")


def findings(error: ValidationError) -> Iterator[tuple[Place, str]]:
    for finding in error.errors(include_url=False, include_input=False):
        yield finding["loc"], _explain(finding)


def dotted(place: Place) -> str:
    """A place as it would be written in JavaScript: `models[0].ref`."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
    return "".join(steps).removeprefix(".")


def _explain(finding: ErrorDetails) -> str:
    context = finding.get("ctx", {})
    if finding["type"] == "value_error":
        return str(context["error"])
    if "expected" in context:
        context = {"expected": context["expected"].replace(" or ", ", ").replace("'", "")}
    return tr(_FINDINGS.get(finding["type"], _OTHER_FINDING), **context)
