"""Purposes in llm.toml: only the bytes that were asked for change."""

from dataclasses import replace

import pytest

from covel_desktop.home import operations as ops
from covel_desktop.home.editing import NeedsConsent
from covel_desktop.home.history.masks import Masks
from covel_desktop.home.operations.toml_text import TomlDraft
from covel_desktop.home.snapshot import Home
from covel_desktop.home.toml_models import TomlModel, describe_toml_model
from tests.support.changes import apply, refused
from tests.support.homes import (
    CHAT,
    KEY,
    SAMPLE_HOME,
    TYPESAFE,
    contents,
    replace_in,
    saved_entries,
    saved_toml,
    table,
    write_home,
)

SAMPLE = (SAMPLE_HOME / "llm.toml").read_text(encoding="utf-8")
JUDGE = TomlModel("typesafe", "jev-latest", protocol=TYPESAFE)
SAVED_AS = {
    "LF": lambda text: text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "GBK": lambda text: text.encode("gb18030"),
}


def edit(folder, name, **changes):
    home = Home.read(folder)
    shown = describe_toml_model(home, home.purposes[name].base, home.purposes[name].tag)
    return ops.edit_toml_model(name, shown, replace(shown, **changes))


def write_toml(folder, text):
    folder.mkdir(exist_ok=True)
    (folder / "llm.toml").write_bytes(text.encode())


def toml_text(folder):
    return contents(folder)["llm.toml"].decode()


