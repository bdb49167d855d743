import pytest

from covel_desktop.home.snapshot import Home
from covel_desktop.serve.relay.plan import Plan
from covel_desktop.serve.relay.trial import Trial


@pytest.fixture
def relay(folder):
    """Starts a trial on the home as it is now."""

    def start(builtin=None, port=0, **plan):
        trials.append(trial := Trial(Home.read(folder), Plan(**plan), builtin))
        trial.start(port)
        return trial

    trials = []
    yield start
    for trial in trials:
        trial.stop()
