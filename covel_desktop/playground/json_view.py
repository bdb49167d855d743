"""The draft as one JSON text that can be edited."""

from dataclasses import dataclass, replace

from covel_desktop.contract.errors import CovelError, Place
from covel_desktop.contract.jsontext import JsonError, json_lines, parse_json, pretty_json
from covel_desktop.contract.questions import RequestError
from covel_desktop.i18n import tr
from covel_desktop.playground.documents import from_document, to_document
from covel_desktop.playground.draft import Draft, Spot, Value

# Past these, Qt's editor takes longer over a key than anyone can type.
MOST_CHARACTERS = 100_000
LONGEST_LINE = 20_000


@dataclass(frozen=True)
class Fault:
    message: str
    line: int
    offset: int | None = None


def is_too_large(text: str) -> bool:
    if len(text) <= LONGEST_LINE or len(text) > MOST_CHARACTERS:
        return len(text) > MOST_CHARACTERS
    return max(map(len, text.split("\n"))) > LONGEST_LINE


def hides_state(draft: Draft) -> bool:
    text = draft.state.text
    return is_too_large(text) if draft.state.kind == "json" else len(text) > LONGEST_LINE


def as_json_text(draft: Draft) -> str:
    """Raises `DraftError` while the forms hold what JSON cannot say."""
    if draft.unread_json is not None:
        return draft.unread_json
    is_hidden = hides_state(draft)
    document = to_document(replace(draft, state=Value()) if is_hidden else draft)
    if is_hidden:
        del document["state"]
    # Qt's editor would turn these two into line breaks.
    return pretty_json(document).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def with_json_text(draft: Draft, text: str) -> tuple[Draft, Fault | None]:
    """A text that cannot be read is kept beside the forms, which stay as they were."""
    try:
        document = parse_json(text)
        keeps_state = hides_state(draft) and isinstance(document, dict) and "state" not in document
        if not keeps_state:
            return from_document(document, draft), None
        read = from_document({"state": ""} | document, replace(draft, state=Value()))
        outer = draft.outer if read.outer == draft.outer else read.outer
        return replace(read, state=draft.state, outer=outer), None
    except CovelError as error:
        return replace(draft, unread_json=text), _fault(error, text)


def line_of(draft: Draft, spot: Spot, text: str) -> int:
    """Where a field of the forms is in their JSON."""
    place: Place = (spot.field,)
    if spot.question is not None and spot.question < len(draft.questions):
        question = draft.questions[spot.question]
        place = ("questions", question.name)
        if spot.row is not None and spot.row < len(question.rows):
            place += (
                "criteria",
                spot.row if question.type == "score" else question.rows[spot.row].name,
            )
        elif spot.field != "name":
            place += ("instructions" if spot.field == "instructions" else "criteria",)
    return _nearest_line(text, place)


def _fault(error: CovelError, text: str) -> Fault:
    if isinstance(error, RequestError):
        line = _nearest_line(text, error.place)
        return Fault(tr("Line {line}: {text}", line=line, text=error.message), line)
    offset = error.offset if isinstance(error, JsonError) else None
    return Fault(error.message, text.count("\n", 0, offset or 0) + 1, offset)


def _nearest_line(text: str, place: Place) -> int:
    lines = json_lines(text)
    return next(lines[place[:n]] for n in range(len(place), -1, -1) if place[:n] in lines)
