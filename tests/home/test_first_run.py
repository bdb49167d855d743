import shutil

import pytest

from covel_desktop.home.first_run import needs_welcome
from covel_desktop.home.snapshot import Home
from covel_desktop.storage.preferences import Preferences
from tests.support.homes import FIXTURES, KEY, connection, table, write_home


@pytest.mark.parametrize(
    ("written", "is_new"),
    [
        ({}, True),
        ({"entries": {"ui.locale": "zh-CN"}}, True),
        ({"keys": {"DEEPSEEK_API_KEY": KEY}}, False),
        ({"purposes": {"evaluation": table("https://relay.test")}}, False),
        ({"connections": [connection("relay", "https://relay.test", "jev")]}, False),
    ],
)
def test_only_a_home_with_no_models_or_keys_is_welcomed(written, is_new, folder):
    assert needs_welcome(Home.read(write_home(folder, **written)), Preferences()) is is_new


@pytest.mark.parametrize("name", ["llm.toml", "settings.json"])
def test_a_broken_home_needs_mending_rather_than_a_welcome(name, folder):
    (write_home(folder) / name).write_text("{broken")
    assert not needs_welcome(Home.read(folder), Preferences())


def test_a_user_of_an_earlier_release_is_not_new(folder, tmp_path):
    shutil.copytree(FIXTURES / "data-format-2", tmp_path / "data")
    assert not needs_welcome(Home.read(folder), Preferences.load())
