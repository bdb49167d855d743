"""A reply drawn as bars in a terminal."""

import sys

from rich.console import Console
from rich.table import Table
from rich.text import Text

from covel_desktop.cli.console import plain, say, say_note
from covel_desktop.contract.answers import BooleanAnswer, EvaluationResult
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.gateway import Reply
from covel_desktop.i18n import tr
from covel_desktop.playground import readings
from covel_desktop.playground.readings import Bar, Reading

_BAR_CELLS = 24


def show_reply(request: EvaluationRequest, reply: Reply[EvaluationResult]) -> None:
    for reading in readings.read_answers(request, reply):
        _show_reading(reading)
        say()
    say(plain(tr("Answered by {model}", model=reply.result.model), "bold"))
    say(plain(" · ".join(readings.call_facts(reply)), "dim"))
    for note in readings.call_notes(reply):
        say_note(note)


def bar_text(share: float, style: str) -> Text:
    cell = "█" if (sys.stdout.encoding or "").lower().startswith("utf") else "#"
    return Text((cell * round(share * _BAR_CELLS)).ljust(_BAR_CELLS, "."), style)


def _show_reading(reading: Reading) -> None:
    say(plain(f"{reading.name}: ", "bold"), plain(reading.headline, "bold cyan"))
    bars = reading.bars
    if isinstance(reading.answer, BooleanAnswer) and not reading.is_discrete:
        bars = [Bar(tr("P(true)"), "", reading.answer.probability, is_answer=True)]
    console = Console()
    table = Table.grid(padding=(0, 1))
    table.add_column(max_width=24, overflow="fold")
    table.add_column(no_wrap=True)
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    for bar in bars:
        if bar.probability is not None:
            table.add_row(
                plain(f"  {bar.key}"),
                bar_text(bar.probability, "cyan" if bar.is_answer else "dim"),
                readings.percent(bar.probability),
                plain(bar.description, "dim"),
            )
    if table.row_count:
        console.print(table)
    if reading.confidence is not None:
        say(plain("  " + readings.confidence_text(reading.confidence), "dim"))
    for note in reading.notes:
        say_note(note)
