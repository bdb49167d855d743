"""Only here, and only with `--live HOME`, does a test see the user's keys and the network."""

import re
from pathlib import Path

import pytest

from covel_desktop.contract.protocols import PROTOCOLS, TEXT
from covel_desktop.gateway import Home
from covel_desktop.health.connections import subject_for
from covel_desktop.recordings.saving import preview, save


def pytest_generate_tests(metafunc):
    if not (folder := metafunc.config.getoption("--live")):
        skipped = pytest.param(None, id="off", marks=pytest.mark.skip("needs --live HOME"))
        metafunc.parametrize("model", [skipped])
        return
    home = Home.read(folder)
    for rejection in (*home.toml.rejections, *home.settings.rejections):
        raise pytest.UsageError(rejection.message)
    models = {
        (model.target, model.base_url, model.protocol): model
        for model in home.models.values()
        if model.source != "default"
        and model.can(TEXT)
        and model.protocol in PROTOCOLS
        and not model.plugin_source
        and subject_for(home, model).tag == TEXT
    }.values()
    if not models:
        raise pytest.UsageError(f"{folder} has no text model")
    metafunc.parametrize("model", models, ids=[home.hide_keys(model.target) for model in models])


# These three replace the guards of the same names, for this folder alone.
@pytest.fixture(autouse=True)
def isolated():
    pass


@pytest.fixture(autouse=True)
def loopback_only():
    pass


@pytest.fixture(autouse=True)
def keyring():
    pass


@pytest.fixture
def home(pytestconfig):
    return Home.read(pytestconfig.getoption("--live"))


@pytest.fixture
def keep(request, home):
    """Saves a recording under the test's name, if `--live-record` names a folder."""

    def keep_recording(recording):
        if folder := request.config.getoption("--live-record"):
            name = re.sub(r"[^\w.]+", "-", request.node.name.removeprefix("test_")).strip("-")
            stamp = re.sub(r"\W", "", recording.time)
            path = Path(folder, f"{name}-{stamp}.ndjson")
            save(preview(recording, [], home), path, home, may_replace=False)
        return recording

    return keep_recording
