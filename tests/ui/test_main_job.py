"""From an empty home to charts, by clicking."""

import pytest
from PySide6.QtGui import QColor

from covel_desktop.contract.protocols import PROTOCOLS
from covel_desktop.health.problems import find_problems
from covel_desktop.home.snapshot import Home
from covel_desktop.ui.charts.chart import Chart
from covel_desktop.ui.theme import colours
from tests.support.homes import EVALUATION_PROTOCOLS, KEY, saved_entries


def accent_share(chart):
    """How much of a chart is really painted in the answer's colour."""
    image, accent = chart.grab().toImage(), QColor(colours().accent)
    points = [(x, y) for x in range(0, image.width(), 2) for y in range(0, image.height(), 2)]
    return sum(image.pixelColor(x, y) == accent for x, y in points) / len(points)


@pytest.mark.parametrize("protocol", EVALUATION_PROTOCOLS)
def test_empty_home_to_charts(protocol, use_app, serve, folder, tmp_path):
    server = serve()

    async def scenario(me):
        await me.click("Add provider")
        await me.type("Provider ID", "My Relay")
        await me.type("API address", server.url)
        await me.type("API key", KEY)
        await me.pick("Protocol", "Evaluation")
        await me.pick("Evaluation API", PROTOCOLS[protocol].label)
        await me.type("Model IDs", "jev-latest")
        await me.click("Add")
        await me.sees("MY_RELAY_API_KEY")

        await me.open_purpose("evaluation")
        await me.pick("Model for evaluation", "jev-latest")

        await me.click("Playground")
        await me.type("State", "我向守卫问路。")
        await me.click("Add a question: Choice")
        await me.type("Instructions", "玩家想做什么？")
        for row, (name, meaning) in enumerate([("talk", "交谈"), ("fight", "动武")]):
            await me.type("Option name", name, row)
            await me.type("Option description", meaning, row)
        await me.click("Add a question: Score")
        await me.type("Instructions", "How tense?", 1)
        for row, level in enumerate(["calm", "uneasy", "hostile"]):
            await me.type("Level description", level, row)
        await me.click("Add a question: Yes / no")
        await me.type("Instructions", "Is a guard there?", 2)
        await me.run()

        await me.sees("Answered by covel-simulated")
        charts = me.visible(Chart)
        assert [chart.accessibleDescription() for chart in charts] == [
            "talk: 80%; fight: 20%",
            "Score: 0.4; 0: 70%; 1: 20%; 2: 10%",
            "P(true): 91%",
        ]
        assert all(accent_share(chart) > 0.02 for chart in charts)
        for fact in ("my-relay", "purpose “evaluation”", "290 in", "confidence: 0.55"):
            assert fact in me.reads()

    use_app(scenario)
    (request,) = server.requests
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert "我向守卫问路。" in request.content.decode()
    assert list(saved_entries(folder)["llm.slotConfig"]) == ["evaluation"]
    assert [p for p in find_problems(Home.read(folder)) if p.severity == "error"] == []
    holders = [
        p.name for p in tmp_path.rglob("*") if p.is_file() and KEY.encode() in p.read_bytes()
    ]
    assert holders == ["keys.env"]
