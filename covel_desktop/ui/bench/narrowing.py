"""Which rows the table shows."""

import numpy as np

from covel_desktop.bench.cases.checking import Checked
from covel_desktop.bench.cases.table import Table
from covel_desktop.contract.jsontext import as_text
from covel_desktop.i18n import mark

FILTERS = {
    "all": mark("All cases"),
    "unlabelled": mark("Unlabelled"),
    "problems": mark("With problems"),
}


def narrowed(table: Table, checked: Checked, kind: str, search: str) -> list[int]:
    positions = list(checked.problems) if kind == "problems" else list(range(len(table)))
    if kind == "unlabelled":
        lacks = np.any([labels < 0 for labels in checked.cases.facts.labels.values()], axis=0)
        positions = np.delete(positions, list(checked.problems))[lacks].tolist()
    if wanted := search.strip().casefold():
        found = {
            position
            for cells in table.columns
            for position, cell in enumerate(cells)
            if cell is not None and wanted in as_text(cell).casefold()
        }
        positions = [position for position in positions if position in found]
    return positions
