import csv
import io
import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covel_desktop.bench.cases.labels import BLANK
from covel_desktop.bench.cases.mapping import CaseMapping
from covel_desktop.contract.errors import CovelError
from tests.bench.cases.case_files import TEXT, check, pairs, problems, table_of, write
from tests.support.strategies import json_values

CLEAN = "text,intent\n我向守卫打听码头怎么走。,talk\n我拔剑冲向强盗。,fight\n"
CASES = [("我向守卫打听码头怎么走。", 0), ("我拔剑冲向强盗。", 1)]
RECORDS = [{"text": text, "intent": ["talk", "fight"][label]} for text, label in CASES]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)

SAME_CASES = {
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "gbk.csv": CLEAN.encode("gbk"),
    "unicode.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "semicolons.csv": CLEAN.replace(",", ";"),
    "bars.csv": CLEAN.replace(",", "|"),
    "tabs.csv": CLEAN.replace(",", "\t"),
    "commas.tsv": CLEAN,
    "spaced.csv": CLEAN.replace(",", ", "),
    "stated.csv": "sep=;\n" + CLEAN.replace(",", ";"),
    "title.csv": "Cases, as of May\n\n" + CLEAN,
    "title-like-the-column.csv": "Text,\n" + CLEAN,
    "CAPITALS.CSV": CLEAN.replace("text,intent", " TEXT ,Intent"),
    "empty-rows.csv": "\n" + CLEAN.replace("\n", "\n,\n\n"),
    "trailing-commas.csv": CLEAN.replace("\n", ",,\n"),
    "list.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "lines.json": LINES,
    "list.jsonl": json.dumps(RECORDS),
    "bom.jsonl": LINES.encode("utf-8-sig"),
    "gbk.jsonl": LINES.encode("gbk"),
    "gaps.jsonl": LINES.replace("\n", "\r\n\r\n"),
    "capitals.jsonl": LINES.replace("intent", "Intent", 1),
}
REFUSED = {
    "empty.csv": ("\n,\n", "It is empty"),
    "empty.json": (" ", "It is empty"),
    "no-column.csv": ("line,intent\nHi,talk\n", "Its columns are: line, intent"),
    "name-in-a-cell.csv": ("line,type\nHi,text\nHo,text\n", "No column is named “text”"),
    "twice.csv": ("text,text\na,b\n", "Two columns are named"),
    "open-quote.csv": ('text,intent\nHi,talk\n"Halt,talk\nHo,talk\n', "Row 3: A quote"),
    "broken.jsonl": (LINES + '\n{"text": }\n', "Row 4: It is not valid JSON"),
    "numbers.json": ("[1]", "Row 1: This must be a group"),
    "object.json": ('{"text": "Hi"}', "must be a list of cases"),
    "broken.xlsx": (b"PK\x03\x04 and no more", "not a workbook"),
    "locked.xlsx": (b"\xd0\xcf\x11\xe0" + bytes(600), "Remove any password"),
}


@pytest.mark.parametrize("name", SAME_CASES)
def test_the_same_cases_however_they_were_saved(tmp_path, name):
    assert pairs(check(write(tmp_path / name, SAME_CASES[name]))) == CASES


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause(tmp_path, name):
    content, cause = REFUSED[name]
    with pytest.raises(CovelError) as caught:
        check(write(tmp_path / name, content))
    assert cause in caught.value.message


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("守卫", "gbk"), ("我向守衛打聽碼頭怎麼走。", "big5"), ("Un café, s’il vous plaît", "cp1252")],
)
def test_a_legacy_encoding_is_found(tmp_path, text, encoding):
    path = write(tmp_path / "a.csv", f'text,intent\n"{text}",talk\n'.encode(encoding))
    assert pairs(check(path)) == [(text, 0)]


def test_a_named_encoding_is_obeyed(tmp_path):
    path = write(tmp_path / "a.csv", "text\nПривет\n".encode("cp1251"))
    assert check(path, replace(TEXT, encoding="cp1251")).cases.states == ["Привет"]
    with pytest.raises(CovelError, match="cannot be read as utf-8"):
        check(path, replace(TEXT, encoding="UTF8"))
    with pytest.raises(CovelError, match="is not an encoding"):
        check(path, replace(TEXT, encoding="klingon"))


