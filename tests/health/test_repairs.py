"""Each repair gives the file that its author meant, and an uncertain one is not offered."""

import json

import pytest

from covel_desktop.contract.jsontext import json_lines
from covel_desktop.health.problems import find_problems
from covel_desktop.health.repairs import find_repairs, repair_all
from covel_desktop.health.repairs.last_resorts import rescue_settings
from covel_desktop.home.editing import NeedsConsent
from covel_desktop.home.faults import faults
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import HomeStore
from tests.support.changes import apply, refused
from tests.support.homes import (
    CHAT,
    KEY,
    SAMPLE_HOME,
    contents,
    everything_in,
    replace_in,
    saved_entries,
    table,
    write_home,
)

TOML, SETTINGS, KEYS = "llm.toml", "settings.json", "keys.env"
CLEAN = contents(SAMPLE_HOME)


def repairs(folder):
    home = Home.read(folder)
    return [repair for _, repair in find_repairs(home, find_problems(home))]


def repaired(folder):
    assert find_problems(Home.read(folder))
    list(repair_all(HomeStore(folder)))
    assert find_problems(Home.read(folder)) == []
    return contents(folder)


def assert_clean(folder):
    files = repaired(folder)
    assert (files[TOML], files[KEYS]) == (CLEAN[TOML], CLEAN[KEYS])
    assert saved_entries(folder) == saved_entries(SAMPLE_HOME)


SLIPS = [
    (TOML, 'provider = "ollama"', "provider = “ollama”"),
    (TOML, 'fallback = "story"', 'fallback ＝ "story”'),
    (TOML, 'model    = "qwen3:8b"', "model    = qwen3:8b"),
    (TOML, 'fallback = "plugin"', 'fallback\u00a0= "plugin"'),
    (TOML, "[covel.intent]", "【covel.intent】"),
    (TOML, '["function_calling",', '["function_calling"，'),
    (TOML, 'reasoningEffort = "high"', 'reasoning_effort = "high"'),
    (TOML, '"disabled"', '"Disabled"'),
    (TOML, "= 200000", '= "200000"'),
    (TOML, '["image"]', '"image"'),
    (TOML, '"openai-responses-v1"', '"OpenAI_Responses"'),
    (TOML, 'baseUrl  = "https://relay', 'base_url  = "https://relay'),
    (TOML, "maxOutputTokens", "max_output_tokens"),
    (TOML, 'provider = "team-relay"', 'provider = "Team_Relay"'),
    (TOML, 'fallback = "intent"', 'fallback = "Intent "'),
    (TOML, "/router/v1", "/router/v1/responses"),
    (TOML, 'model    = "qwen3:8b"\n', 'model    = "qwen3:8b"\napiKey = ""\n'),
    (TOML, '"jev-latest"\n', '"jev-latest"\napiKey = "fake-typesafe-key-0004"\n'),
    (SETTINGS, '"modelId": "glm-5",', '"modelId": "glm-5", "name": null,'),
    (SETTINGS, '"temperature": 0\n', '"temperature": 0,\n'),
    (SETTINGS, '"memory": {', '"gone": {"modelRef": "gone"}, "memory": {'),
    (SETTINGS, "openrouter.ai/api/v1", "openrouter.ai/api/v1/chat/completions"),
    (KEYS, "TYPESAFE_API_KEY=", "export TYPESAFE_API_KEY="),
    (KEYS, "OPENROUTER_API_KEY=", "openrouter_api_key ＝ "),
    (
        KEYS,
        "# Evaluation\nTYPESAFE_API_KEY=fake-typesafe-key-0004",
        "TYPESAFE_API_KEY=fake-typesafe-key-0004 # Evaluation",
    ),
]


@pytest.mark.parametrize(("name", "right", "wrong"), SLIPS)
def test_slip_is_reported_with_its_line_and_repaired(name, right, wrong, sample):
    replace_in(sample / name, right, wrong)
    problem = next(one for one in find_problems(Home.read(sample)) if one.file == name)
    line = CLEAN[name].decode().partition(right)[0].count("\n") + 1
    assert problem.line in range(line - 3, line + 2)
    assert_clean(sample)


