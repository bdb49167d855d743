"""What the manual tells people to type keeps working."""

import re
from pathlib import Path

from covel_desktop.__main__ import main
from tests.support.homes import table, write_home

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def test_python_examples(serve, folder, capsys):
    write_home(folder, {"evaluation": table(serve().url)})
    call, hooks = blocks("python-api.md", "python")
    exec(hooks + call.replace("Home.read())", "Home.read(), hooks=[Trace()])"), {})
    printed = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in printed] == [
        "1",
        "POST",
        "200",
        "completed",
        "covel-simulated",
    ]


def test_question_set_example(serve, folder, tmp_path):
    write_home(folder, {"evaluation": table(serve().url)})
    (tmp_path / "set.json").write_text(blocks("command-line.md", "json")[0], "utf-8")
    assert main(["evaluate", str(tmp_path / "set.json")]) == 0