def test_notes_as_wide_as_the_header_may_stand_above_it(tmp_path):
    path = write(tmp_path / "a.csv", "Author,Lin\n\ntext,note\nHi,first\n")
    assert check(path).cases.states == ["Hi"]


def test_rows_are_numbered_as_a_spreadsheet_does(tmp_path):
    path = write(tmp_path / "a.csv", 'sep=,\nTitle\n\ntext,intent\n"a\nb",talk\n\nc,tlak\n')
    checked = check(path)
    assert checked.cases.facts.rows.tolist() == [4]
    assert list(problems(checked)) == [6]


def test_cell_text_is_kept_exactly(tmp_path):
    texts = ["007", "1.50", "NA", "null", "TRUE", " padded ", "=1+1", "'=1", '{"a": 1}', "a\xa0b"]
    path = write(tmp_path / "a.csv", "text,intent\n" + "".join(f"{t},talk\n" for t in texts))
    assert check(path).cases.states == texts


def test_a_plain_tsv_line_may_start_with_a_quote(tmp_path):
    path = write(tmp_path / "a.tsv", 'text\tintent\n"Halt!" I shout\ttalk\n')
    assert pairs(check(path)) == [('"Halt!" I shout', 0)]


def test_a_ragged_row_is_a_problem_when_it_could_change_what_is_read(tmp_path):
    content = "intent,text,note\ntalk,Hi\ntalk,Well, well, well\ntalk\ntalk,Ho,,,\n"
    checked = check(write(tmp_path / "a.csv", content))
    assert checked.cases.states == ["Hi", "Ho"]
    assert list(problems(checked)) == [3, 4]
    assert "4 cells, and the header has 3" in problems(checked)[3]


def test_only_the_state_columns_make_an_object(tmp_path):
    path = write(tmp_path / "a.csv", "Scene,Text,intent,note\ngate,Hi,talk,secret\n")
    mapping = CaseMapping(state=("text", "scene"), is_object=True)
    assert json.dumps(check(path, mapping).cases.states) == '[{"text": "Hi", "scene": "gate"}]'


def test_json_cells_keep_their_types(tmp_path):
    records = [{"text": {"b": 1, "a": [2]}, "rude": True}, {"text": 5, "rude": None}, {"text": "x"}]
    checked = check(write(tmp_path / "a.json", json.dumps(records)))
    assert pairs(checked, "rude") == [({"b": 1, "a": [2]}, 1), ("5", BLANK), ("x", BLANK)]


@pytest.mark.parametrize("name", ["crlf.csv", "list.json", "gaps.jsonl"])
def test_too_many_cases_are_refused(tmp_path, monkeypatch, name):
    def limit(count):
        for module in ("table", "json_rows"):
            monkeypatch.setattr(f"covel_desktop.bench.cases.{module}.MOST_CASES", count)

    path = write(tmp_path / name, SAME_CASES[name])
    limit(2)
    assert len(table_of(path)) == 2
    limit(1)
    with pytest.raises(CovelError, match="more than 1 case"):
        table_of(path)


def test_a_state_is_limited_in_bytes(tmp_path):
    path = write(tmp_path / "a.csv", f"text\n{'a' * 2**20}\n{'守' * (2**20 // 3 + 1)}\n")
    assert problems(check(path)) == {3: "The state is larger than 1 MB."}


@settings(max_examples=60)
@given(
    st.lists(st.text(",;\t|\"\r\n' a守=\\", min_size=1).filter(str.strip), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_whatever_csv_writes_is_read_back(tmp_path_factory, texts, delimiter):
    content = io.StringIO()
    rows = [("text", "intent"), *((text, "talk") for text in texts)]
    csv.writer(content, delimiter=delimiter).writerows(rows)
    path = write(tmp_path_factory.getbasetemp() / "written.csv", content.getvalue())
    assert pairs(check(path)) == [(text, 0) for text in texts]


@settings(max_examples=150)
@given(
    st.binary(max_size=30)
    | st.lists(st.sampled_from(["text", "intent", "sep=", *',;\t"\r\n {}[]:1\0'])).map("".join)
    | json_values.map(lambda value: json.dumps([{"text": value, "rude": value}])),
    st.sampled_from(["csv", "tsv", "json", "jsonl"]),
)
def test_any_content_is_read_or_refused_without_a_crash(tmp_path_factory, content, suffix):
    with suppress(CovelError):
        check(write(tmp_path_factory.getbasetemp() / f"any.{suffix}", content))
