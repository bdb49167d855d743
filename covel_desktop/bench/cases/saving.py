"""Saving edited cases: into their own file where that is provably harmless, else into a new one."""

from dataclasses import replace
from pathlib import Path

from covel_desktop.bench.cases import files
from covel_desktop.bench.cases.checking import RowProblem, ragged_rows
from covel_desktop.bench.cases.mapping import CaseMapping, Layout
from covel_desktop.bench.cases.worksheet import Worksheet
from covel_desktop.bundled import RESOURCES
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr
from covel_desktop.playground.question_sets import path_from


def cases_path(set_path: str, mapping: CaseMapping) -> Path:
    # A set that was written on Windows may have backslashes.
    return Path(set_path).parent / mapping.file.replace("\\", "/")


def save_cases(
    sheet: Worksheet, mapping: CaseMapping, layout: Layout, set_path: str, *, as_new: bool = False
) -> CaseMapping:
    """Returns the mapping that reads what was saved."""
    edited, folder = sheet.flattened(), Path(set_path).parent
    for index, text in ragged_rows(edited, layout):
        raise CovelError(
            RowProblem(edited.numbers[index], text).message,
            tr("Type its state again, or remove it, before saving."),
        )
    needed = [*layout.state, *mapping.labels.values(), *mapping.roles.values(), *layout.slices]
    if not mapping.file and (missing := [name for name in needed if edited.find(name) is None]):
        blanks = [[""] * len(edited) for _ in missing]
        edited = replace(edited, names=edited.names + missing, columns=edited.columns + blanks)
    stem = f"{Path(set_path).stem}.cases"
    path = cases_path(set_path, mapping)
    if mapping.file and not as_new and not path.resolve().is_relative_to(RESOURCES.resolve()):
        typed = [cell for edit in sheet.edits.rows for cell in (edit.cells or {}).values()]
        if files.save_in_place(
            path,
            sheet.table,
            edited,
            [*typed, *sheet.names[len(sheet.table.names) :]],
            mapping.hints(layout.labels),
        ):
            return mapping
        stem = f"{path.stem.removesuffix('.edited')}.edited"
    path = files.new_name(folder, stem, edited)
    files.save_as_new(path, edited)
    return replace(mapping, file=path_from(folder, path), encoding="", sheet="")
