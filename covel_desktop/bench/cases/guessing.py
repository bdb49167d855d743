"""A first guess at which column holds what, for the user to confirm."""

from collections.abc import Mapping
from dataclasses import replace

from covel_desktop.bench.cases.labels import BLANK, Vocabulary, vocabularies
from covel_desktop.bench.cases.mapping import CaseMapping, label_names
from covel_desktop.bench.cases.table import Cell, Table, folded
from covel_desktop.contract.jsontext import as_text
from covel_desktop.contract.questions import Question
from covel_desktop.structured.tasks import SHOULD_REFUSE

_SAMPLE = 200
_STATE_NAMES = ("state", "text", "input", "状态", "文本", "输入", "内容")
_LEAST_READABLE = 0.7


def guess_mapping(
    table: Table, questions: Mapping[str, Question], earlier: CaseMapping
) -> CaseMapping:
    """Whatever the earlier mapping says stands, if this table has those columns."""
    pairs = zip(table.names, table.columns, strict=True)
    samples = {name: column[:_SAMPLE] for name, column in pairs if name.strip()}
    spelling = {folded(name): name for name in samples}

    def present(*names: str) -> list[str]:
        return [spelling[folded(name)] for name in names if folded(name) in spelling]

    is_same_state = len(present(*earlier.state)) == len(earlier.state)
    # A long text that every row repeats is a setting, not the case.
    wordiest = sorted(samples, key=lambda name: -sum(map(len, {*map(as_text, samples[name])})))
    state = present(*earlier.state) if is_same_state else (present(*_STATE_NAMES) + wordiest)[:1]
    named = {n: present(earlier.labels.get(n, n), *label_names(n)) for n in questions}
    labels = {name: found[0] for name, found in named.items() if found and found[0] not in state}
    free = [name for name in samples if name not in (*state, *labels.values())]
    fitting = {
        name: [column for column in free if _holds_labels(samples[column], vocabulary)]
        for name, vocabulary in vocabularies(questions).items()
        # Any yes/no column would fit it, and turn right answers into missed refusals.
        if name not in labels and name != SHOULD_REFUSE
    }
    for name, columns in fitting.items():
        # Between two yes/no columns, or two yes/no questions, a guess would be a coin toss.
        if len(columns) == 1 and list(fitting.values()).count(columns) == 1:
            labels[name] = columns[0]
    return replace(
        earlier,
        state=tuple(state) or ("state",),
        is_object=earlier.is_object and is_same_state,
        labels=labels,
        slices=tuple(present(*earlier.slices)),
        roles={role: found[0] for role, name in earlier.roles.items() if (found := present(name))},
    )


def _holds_labels(cells: list[Cell], vocabulary: Vocabulary) -> bool:
    read = [place for place in vocabulary.read_all(cells) if place != BLANK]
    return bool(read) and sum(place >= 0 for place in read) >= _LEAST_READABLE * len(read)
