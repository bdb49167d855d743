import pytest

from covel_desktop.contract.errors import CovelError
from covel_desktop.recordings.reading import read_fixture
from tests.recordings.make_fixtures import EXCHANGES

SAMPLE = EXCHANGES / "simulated-structured-judge-anthropic.ndjson"
TEXT = SAMPLE.read_text("utf-8")
LINES = TEXT.splitlines(keepends=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \r\n\r\n"])
def test_however_it_was_saved(tmp_path, encoding, line_end):
    (path := tmp_path / "a.ndjson").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    assert read_fixture(path) == read_fixture(SAMPLE)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("\n", "Line 1: It is empty."),
        ('{"state": ""}', "Line 1: This is not the header of a fixture."),
        ("".join(LINES[:4]), "Line 4: The text ends too early."),
        ("".join([*LINES[:3], "\n{oops\n"]), "Not valid JSON at line 5, column 2."),
        ("".join([*LINES[:3], "NaN"]), "Line 4: NaN is not a JSON value."),
        ("".join([*LINES[:2], *LINES[3:]]), "Line 3: type: This must be one of: response, end."),
        (TEXT + TEXT, f"Line {len(LINES) + 1}: A fixture holds one exchange"),
        (TEXT.replace('"format":1', '"format":2'), "Line 1: format: A newer Covel Desktop"),
        (TEXT.replace("anthropic-messages", "x"), "Line 1: protocol: This must be one of"),
        (TEXT.replace('"completed"', '"ok"'), "Line 1: expected.outcome: This must be one of"),
        (TEXT.replace('"choice"', '"pick"', 1), "Line 1: asked.questions.intent: “type” must be"),
        (TEXT.replace('"schema"', '"x"', 1), "Line 1: asked.judging.format: This must be one of"),
        (TEXT.replace(":200", ':"200"'), "Line 3: status: This must be a whole number."),
        (TEXT + " " * 2**24, "It is larger than 16 MB."),
    ],
    ids=lambda given: given[:30],
)
def test_an_error_names_the_file_and_the_line(tmp_path, text, complaint):
    (path := tmp_path / "a.ndjson").write_text(text, "utf-8")
    with pytest.raises(CovelError) as caught:
        read_fixture(path)
    assert caught.value.message.startswith(f"{path}: {complaint}")
