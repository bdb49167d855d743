import pytest

from covel_desktop.contract.questions import parse_request
from covel_desktop.playground.readings import percent, read_answers
from tests.support.calls import ask
from tests.support.homes import table, write_home
from tests.support.servers import Response


@pytest.mark.parametrize(
    ("probability", "shown"),
    [
        (0, "0%"),
        (1e-9, "<0.1%"),
        (0.19999999999999998, "20%"),
        (0.1234, "12.3%"),
        (0.9999, ">99.9%"),
        (1, "100%"),
    ],
)
def test_percent(probability, shown):
    assert percent(probability) == shown


@pytest.mark.parametrize(
    ("probabilities", "choice", "note"),
    [
        ({"a": 0.33, "b": 0.33, "c": 0.33}, "b", None),
        ({"a": 0.5, "b": 0.49, "c": 0.01}, "b", None),
        ({"a": 0.9, "b": 0.1}, "b", "not its likeliest"),
        ({str(option): 0 for option in range(200)}, "7", "came back as 0"),
    ],
)
async def test_answer_is_shown_untouched_with_any_oddity(
    probabilities, choice, note, serve, folder
):
    answer = {"type": "choice", "choice": choice, "probabilities": probabilities}
    write_home(folder, {"evaluation": table(serve(Response(200, {"answers": {"q": answer}})).url)})
    questions = {
        "q": {"type": "choice", "instructions": "?", "criteria": dict.fromkeys(probabilities)}
    }
    request = parse_request({"state": "", "questions": questions})
    (reading,) = read_answers(request, await ask(folder, questions))
    assert reading.headline == choice
    assert {bar.key: bar.probability for bar in reading.bars} == probabilities
    assert [note in shown.text for shown in reading.notes] == ([True] if note else [])
