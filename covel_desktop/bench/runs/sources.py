"""Reading a saved question set or task, with its cases."""

from dataclasses import replace
from pathlib import Path

from covel_desktop.bench.cases.checking import check_cases
from covel_desktop.bench.cases.files import in_file, read_table
from covel_desktop.bench.cases.mapping import CaseMapping
from covel_desktop.bench.cases.saving import cases_path
from covel_desktop.bench.runs.jobs import Source
from covel_desktop.contract.errors import CovelError
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr
from covel_desktop.playground.question_sets import open_set


def read_source(
    path: Path, home: Home, cases: str | None = None, encoding: str = "", sheet: str = ""
) -> Source:
    """Raises if any row has a problem. The last three take the place of the set's own."""
    request, task, document = open_set(path)
    try:
        mapping = CaseMapping.of(document)
    except CovelError as error:
        raise in_file(path, error) from None
    if not (cases or mapping.file):
        raise CovelError(
            tr("This set names no file of cases."), tr("Add “cases” to it, or give --cases FILE.")
        )
    file = Path(cases) if cases else cases_path(str(path), mapping)
    # The set's encoding and sheet are about its own file.
    is_own = file.resolve() == cases_path(str(path), mapping).resolve()
    mapping = replace(
        mapping,
        encoding=encoding or mapping.encoding * is_own,
        sheet=sheet or mapping.sheet * is_own,
    )
    table = read_table(file, mapping.hints(request.questions))
    try:
        checked = check_cases(table, mapping, request.questions, home.hide_keys)
        checked.require_clean()
    except CovelError as error:
        raise in_file(file, error) from None
    name, paths = str(document.get("name") or path.stem), (path.resolve(), file.resolve())
    return Source(request, checked, name, str(paths[0]), str(paths[1]), task, document)
