import pytest

from covel_desktop.health.diagnostics import diagnostics
from covel_desktop.home.snapshot import Home
from tests.support.homes import KEY, connection, table, write_home

ADDRESS = "https://planted-user:planted-password@planted.test/planted?token=planted"


@pytest.mark.parametrize("damage", ["", "\nplanted = planted"])
def test_nothing_that_the_user_wrote_is_copied(damage, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "planted-in-the-environment")
    folder = write_home(
        tmp_path / "planted-name" / ".covel",
        {
            "story": table(ADDRESS, "openai-chat-v1", "deepseek", KEY, fallback="planted-gone"),
            "planted": table(ADDRESS, provider="planted", apiKey=KEY),
        },
        keys={"DEEPSEEK_API_KEY": KEY, "export PLANTED_API_KEY": "planted"},
        connections=[connection("planted-local", ADDRESS, KEY, protocol="planted")],
        bindings={"planted-bound": {"modelRef": "planted"}},
    )
    (folder / "config.toml").write_text(
        '[network]\nproxy_mode = "http"\nproxy_url = "http://planted:planted@planted.test:1"'
    )
    for name in ("llm.toml", "settings.json", "config.toml"):
        (folder / name).write_text((folder / name).read_text() + damage)
    text = diagnostics(Home.read(folder), {})
    assert "planted" not in text.lower()
    assert tmp_path.name not in text
    assert "deepseek (key in keys.env)" in text
    assert "key_line in keys.env line 2" in text
