"""`runs`: stored runs, their comparisons and their exports."""

import csv
from html.parser import HTMLParser

import pytest

from tests.support.bench import Bench, by_state, changed, error, number_of, numbered, only, saying
from tests.support.homes import KEY, ONE_QUESTION, THREE_QUESTIONS, everything_in
from tests.support.servers import Response, simulated

HOSTILE = '"><script>alert(1)</script><img src=x onerror=y>{{ 7 }}[/bold]\x1b[2J'


@pytest.fixture
def bench(tmp_path, serve, command):
    return Bench(tmp_path, serve, command)


def test_list_rename_and_delete(bench, command, tmp_path):
    assert "no runs yet" in command("runs")[1]
    bench.write_cases([["state"], ["a private remark"]])
    bench.run()
    bench.write_cases(numbered(2))
    bench.run()
    bench.runs("rename", 1, " 第一次 ")
    bench.runs("rename", 1, " ", status=1)
    listed = [(one["run"], one["name"]) for one in bench.runs("list")["runs"]]
    assert listed == [("2", "Gates · evaluation"), ("1", "第一次")]
    bench.runs("delete", 1)
    assert "第一次" not in command("runs")[1]
    assert b"private remark" not in everything_in(tmp_path / "data")
    assert len(bench.attempts(2)) == 2


@pytest.mark.parametrize("action", [["show"], ["delete"], ["rename", "x"], ["compare", "8"]])
def test_a_run_that_does_not_exist(action, bench):
    assert "no such run" in bench.runs(action[0], 7, *action[1:], status=1)["error"]["message"]


def test_rescoring_finds_cases_in_any_order_and_makes_no_call(bench):
    bench.run()
    bench.write_cases([["state", "shut"], ["new", "no"], ["gate 4", ""], ["gate 0", "yes"]])
    document = bench.runs("rescore", 1, bench.set)
    figures = only(document)["questions"]["shut"]
    assert (figures["n"], figures["accuracy"], document["correctedLabels"]) == (7, 1, 2)
    assert (bench.runs("show", 1), len(bench.sent)) == (document, 8)
    bench.write_cases([["state", "shut"], ["new", "no"]])
    bench.runs("rescore", 1, bench.set, status=1)


@pytest.mark.parametrize(("cases", "verdict"), [(12, "not proven better"), (60, "better")])
def test_comparing_candidates(cases, verdict, bench, command):
    def rival_is_right(request):
        is_open = request.body["model"] == "rival" and number_of(request) % 4 == 0
        return saying(0.1 if is_open else 0.9, request)

    bench.write_cases(numbered(cases))
    bench.answer_with(rival_is_right)
    bench.run("--purpose", "evaluation", "--purpose", "other")
    found = bench.runs("compare", "1:evaluation", "1:other")["questions"]["shut"]
    assert (found["verdict"], found["change"], found["regressed"]) == (verdict, 0.25, 0)
    assert found["fixedRows"] == list(range(2, cases + 2, 4))
    assert verdict.capitalize() in command("runs", "compare", "1:evaluation", "1:other")[1]
    assert "1:other" in bench.runs("compare", 1, 1, status=1)["error"]["message"]


def test_comparing_runs_pairs_the_same_states(bench):
    bench.answer_with(by_state)
    bench.run()
    header, *rows = numbered(12)
    bench.write_cases([header, *rows[:1:-1]])
    bench.run()
    found = bench.runs("compare", 1, 2)["questions"]["shut"]
    assert (found["n"], found["fixed"], found["regressed"]) == (6, 0, 0)


@pytest.mark.parametrize("is_same_set", [True, False])
def test_translated_cases_pair_by_their_id(is_same_set, bench):
    for word, shift in (("gate", 0), ("城门", not is_same_set)):
        rows = [[n, f"{word} {n}", (n + shift) % 2] for n in range(10)]
        bench.write_cases([["ID", "state", "shut"], *rows])
        bench.run()
    compared = bench.runs("compare", 1, 2, status=int(not is_same_set))
    assert compared["questions"]["shut"]["n"] == 10 if is_same_set else compared["error"]


def test_failing_on_cases_is_no_way_to_win(bench):
    bench.write_cases(numbered(60))
    bench.run()
    bench.answer_with(
        lambda r: error(400) if number_of(r) % 2 else saying(float(number_of(r) % 4 > 0), r)
    )
    bench.run()
    found = bench.runs("compare", 1, 2)["questions"]["shut"]
    assert (found["interval"][0] > 0, found["verdict"]) == (True, "not proven better")


