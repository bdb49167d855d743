"""The test bench's part of the speed goals, through the real window."""

import asyncio
import statistics
import time

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QTableView

from covel_desktop.playground.desk import Desk
from covel_desktop.playground.question_sets import open_draft
from covel_desktop.storage.preferences import Preferences
from covel_desktop.ui.bench.active_run import ActiveRun
from covel_desktop.ui.charts.clickable import Clickable
from covel_desktop.ui.charts.threshold_chart import ThresholdChart
from tests.benchmarks.reference_job import AT_ONCE
from tests.benchmarks.stalls import click, front, opened, timed, visible, watching


def shown(kind):
    return [one for one in front().findChildren(kind) if one.isVisible()]


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


async def until_said(words):
    await until(lambda: any(words in label.text() for label in shown(QLabel)))


def on_the_desk(path):
    Desk(*open_draft(path)).save()
    Preferences(run_options={"at once": str(AT_ONCE)}).save()


async def open_bench():
    click(visible("Test bench"))
    await until(visible("New run…").isEnabled)


async def start_run():
    click(visible("New run…"))
    await until(lambda: visible("Start the run").isEnabled() if front().isModal() else False)
    click(visible("Start the run"))
    await until(lambda: shown(ActiveRun))
    return shown(ActiveRun)[0]


async def whole_job(home, path):
    """From opening the bench to drawn results: the seconds, and the longest stall."""
    on_the_desk(path)
    async with opened(home):
        with watching() as stalls:
            started = time.perf_counter()
            await open_bench()
            active = await start_run()
            while active.isVisible():
                await asyncio.sleep(0.02)
            await until_said("Half of the answers came")
            seconds = time.perf_counter() - started
            await asyncio.sleep(0.1)
    return seconds, max(stalls)


async def cancel(home, path):
    on_the_desk(path)
    async with opened(home):
        await open_bench()
        active = await start_run()
        await asyncio.sleep(2)
        async with timed("cancel"):
            click(visible("Cancel"))
            await until(active.isHidden)


def pick(name, row):
    picker = visible(name)
    picker.setCurrentIndex(row)
    picker.activated.emit(row)


async def drag():
    chart, frames = shown(ThresholdChart)[0], []
    QTest.mousePress(chart, Qt.MouseButton.LeftButton, pos=QPoint(150, 60))
    for x in range(150, chart.width(), 6):
        with watching() as stalls:
            QTest.mouseMove(chart, QPoint(x, 60))
            await asyncio.sleep(0.03)
        frames.append(1000 * max(stalls))
    QTest.mouseRelease(chart, Qt.MouseButton.LeftButton)
    middle, worst = statistics.median(frames), max(frames)
    print(f"  threshold drag: frame for each move, median {middle:.0f} ms; worst {worst:.0f} ms")


async def stored_runs(home, path):
    """The two newest runs must be of these cases."""
    on_the_desk(path)
    async with opened(home):
        async with timed("open the cases"):
            await open_bench()
        async with timed("label a case"):
            visible("Search the cases").parent().findChild(QTableView).go_to(0, 1)
            QTest.keyClick(shown(QTableView)[0], "1")
        async with timed("search the cases"):
            visible("Search the cases").setText("第 77")
            await until(lambda: 100 < shown(QTableView)[0].rows.count < 5000)
        click(visible("Results"))
        await until_said("Half of the answers came")
        cards = shown(Clickable)
        async with timed("open a run"):
            pick("Run to show", 1)
            await until(lambda: not set(shown(Clickable)) & set(cards))
            await until_said("Half of the answers came")
        async with timed("open its wrong answers"):
            tiles = shown(Clickable)[0]
            QTest.mouseClick(tiles, Qt.MouseButton.LeftButton, pos=tiles.rect().center())
            await until(QApplication.activeModalWidget)
        QApplication.activeModalWidget().reject()
        await until(lambda: shown(Clickable))
        async with timed("compare two runs"):
            click(visible("Compare"))
            await until_said("The change in each slice")
        pick("Question", 2)
        async with timed("open the threshold tool"):
            click(visible("Threshold"))
            await until(lambda: shown(ThresholdChart))
        await drag()
