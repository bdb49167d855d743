"""The four files, read as the game reads them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covel_desktop.home.files import FILE_NAMES, HomeFile, locate_home
from covel_desktop.home.key_records import KeyRecords
from covel_desktop.home.provider_ids import key_variable, normalise_id
from covel_desktop.home.snapshot import Home
from covel_desktop.home.vault import Vault
from tests.support.homes import KEY, SAMPLE_HOME, TYPESAFE, connection, table, write_home

STORY = '[covel.story]\nprovider = "deepseek"\nmodel = "m"\n'


def home_of(environment=None, **texts):
    """`llm_toml="…"` is the content of llm.toml."""
    given_files = {name.replace("_", "."): text for name, text in texts.items()}
    contents = {n: t.encode() if isinstance(t, str) else t for n, t in given_files.items()}
    files = {name: HomeFile(name, contents.get(name)) for name in FILE_NAMES}
    return Home(SAMPLE_HOME, files, environment or {}, KeyRecords({}, {}), Vault(SAMPLE_HOME))


def settings(entries, **envelope):
    document = {"schemaVersion": 2, "revision": 1, "savedAt": "", "entries": entries}
    return json.dumps(document | envelope)


def test_home_is_the_option_then_the_variable_then_dot_covel(tmp_path, monkeypatch):
    assert locate_home(tmp_path / "chosen") == tmp_path / "chosen"
    assert locate_home() == tmp_path / "home"
    monkeypatch.delenv("COVEL_HOME")
    assert locate_home() == tmp_path / "user" / ".covel"


def test_sample_home():
    home = Home.read(SAMPLE_HOME)
    seen = {name: (p.model.target, p.tag, p.source) for name, p in home.purposes.items()}
    assert seen["story"] == ("openrouter:deepseek/deepseek-v4-flash", "text", "settings.json")
    assert seen["image"] == ("dashscope:wan2.7-image-pro", "image", "llm.toml")
    assert seen["memory"] == ("dashscope:qwen3.8-flash", "text", "settings.json")
    assert seen["risk-check"] == ("openrouter:typesafe/jev-1.13", "evaluation", "settings.json")
    assert home.purposes["intent"].model.base_url == "https://openrouter.ai/api/v1"
    assert home.keys.find("team-relay").value == "fake-team-relay-key-0003"
    assert len(home.providers["openrouter"].models) == 4


def test_missing_file_means_the_games_default():
    assert home_of().purposes["story"].model.target == "deepseek:deepseek-v4-flash"
    environment = {"DEFAULT_BASE_URL": "http://localhost:1", "DEFAULT_MODEL": "m"}
    assert home_of(environment).purposes["story"].model.target == "default:m"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + STORY.replace("\n", "\r\n"),
        ("# 主叙事\n" + STORY).encode("gbk"),
        'covel.story.provider = " DeepSeek "\ncovel.story.model = "m"',
        '[covel]\nstory = {\n provider = "deepseek",\n model = "m",\n}',
        STORY
        + "contextWindow = 8192.0\nmaxOutputTokens = 0x10\ntemperature = 'any'\n[other]\na = 1",
        STORY + "contextWindow = ${SIZE} # ${UNSET}\n# ${UNSET}\nprotocol = 'my.plugin/wire-1'",
        '[covel.story]\nsource = "plugin/source"\naccount = "me"\nmodel = "m"',
    ],
)
def test_toml_that_the_game_accepts(text):
    home = home_of({"SIZE": "100"}, llm_toml=text)
    assert home.toml.rejections == []
    assert home.purposes["story"].model.model_id == "m"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", None, "at least one purpose"),
        ("# only a comment", None, "at least one purpose"),
        (STORY + 'baseUrl = ""', 4, "covel.story.baseUrl"),
        (STORY + 'protocol = "evaluation"', 4, TYPESAFE),
        (STORY + "thinking = false", 4, "retired"),
        (STORY + 'reasoning_effort = "high"', 4, "retired"),
        (STORY + "contextWindow = 0", 4, "more than 0"),
        (STORY + "contextWindow = true", 4, "whole number"),
        (STORY + 'output = ["words"]', 4, "output[0]"),
        (STORY + "[covel.story.pricing]\nperImage = inf", 5, "number"),
        (STORY + 'account = "me"', 1, "source"),
        (STORY + '[covel.b]\nprovider = "mine"\nmodel = "m"', 4, "baseUrl"),
        (STORY + '[covel.a.b]\nprovider = "openai"\nmodel = "m"', 4, "covel.a.model"),
        (STORY + 'fallback = "${NOT_SET}"', 4, "NOT_SET"),
        (STORY + 'model = "again"', 4, "twice"),
        (STORY + STORY, 4, "twice"),
        ((STORY * 1 + "\n\n\ntag = “text”\n").replace("\n", "\r\n"), 7, "full-width"),
        (STORY + "[covel.意图]", 4, "double quotes"),
        (STORY + "a = " + "[" * 5000, 4, "TOML"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_toml_that_the_game_rejects_whole(text, line, words):
    home = home_of(llm_toml=text)
    (rejection,) = home.toml.rejections
    assert (rejection.line, words in rejection.message) == (line, True), rejection
    assert home.purposes["story"].source == "default"


@pytest.mark.parametrize(
    ("fields", "tag"),
    [
        ({}, "evaluation"),
        ({"tag": "mine"}, "mine"),
        ({"output": ["text", "image"]}, "image"),
        ({"output": ["audio"]}, "speech"),
        ({"output": ["embedding"]}, "embedding"),
    ],
)
def test_tag_is_inferred(fields, tag, folder):
    write_home(folder, {"p": table("http://localhost", **fields)})
    assert Home.read(folder).purposes["p"].tag == tag


def test_variables_come_from_the_environment_and_from_keys_only():
    toml = STORY + 'baseUrl = "https://${HOST}/v1?k=${A_API_KEY}"'
    home = home_of({"HOST": "a.example"}, llm_toml=toml, keys_env=f"A_API_KEY={KEY}\nHOST=b")
    model = home.purposes["story"].model
    assert model.base_url == f"https://a.example/v1?k={KEY}"
    assert model.shown_url == "https://${HOST}/v1?k=${A_API_KEY}"
    assert KEY not in repr(model)
    assert "HOST" in home_of(llm_toml=toml, keys_env="A_API_KEY=k\nHOST=b").toml.rejections[0].text


def test_substituted_value_stays_out_of_errors():
    for line in ("protocol = '${A_API_KEY}'", "tag = ${A_API_KEY}", "[covel.${A_API_KEY}]"):
        rejections = home_of({"A_API_KEY": KEY}, llm_toml=STORY + line).toml.rejections
        assert rejections
        assert KEY not in repr(rejections)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\ufeff" + settings({}), "BOM"),
        ("", "line 1"),
        ("[]", "named fields"),
        (settings({}, schemaVersion=1), "schemaVersion"),
        (settings({}, revision="1"), "revision"),
        (settings({"keys.openai": "k"}), "keys."),
        (settings({"llm.providers": None}), "llm.providers"),
        (settings({"llm.providers": [connection("a", "") | {"protocol": None}]}), "[0].protocol"),
        (settings({"llm.providers": [connection("a b", ""), connection("A-B", "")]}), "a-b"),
        (
            settings({"llm.providers": [connection("a", "", "m"), connection("b", "", "m")]}),
            "ref-m",
        ),
        (settings({"llm.slotConfig": {"a": {}}}), "exactly one"),
        (settings({"llm.slotConfig": {"a": {"modelRef": "m", "note": 1}}}), "a.note"),
        (settings({"llm.paramOverrides": {"a": {"temperature": "1"}}}), "temperature"),
        (settings({"llm.providerPriceMultipliers": {"a": 0}}), "more than 0"),
    ],
    ids=range(14),
)
def test_settings_that_the_game_rejects(text, words):
    (rejection,) = home_of(settings_json=text).settings.rejections
    assert words in rejection.message


def test_one_bad_model_costs_every_connection_but_not_the_bindings():
    bad = connection("b", "", "m") | {"models": [{"ref": "r", "modelId": ""}]}
    entries = {
        "llm.providers": [connection("a", "", "x"), bad],
        "llm.slotConfig": {"p": {"modelRef": "r"}},
    }
    home = home_of(settings_json=settings(entries))
    assert "a" not in home.providers
    assert home.purposes["p"].binding_fault


@pytest.mark.parametrize(
    ("typed", "variable"),
    [
        ("OpenRouter", "OPENROUTER_API_KEY"),
        (" My Relay.v2 ", "MY_RELAY_V2_API_KEY"),
        ("302.ai", "302_AI_API_KEY"),
        ("my_relay_api_key", "MY_RELAY_API_KEY"),
    ],
)
def test_provider_id_names_the_key(typed, variable):
    assert key_variable(normalise_id(typed)) == variable


def test_keys_syntax_is_not_dotenv():
    text = (
        "\ufeffA_API_KEY = 'a=1' \r\n# B_API_KEY=off\nC_API_KEY=abc # mine\nexport D_API_KEY=d\n"
        "E_API_KEY=old\nE_API_KEY=new\nF_API_KEY=old\nF_API_KEY=\nOTHER=x\ng_api_key=g\nH_API_KEY：h"
    )
    keys_file = home_of(keys_env=text).keys_file
    assert keys_file.keys == {"A_API_KEY": "a=1", "C_API_KEY": "abc # mine", "E_API_KEY": "new"}
    assert [problem.line for problem in keys_file.problems] == [3, 4, 10, 11]


@pytest.mark.parametrize(
    ("network", "mode", "url", "warns"),
    [
        ('proxy_mode="system"', "system", None, False),
        ('proxy_mode="http"\nproxy_url="localhost:7890"', "fixed", "http://localhost:7890/", False),
        ('proxy_mode="socks"\nproxy_url="localhost"', "fixed", "socks5://localhost:1080", False),
        ('proxy_mode="direct"\nproxy_url="localhost:1"', "direct", None, False),
        ('proxy_mode="http"\nproxy_url="socks5://localhost:1"', "direct", None, True),
        ('proxy_mode="http"', "direct", None, True),
        ("proxy_mode=", "direct", None, True),
    ],
)
def test_proxy_settings(network, mode, url, warns):
    config = home_of(config_toml=f"[network]\n{network}").config
    assert (config.proxy.mode, config.proxy.url, bool(config.problems)) == (mode, url, warns)


@pytest.mark.parametrize("name", FILE_NAMES)
def test_unusable_file_is_reported(name, folder):
    (folder / name).mkdir(parents=True)
    assert "folder" in Home.read(folder).files[name].unusable
    (folder / name).rmdir()
    (folder / name).write_text("a=1", encoding="utf-16")
    assert "UTF-16" in Home.read(folder).files[name].unusable
    (folder / name).write_bytes(b" " * (16 * 2**20 + 1))
    assert "16 MB" in Home.read(folder).files[name].unusable


@given(
    st.sampled_from(FILE_NAMES[:3]), st.integers(0, 3000), st.integers(0, 40), st.binary(max_size=6)
)
def test_a_damaged_sample_still_opens(name, start, length, junk):
    texts = {n.replace(".", "_"): (SAMPLE_HOME / n).read_bytes() for n in FILE_NAMES[:3]}
    content = texts[name.replace(".", "_")]
    texts[name.replace(".", "_")] = content[:start] + junk + content[start + length :]
    assert home_of(**texts).purposes
