"""What the manual tells people to type keeps working, and its links lead somewhere."""

import json
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from covel_desktop.__main__ import main
from covel_desktop.playground.question_sets import open_set
from covel_desktop.selection.policy_files import open_policy
from covel_desktop.serve.simulator.script_files import open_script
from tests.support.homes import table, write_home

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("README*.md"), ROOT / "CHANGELOG.md", *DOCS.glob("*.md")])


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def prose(page):
    return re.sub("```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall("^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each relative link or image."""
    for link in map(urlsplit, re.findall(r"\]\(([^)]+)\)", prose(page))):
        if not link.scheme:
            file = page.parent / unquote(link.path) if link.path else page
            yield file.resolve(), unquote(link.fragment)


def saved(folder, text):
    (folder / "example.json").write_text(text, "utf-8")
    return folder / "example.json"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_images_and_anchors_resolve(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {file for file, _ in links(ROOT / "README.md")}
    assert set(PAGES) - listed == {ROOT / "README.md"}


def test_every_image_is_shown():
    shown = {file for page in PAGES for file, _ in links(page)}
    assert set(DOCS.glob("images/*.png")) <= shown


def test_task_examples(tmp_path):
    whole, tuned = blocks("tasks.md", "json")
    document = json.loads(whole)
    assert open_set(saved(tmp_path, whole))[1]
    document["task"] |= json.loads("{" + tuned + "}")
    assert open_set(saved(tmp_path, json.dumps(document)))[1]


def test_policy_example(tmp_path):
    (policy,) = blocks("policies.md", "json")
    assert open_policy(saved(tmp_path, policy)).purpose == "evaluation"


def test_simulator_example(tmp_path):
    (script,) = blocks("simulator.md", "json")
    assert open_script(str(saved(tmp_path, script)))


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
