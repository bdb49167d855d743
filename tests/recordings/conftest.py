from functools import partial

import pytest

from covel_desktop.gateway import Home
from covel_desktop.recordings.saving import preview
from tests.recordings.recorded import simulate


@pytest.fixture
def simulated(folder):
    return partial(simulate, folder)


@pytest.fixture
def mask(folder):
    return lambda recording, *words: preview(recording, words, Home.read(folder))
