"""A reply drawn as bars in a terminal."""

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


def _show_reading(reading: Reading) -> None:
    say(plain(f"{reading.name}: ", "bold"), plain(reading.headline, "bold cyan"))
    bars = reading.bars
    if isinstance(reading.answer, BooleanAnswer):
        bars = [Bar(tr("P(true)"), "", reading.answer.probability, is_answer=True)]
    console = Console()
    table = Table.grid(padding=(0, 1))
    table.add_column(max_width=24, overflow="fold")
    table.add_column(no_wrap=True)
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    cell = "#" if console.options.ascii_only else "█"
    for bar in bars:
        if bar.probability is not None:
            filled = (cell * round(bar.probability * _BAR_CELLS)).ljust(_BAR_CELLS, ".")
            table.add_row(
                plain(f"  {bar.key}"),
                Text(filled, "cyan" if bar.is_answer else "dim"),
                readings.percent(bar.probability),
                plain(bar.description, "dim"),
            )
    if table.row_count:
        console.print(table)
    if reading.confidence is not None:
        say(plain("  " + readings.confidence_text(reading.confidence), "dim"))
    for note in reading.notes:
        say_note(note)
