"""Files of cases, read and saved as the command line and the window do it."""

import openpyxl

from covel_desktop.bench.cases.checking import check_cases
from covel_desktop.bench.cases.files import read_table
from covel_desktop.bench.cases.mapping import CaseMapping
from covel_desktop.contract.questions import parse_request

QUESTIONS = parse_request(
    {
        "state": "",
        "questions": {
            "intent": {
                "type": "choice",
                "instructions": "What does the player want?",
                "criteria": {"talk": "交谈", "fight": "动武", "other": "以上都不是"},
            },
            "anger": {
                "type": "score",
                "instructions": "How angry?",
                "criteria": ["calm", "annoyed", "furious"],
            },
            "rude": {"type": "boolean", "instructions": "Is it rude?"},
        },
    }
).questions
TEXT = CaseMapping(state=("text",))


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_workbook(path, cells=None, **sheets):
    """`cells` go on the last sheet, by address."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for address, value in (cells or {}).items():
        sheet[address] = value
    book.save(path)
    return path


def table_of(path, mapping=TEXT):
    return read_table(path, mapping.hints(QUESTIONS))


def check(path, mapping=TEXT, hide_keys=str):
    return check_cases(table_of(path, mapping), mapping, QUESTIONS, hide_keys)


def pairs(checked, question="intent"):
    checked.require_clean()
    labels = checked.cases.facts.labels[question].tolist()
    return list(zip(checked.cases.states, labels, strict=True))


def problems(checked):
    return {problem.row: problem.text for problem in checked.problems.values()}