def test_many_slips_at_once(sample):
    for name, right, wrong in [*SLIPS[:2], *SLIPS[3:16], *SLIPS[18:24]]:
        replace_in(sample / name, right, wrong)
    assert_clean(sample)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        (SETTINGS, "utf-8-sig"),
        (SETTINGS, "gbk"),
        (SETTINGS, "utf-16"),
        (TOML, "utf-16"),
        (KEYS, "utf-16"),
    ],
)
def test_wrong_encoding(name, encoding, sample, tmp_path):
    (sample / name).write_bytes(CLEAN[name].decode().encode(encoding))
    assert_clean(sample)
    assert b"fake-" not in everything_in(tmp_path / "data").replace(b"\0", b"")


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize(
    "header", ["[covel.玩家意图分类]", '[covel."玩家意图分类"] # 判断玩家想做什么']
)
def test_chinese_name(header, encoding, folder):
    folder.mkdir()
    text = f'# 我的模型配置，改完记得重载\n{header}\nprovider = "ollama"\nmodel = "m"\n'
    (folder / TOML).write_bytes(text.encode(encoding))
    list(repair_all(HomeStore(folder)))
    assert list(Home.read(folder).toml.purposes) == ["玩家意图分类"]


def test_retired_field_is_kept_as_a_comment(sample):
    replace_in(
        sample / TOML,
        '"qwen3:8b"\n',
        '"qwen3:8b"\nthinking = { type = "disabled" }\nbaseUrl = ""\n',
    )
    assert (
        b'"qwen3:8b"\n# thinking = { type = "disabled" }\n# baseUrl = ""\n'
        in repaired(sample)[TOML]
    )


@pytest.mark.parametrize(
    "text", ["", "# later", '[covel.evaluation]\nprovider = "typesafe"\nmodel = "m"']
)
def test_file_with_no_story_gets_the_games_default(text, sample):
    (sample / SETTINGS).unlink()
    (sample / TOML).write_text(text)
    assert repaired(sample)[TOML].startswith(text.encode())
    assert Home.read(sample).purposes["story"].model.provider == "deepseek"


def test_stray_key_moves_to_keys_env_and_is_in_no_message_or_backup(sample, tmp_path):
    replace_in(sample / TOML, '"qwen3:8b"\n', f'"qwen3:8b"\napiKey = "{KEY}"\n')
    assert KEY not in f"{find_problems(Home.read(sample))}{repairs(sample)}"
    files = repaired(sample)
    assert (files[TOML], files[KEYS]) == (
        CLEAN[TOML],
        CLEAN[KEYS] + f"OLLAMA_API_KEY={KEY}\n".encode(),
    )
    assert KEY.encode() not in everything_in(tmp_path / "data")


def test_stray_key_reaches_the_providers_other_address_only_with_consent(folder):
    purposes = {
        "story": table("http://localhost:1", CHAT),
        "b": table("http://localhost:2", apiKey=KEY),
    }
    (repair,) = repairs(write_home(folder, purposes))
    assert "localhost:1" in refused(folder, repair.operation, NeedsConsent).cause