@pytest.mark.parametrize("encode", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize(
    ("change", "replacements"),
    [
        (lambda f: edit(f, "story", effort="low"), {'"high"   #': '"low"   #'}),
        (lambda f: edit(f, "story", effort=""), {'reasoningEffort = "high"   #': "#"}),
        (lambda f: edit(f, "fast", model='a"b'), {'"qwen3:8b"': r'"a\"b"'}),
        (
            lambda f: ops.set_fallback("utility", "memory"),
            {'"structured_output"]\n': '"structured_output"]\nfallback = "memory"\n'},
        ),
        (lambda f: ops.set_fallback("evaluation", ""), {'fallback = "intent"\n': ""}),
        (
            lambda f: ops.delete_purpose("fast"),
            {'[covel.fast]\nprovider = "ollama"\nmodel    = "qwen3:8b"\nfallback = "plugin"\n': ""},
        ),
        (
            lambda f: ops.rename_purpose("utility", "my.relay"),
            {"[covel.utility": '[covel."my.relay"', '= "utility"': '= "my.relay"'},
        ),
        (
            lambda f: ops.create_purpose("judge", JUDGE),
            {
                '"openrouter-decisions-v1"\n': '"openrouter-decisions-v1"\n\n[covel.judge]\n'
                'provider = "typesafe"\nmodel = "jev-latest"\n'
                f'baseUrl = "https://api.typesafe.ai/v1"\nprotocol = "{TYPESAFE}"\n'
            },
        ),
    ],
)
def test_only_the_change_differs(change, replacements, encode, sample):
    expected = original = "unknown.top = 1979-05-27 # mine\n" + SAMPLE
    (sample / "llm.toml").write_bytes(encode(original))
    apply(sample, change(sample))
    for old, new in replacements.items():
        assert old in expected
        expected = expected.replace(old, new)
    assert contents(sample)["llm.toml"] == encode(expected)


SPELLINGS = [
    '[covel.a]\nprovider="ollama"\nmodel="m"\n[other]\nx=1\n[covel.b]\nprovider="vllm"\nmodel="n"',
    'covel.a.provider="ollama"\ncovel.b.provider="vllm"\ncovel.a.model="m"\ncovel.b.model="n"\n',
    '[covel]\n  a.provider="ollama"\n  a.model="m"\n  "b" . provider="vllm"\n  \'b\'.model="n"\n',
    '[covel]\na = {provider="ollama", model="m"} # one\n'
    'b = {\n provider="vllm", # two\n model="n",\n}\n',
    'covel = { a = {provider="ollama", model="m"}, b = {provider="vllm", model="n"} }\n',
    '[covel.a.pricing]\nperImage=1\n[ covel . "\\u0061" ]\nprovider="ollama"\nmodel="""\nm"""\n'
    "note='''\n[covel.b]\nmodel = \"#\"\n'''\nlist=[\n[1], # ]\n]\n"
    "[covel.b]\nprovider='vllm'\nmodel='n'\n",
]


@pytest.mark.parametrize("text", SPELLINGS)
def test_every_way_of_writing_a_purpose_can_be_edited(text, folder):
    write_toml(folder, text)
    apply(
        folder,
        edit(folder, "a", model="new"),
        ops.set_fallback("a", "b"),
        ops.create_purpose("c", JUDGE),
    )
    home = apply(folder, ops.rename_purpose("a", "主"), ops.rename_purpose("b", "spare"))
    assert [(p.name, p.model.model_id, p.fallback) for p in home.purposes.values()] == [
        ("主", "new", "spare"),
        ("spare", "n", None),
        ("c", "jev-latest", None),
    ]
    assert list(apply(folder, ops.delete_purpose("spare")).purposes) == ["主", "c"]


def test_variables_stay_as_written_wherever_they_are(folder, monkeypatch):
    for name, value in {
        "CTX": "8192",
        "NAME": "main",
        "HOST": "relay.example",
        "TOKEN": KEY,
    }.items():
        monkeypatch.setenv(name, value)
    text = (
        '[covel.${NAME}]\nprovider = "relay"\nmodel = "old" # ${UNSET}\ncontextWindow = ${CTX}\n'
        "baseUrl = 'https://${HOST}/v1?k=${TOKEN}'\npricing = { perImage = ${CTX} }\n"
    )
    write_toml(folder, text)
    apply(folder, edit(folder, "main", model="new"))
    assert toml_text(folder) == text.replace("old", "new")
    assert (
        apply(folder, edit(folder, "main", address="https://${HOST}/v2"))
        .models["slot-main"]
        .base_url
        == "https://relay.example/v2"
    )
    assert 'baseUrl = "https://${HOST}/v2"\n' in toml_text(folder)
    assert refused(folder, edit(folder, "main", address="${UNSET}")).place == ("address",)


def test_first_purpose_does_not_cost_the_game_its_story_model(folder):
    default = Home.read(folder).purposes["story"].model
    home = apply(folder, ops.create_purpose("evaluation", JUDGE))
    story = home.purposes["story"].model
    assert list(home.purposes) == ["story", "evaluation"]
    assert (story.target, story.base_url, story.source) == (
        default.target,
        default.base_url,
        "llm.toml",
    )
    assert "no text purpose" in refused(folder, ops.delete_purpose("story")).message


def test_media_purpose_is_written_with_its_tag_and_output(sample):
    apply(sample, ops.create_purpose("voice", TomlModel("openai", "tts", tag="speech")))
    assert saved_toml(sample)["voice"].items() >= {"tag": "speech", "protocol": CHAT}.items()
    assert saved_toml(sample)["voice"]["output"] == ["audio"]
    apply(sample, edit(sample, "voice", tag="text"))
    assert list(saved_toml(sample)["voice"]) == ["provider", "model", "baseUrl", "protocol"]


def test_another_provider_keeps_the_address_and_protocol_that_the_form_shows(sample):
    home = apply(sample, edit(sample, "fast", provider="Anthropic"))
    model = home.purposes["fast"].model
    assert (model.provider, model.base_url, model.protocol) == (
        "anthropic",
        "http://localhost:11434/v1",
        CHAT,
    )


def test_rename_takes_bindings_overrides_and_fallbacks_along(sample):
    before = saved_entries(sample)
    home = apply(
        sample, ops.rename_purpose("plugin", "插件"), ops.rename_purpose("risk-check", "risk")
    )
    after = saved_entries(sample)
    assert after["llm.slotConfig"]["memory"] == {"presetId": "slot-插件"}
    assert after["llm.slotConfig"]["risk"] == before["llm.slotConfig"]["risk-check"]
    assert after["llm.paramOverrides"]["插件"] == {"temperature": 0}
    assert (list(home.purposes)[1], home.purposes["fast"].fallback) == ("插件", "插件")


def test_plugins_that_name_a_purpose_are_named_first_and_left_alone(sample):
    operation = ops.rename_purpose("intent", "aim")
    assert "jev-choice-demo" in refused(sample, operation, NeedsConsent).cause
    apply(sample, operation)
    assert saved_entries(sample)["plugin.jev-choice-demo.evaluationSlot"] == "intent"


def test_delete_leaves_nothing_pointing_at_the_purpose(sample):
    question = refused(sample, ops.delete_purpose("plugin"), NeedsConsent).message
    assert "fast" in question
    assert "memory" in question
    home = apply(sample, ops.delete_purpose("plugin"))
    assert not {"plugin", "memory"} & home.purposes.keys()
    assert home.purposes["fast"].fallback is None


def test_fallback_of_a_binding_brings_the_purpose_into_llm_toml(sample):
    before = Home.read(sample).purposes["risk-check"].model
    purpose = apply(sample, ops.set_fallback("risk-check", "intent")).purposes["risk-check"]
    assert (purpose.model, purpose.tag, purpose.fallback) == (before, "evaluation", "intent")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda f: ops.set_fallback("utility", "fast"), "lead back"),
        (lambda f: ops.set_fallback("story", "story"), "lead back"),
        (lambda f: ops.set_fallback("story", "intent"), "another kind"),
        (lambda f: ops.set_fallback("story", "image"), "another kind"),
        (lambda f: ops.set_fallback("image", "story"), "Only text and evaluation"),
        (lambda f: ops.set_fallback("story", "nobody"), "no purpose"),
        (lambda f: ops.create_purpose("story", JUDGE), "already"),
        (lambda f: ops.create_purpose("balance", JUDGE), "kind “Text”"),
        (lambda f: ops.create_purpose("2", JUDGE), "misread"),
        (lambda f: ops.create_purpose("${HOME}", JUDGE), "misread"),
        (lambda f: ops.create_purpose("a\n[covel.b]", JUDGE), "invisible"),
        (lambda f: ops.create_purpose("a", TomlModel("mine", "m")), "API address"),
        (lambda f: ops.rename_purpose("fast", "memory"), "already"),
        (lambda f: ops.rename_purpose("intent", "balance"), "kind “Text”"),
        (lambda f: edit(f, "utility", protocol=TYPESAFE), "another kind"),
        (lambda f: edit(f, "fast", protocol=TYPESAFE), "kind “Text”"),
        (lambda f: edit(f, "fast", address="http://192.168.1.20"), "private"),
        (lambda f: edit(f, "fast", model=" "), "empty"),
    ],
)
def test_edit_that_would_fail_in_play_is_refused(change, words, sample):
    assert words in refused(sample, change(sample)).message


