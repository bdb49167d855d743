import json
from functools import partial

import pytest

from covel_desktop.__main__ import main
from tests.support.serving import start_serving


@pytest.fixture
def command(capsys):
    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        output, errors = capsys.readouterr()
        return status, json.loads(output) if "--json" in arguments else output, errors

    return run


@pytest.fixture
def start():
    started = []
    yield partial(start_serving, started)
    for process in started:
        with process:
            process.kill()