def test_stray_key_replaces_a_saved_one_only_with_consent(sample):
    replace_in(sample / TOML, '"jev-latest"\n', f'"jev-latest"\napiKey = "{KEY}"\n')
    assert list(repair_all(HomeStore(sample))) == []
    (repair,) = repairs(sample)
    refused(sample, repair.operation, NeedsConsent)
    assert apply(sample, repair.operation).keys.find("typesafe").value == KEY


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        (TOML, 'model    = "qwen3:8b"\n', ""),
        (TOML, "= 200000", '= "200k"'),
        (TOML, '"openai-responses-v1"', '"openai"'),
        (TOML, "[covel.fast]", "[covel.story]"),
        (TOML, 'fallback = "intent"', 'fallback = "intents"'),
        (TOML, 'provider = "ollama"\nmodel    = "qwen3:8b"', "provider = “ollama”"),
        (SETTINGS, '"schemaVersion": 2', '"schemaVersion": 1'),
        (SETTINGS, '"modelId": "glm-5"', '"modelId": null'),
        (SETTINGS, '"id": "vercel"', '"id": "openrouter"'),
        (KEYS, "# Evaluation", "export TYPESAFE_API_KEY=another"),
        (KEYS, "# Evaluation", "export OTHER_API_KEY=${WORK}"),
        (KEYS, "# Evaluation", "export OTHER_API_KEY=a\nexport OTHER_API_KEY=b"),
        (
            TOML,
            "[covel.story]",
            "covel.a = {provider='vllm', model='m', thinking=true}\n[covel.story]",
        ),
        (KEYS, "typesafe-key", "typesafe key"),
    ],
)
def test_uncertain_repair_is_not_offered(name, right, wrong, sample):
    replace_in(sample / name, right, wrong)
    assert set(repairs(sample)) == {None}


def test_repair_of_a_file_that_has_changed_since_is_refused(folder):
    write_home(folder, {"story": table("http://localhost", "openai-chat")})
    repair = repairs(folder)[0]
    replace_in(folder / TOML, "jev", "theirs")
    assert "Another program" in refused(folder, repair.operation).message


def test_json_lines_points_at_every_member():
    document = {"a": [{}, [], {"b,": ["]", {'"': None}]}], "c": {"d": 1}}
    text = json.dumps(document, indent=1)
    lines = {place: text.split("\n")[n - 1].strip() for place, n in json_lines(text).items()}
    assert lines["a", 2, "b,", 0] == '"]",'
    assert lines["a", 2, "b,", 1, '"'] == r'"\"": null'
    assert (lines["a", 1], lines["c", "d"], len(lines)) == ("[],", '"d": 1', 11)


def test_rescue_of_any_cut_gives_a_file_that_the_game_accepts(sample):
    for length in range(0, len(CLEAN[SETTINGS]), 61):
        (sample / SETTINGS).write_bytes(CLEAN[SETTINGS][:length] + b"#" * (length % 2))
        assert faults(apply(sample, rescue_settings())) == []
    assert saved_entries(sample)["llm.providers"] == saved_entries(SAMPLE_HOME)["llm.providers"]


def test_rescue_drops_one_bad_model_where_the_game_would_drop_them_all(sample):
    replace_in(sample / SETTINGS, '"max"', '"huge"')
    question = refused(sample, rescue_settings(), NeedsConsent).cause
    assert "llm.providers[0].models[0], llm.slotConfig.story" in question
    assert len(apply(sample, rescue_settings()).providers["openrouter"].connection.models) == 2


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('model    = "qwen3:8b"', 'modle    = "qwen3:8b"'),
        ('model    = "qwen3:8b"', 'models    = "qwen3:8b"'),
        ('provider = "ollama"', 'provder = "ollama"'),
        ('fallback = "story"', 'fallbeck = "story"'),
    ],
)
def test_mistyped_field_is_named_and_repaired(right, wrong, sample):
    replace_in(sample / TOML, right, wrong)
    problem = find_problems(Home.read(sample))[0]
    assert f"“{wrong.split()[0]}”. Write “{right.split()[0]}”" in problem.message
    assert wrong in (sample / TOML).read_text("utf-8").splitlines()[problem.line - 1]
    assert_clean(sample)


@pytest.mark.parametrize("line", ['mode = "fast"', 'tags = "a"', 'sources = "a/b"'])
def test_field_that_only_resembles_one_is_left_alone(line, sample):
    replace_in(sample / TOML, 'provider = "ollama"', f'provider = "ollama"\n{line}')
    assert find_problems(Home.read(sample)) == []


def test_full_width_sign_in_a_gbk_file_is_named(sample):
    replace_in(sample / TOML, 'provider = "ollama"', "provder = “ollama”")
    (sample / TOML).write_bytes((sample / TOML).read_bytes().decode().encode("gbk"))
    assert "The sign “ is full-width" in find_problems(Home.read(sample))[0].message
    assert_clean(sample)