def test_last_purpose_stays(folder):
    write_home(folder, {"story": table("http://localhost", CHAT)})
    assert "the last" in refused(folder, ops.delete_purpose("story")).message


def test_form_keeps_an_outside_edit_and_never_overwrites_one(sample):
    effort, model = edit(sample, "fast", effort="low"), edit(sample, "fast", model="mine")
    replace_in(sample / "llm.toml", "qwen3:8b", "theirs")
    assert apply(sample, effort).purposes["fast"].model.model_id == "theirs"
    assert "Another program" in refused(sample, model).message


def retyped(folder, old, new):
    draft = TomlDraft(Home.read(folder), Masks())
    assert old in draft.text
    return draft.save(draft.text.replace(old, new))


@pytest.mark.parametrize("encode", SAVED_AS.values(), ids=SAVED_AS)
def test_text_edit_keeps_other_lines_and_masks_keys(encode, sample):
    original = SAMPLE.replace('"qwen3:8b"', f'"qwen3:8b"\napiKey = "{KEY}"')
    (sample / "llm.toml").write_bytes(encode(original))
    assert KEY not in TomlDraft(Home.read(sample), Masks()).text
    apply(sample, retyped(sample, "apiKey =", "tag = 'text'\napiKey  ="))
    assert contents(sample)["llm.toml"] == encode(
        original.replace("apiKey =", "tag = 'text'\napiKey  =")
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("200000", "0", "line 32"),
        ("[covel.plugin]", "[covel.plugins]", "“memory” is bound to a model that no longer"),
        ('"qwen3.8-flash"', f'"x"\nprotocol = "{TYPESAFE}"', "“memory” needs a model of the kind"),
        ("contextWindow ", 'fallback = "plugin"\ncontextWindow', "lead back"),
        ("relay.example", "${NOT_SET}", "NOT_SET"),
    ],
)
def test_text_edit_passes_the_same_guards(old, new, words, sample):
    assert words in refused(sample, retyped(sample, old, new)).message


def test_text_edit_merges_with_an_outside_one_or_gives_way(sample):
    apart, same = retyped(sample, "qwen3:8b", "mine"), retyped(sample, "jev-latest", "jev-2")
    replace_in(sample / "llm.toml", "jev-latest", "jev-3")
    apply(sample, apart)
    assert toml_text(sample) == SAMPLE.replace("qwen3:8b", "mine").replace("jev-latest", "jev-3")
    assert "same lines" in refused(sample, same).message


def test_edited_line_keeps_its_gbk_comment_readable(sample):
    (sample / "llm.toml").write_bytes(SAMPLE.encode("gb18030"))
    apply(sample, retyped(sample, '"disabled"', '"low"'))
    assert '"low"  # 插件任务不需要思考'.encode() in contents(sample)["llm.toml"]


def test_mending_by_hand_says_what_would_still_go_wrong(sample):
    replace_in(sample / "llm.toml", "maxOutputTokens = 32768", "maxOutputTokens = -1")
    operation = retyped(sample, "maxOutputTokens = -1", 'fallback = "utility"')
    assert "lead back" in refused(sample, operation, NeedsConsent).cause