@pytest.mark.parametrize("state", ["text", ["text", "outcome"]])
def test_csv_is_safe_in_a_spreadsheet_and_imports_unchanged(state, bench):
    texts = ["守卫", "=1+1", "'=kept", "-5", "@a", ' two\r\n"lines", ', "\ttab"]
    bench.write_set(THREE_QUESTIONS, state=state, labels={"intent": "gold"}, slices=["gold"])
    rows = [[text, "fight", "hot", "是", "高风险", "=note"] for text in texts]
    bench.write_cases([["text", "gold", "heat", "shut", "kind", "outcome"], *rows])
    first, path = bench.run("--concurrency", 1), bench.export("csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {"守卫", "'=1+1", "-5"} <= cells
    assert not any(cell.startswith(("=", "@", "\t")) for cell in cells)
    again = bench.run("--cases", path, "--concurrency", 1)
    assert bench.sent[len(texts) :] == bench.sent[: len(texts)]
    assert only(again)["questions"] == only(first)["questions"]


@pytest.mark.parametrize("name", ["kind", "row", "state"])
def test_csv_with_a_question_named_like_one_of_its_columns(name, bench):
    bench.write_set({name: THREE_QUESTIONS["intent"]}, state="text")
    bench.write_cases([["text", name], ["a", "talk"], ["b", "fight"]])
    first = bench.run()
    assert only(bench.run("--cases", bench.export("csv")))["questions"] == only(first)["questions"]


@pytest.mark.parametrize("name", ["gates.csv", "out.txt", "missing/out.csv"])
def test_an_export_that_cannot_work_is_refused_before_spending(name, bench):
    before = bench.cases.read_bytes()
    bench.run("--export", bench.folder / name, status=1)
    assert (bench.sent, bench.cases.read_bytes()) == ([], before)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_hostile_text_stays_text_in_the_page_and_the_terminal(bench, command):
    choice = {"type": "choice", "instructions": HOSTILE, "criteria": {HOSTILE: None, "b": None}}
    bench.write_set(THREE_QUESTIONS | {HOSTILE: choice}, HOSTILE, slices=["x" + HOSTILE])
    rows = [[f"{HOSTILE} {n}", n % 2, n % 3, "b", HOSTILE * (n % 2)] for n in range(6)]
    bench.write_cases([["state", "shut", "heat", HOSTILE, "x" + HOSTILE], *rows])
    bench.answer_with(error(400, HOSTILE), lambda request: changed(request, model=HOSTILE))
    path = bench.folder / "report.html"
    bench.run("--purpose", "evaluation", "--purpose", "other", "--repeats", 2, "--export", path)
    page = Page(path)
    assert HOSTILE in page.text
    assert "svg" in page.tags
    assert not page.tags & {"script", "img", "link", "iframe", "object"}
    assert not any(name == "src" or name.startswith("on") for name, _ in page.attributes)
    assert all(value.startswith("#") for name, value in page.attributes if name == "href")
    assert not any(word in page.text for word in ("url(", "@import"))
    status, output, _ = command("runs", "show", 1)
    assert (status, "\x1b" in output, "[/bold]" in output) == (0, False, True)


def test_a_key_is_never_kept_or_shown(bench, command, tmp_path):
    def echo(request):
        return Response(200, changed(request, model=KEY, note=KEY).body, {"x-request-id": KEY})

    bench.write_set(name=KEY)
    steps = error(400, KEY, KEY), Response(200, KEY), lambda request: saying(KEY, request)
    bench.answer_with(echo, *steps, simulated, error(401, f"Bad key {KEY}"))
    shown = [command("run", bench.set, "--yes", "--concurrency", 1)]
    shown += [command("runs", "rename", 1, KEY), command("runs", "show", 1), bench.runs("show", 1)]
    kept = [bench.export(suffix).read_bytes() for suffix in ("csv", "jsonl", "html")]
    assert len(bench.sent) == 6
    assert KEY[3:] not in str([shown, kept, everything_in(tmp_path / "data")])


@pytest.mark.parametrize("place", ["state", "column", "header", "question"])
def test_a_key_pasted_into_a_set_is_neither_sent_nor_kept(place, bench, command):
    texts = dict.fromkeys(["state", "column", "header", "question"], "x") | {place: KEY}
    bench.write_set({"shut": ONE_QUESTION["shut"] | {"instructions": texts["question"]}})
    bench.write_cases([["state", texts["header"]], [texts["state"], texts["column"]]])
    shown = command("run", bench.set, "--yes")
    assert (shown[0], bench.sent, bench.runs()) == (1, [], {"runs": []})
    assert KEY not in str(shown)
