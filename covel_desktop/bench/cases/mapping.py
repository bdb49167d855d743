"""Which column holds what: the `cases` of a question set, and its meaning for one table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic_core import ValidationError

from covel_desktop.bench.cases.labels import BLANK, UNREADABLE, kinds
from covel_desktop.bench.cases.table import Hints, Table, folded
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.punctuation import full_width_advice
from covel_desktop.contract.questions import RequestError
from covel_desktop.contract.shapes import FILLED, fields, list_of, map_of, validator
from covel_desktop.contract.validation import findings
from covel_desktop.i18n import listing, mark, shorten, tr
from covel_desktop.structured.tasks import EXPECTED_TOOL, SHOULD_REFUSE, Task

ROLES = {
    "kind": mark("Kind"),
    "source": mark("Source"),
    "reason": mark("Why it is here"),
    "dispute": mark("Dispute"),
}

_USUAL_NAMES = {
    "kind": ("kind", "case kind", "类型", "类别", "样例类型"),
    "source": ("source", "case source", "来源"),
    "reason": ("reason", "case reason", "收录原因"),
    "dispute": ("dispute", "case dispute", "争议"),
}
_OTHER_LABEL_NAMES = {
    SHOULD_REFUSE: ("should refuse", "应拒答", "应该拒答", "是否拒答"),
    EXPECTED_TOOL: ("expected tool", "预期工具"),
}
_validate = validator(
    fields(
        {},
        {
            **dict.fromkeys(("file", "encoding", "sheet", *ROLES), FILLED),
            "state": list_of(FILLED),
            "labels": map_of(FILLED),
            "slices": list_of(FILLED),
        },
    )
)


@dataclass(frozen=True)
class CaseMapping:
    file: str = ""
    state: tuple[str, ...] = ("state",)
    is_object: bool = False
    """Whether the state is an object of its columns, not the text of its one column."""
    labels: dict[str, str] = field(default_factory=dict)
    slices: tuple[str, ...] = ()
    roles: dict[str, str] = field(default_factory=dict)
    encoding: str = ""
    sheet: str = ""

    @staticmethod
    def of(outer: Mapping[str, Any]) -> "CaseMapping":
        """From a question set."""
        given = outer.get("cases", {})
        is_object = isinstance(given, dict) and isinstance(given.get("state"), list)
        if isinstance(given, dict) and "state" in given and not is_object:
            given = given | {"state": [given["state"]]}
        try:
            read = _validate(given)
        except ValidationError as error:
            place, finding = next(findings(error))
            raise RequestError(("cases", *place), finding) from None
        if read.get("state") == []:
            raise RequestError(("cases", "state"), tr("This cannot be empty."))
        return CaseMapping(
            read.get("file", ""),
            tuple(read.get("state", ["state"])),
            is_object,
            read.get("labels", {}),
            tuple(read.get("slices", ())),
            {role: read[role] for role in ROLES if role in read},
            read.get("encoding", ""),
            read.get("sheet", ""),
        )

    def to_json(self, earlier: Any = None) -> dict[str, Any]:
        """Keys of `earlier` that are not ours are kept."""
        ours = {
            "file": self.file,
            "state": list(self.state) if self.is_object else self.state[0],
            "labels": self.labels,
            "slices": list(self.slices),
            **{role: self.roles.get(role) for role in ROLES},
            "encoding": self.encoding,
            "sheet": self.sheet,
        }
        merged = {"file": ""} | (earlier if isinstance(earlier, dict) else {}) | ours
        return {key: value for key, value in merged.items() if value or key not in ours}

    def hints(self, questions: Iterable[str]) -> Hints:
        others = (*(self.labels.get(name, name) for name in questions), *self.slices)
        return Hints(self.state, others, self.encoding, self.sheet)


def label_names(question: str) -> tuple[str, ...]:
    """Of the column that it reads unless it is told otherwise."""
    return question, *_OTHER_LABEL_NAMES.get(question, ())


def with_state_for(outer: dict[str, Any], task: Task, names: Sequence[str]) -> dict[str, Any]:
    """The state becomes the columns that a task names. `names` are those that its cases have."""
    mapping, wanted = CaseMapping.of(outer), {*map(folded, task.columns)}
    answers = [*task.exact_fields, *mapping.labels.values()]
    answers += [name for question in task.request.questions for name in label_names(question)]
    if not wanted:
        return outer
    if mapping.file or names:
        has_them = mapping.is_object and {*task.columns} <= {*mapping.state}
        is_lacking = mapping.file and not wanted <= {*map(folded, names)}
        # Neither an answer nor a column that only a rule reads may reach the model unasked.
        would_leak = task.sends_whole_state or not wanted.isdisjoint(map(folded, answers))
        if has_them or is_lacking or would_leak:
            return outer
    mapping = replace(mapping, state=tuple(task.columns), is_object=True)
    return outer | {"cases": mapping.to_json(outer.get("cases"))}


@dataclass(frozen=True)
class Layout:
    """The name of each column in the table's own spelling, or the one that it would be given."""

    state: list[str]
    labels: dict[str, str]
    roles: dict[str, str]
    slices: list[str]


def lay_out(table: Table, mapping: CaseMapping, questions: Iterable[str]) -> Layout:
    """Raises for a column that the set names and the file lacks."""

    def spelled(name: str) -> str | None:
        place = table.find(name)
        return None if place is None else table.names[place]

    def required(name: str) -> str:
        if (found := spelled(name)) is None and table.digest:
            raise _no_column(table, name)
        return found or name

    def free(names: Iterable[str], fallback: str) -> str:
        usable = [name for name in names if (spelled(name) or name) not in taken]
        taken.append(next(filter(None, map(spelled, usable)), next(iter(usable), fallback)))
        return taken[-1]

    questions = list(questions)
    if strays := [name for name in mapping.labels if name not in questions]:
        raise RequestError(("cases", "labels", strays[0]), tr("No question has this name."))
    state = [required(name) for name in mapping.state]
    labels = {name: required(column) for name, column in mapping.labels.items()}
    roles = {role: required(column) for role, column in mapping.roles.items()}
    if leaked := [column for column in labels.values() if column in state]:
        raise CovelError(
            tr("“{name}” is both a label and part of the state.", name=leaked[0]),
            tr("The model would be sent the answer."),
        )
    taken = [*state, *labels.values(), *roles.values()]
    labels = {
        name: labels.get(name) or free(label_names(name), f"{name} label") for name in questions
    }
    taken += [
        name for name in map(spelled, _USUAL_NAMES["kind"]) if name and _is_no_kind(table, name)
    ]
    roles = {role: roles.get(role) or free(_USUAL_NAMES[role], f"_{role}") for role in ROLES}
    return Layout(state, labels, roles, [required(name) for name in mapping.slices])


def _is_no_kind(table: Table, name: str) -> bool:
    """A column can be called “kind” and mean something else."""
    places = set(kinds().read_all(table.columns[table.names.index(name)]))
    return UNREADABLE in places and places <= {UNREADABLE, BLANK, 0}


def _no_column(table: Table, name: str) -> CovelError:
    names = [shorten(one.strip(), 30) for one in table.names if one.strip()]
    return CovelError(
        tr("No column is named “{name}”.", name=name),
        (len(names) == 1 and full_width_advice(names[0]))
        or tr("Its columns are: {names}.", names=listing(names, 12)),
    )
