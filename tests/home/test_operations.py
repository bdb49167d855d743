"""What each change does to the files."""

import pytest

from covel_desktop.home import operations as ops
from covel_desktop.home.editing import NeedsConsent
from covel_desktop.home.generation import token_budget
from covel_desktop.home.store import HomeStore
from tests.support.changes import apply, refused
from tests.support.homes import (
    CHAT,
    KEY,
    LOCAL_JEV,
    OPENROUTER,
    TYPESAFE,
    connection,
    contents,
    saved_entries,
    table,
    write_home,
)


def test_first_provider_creates_the_files_but_no_llm_toml(folder):
    HomeStore(folder).apply(ops.add_provider("TypeSafe", ["jev-latest"], key=f" {KEY}\n"))
    entries = saved_entries(folder)
    ref = entries["llm.providers"][0]["models"][0]["ref"]
    assert ref.startswith("custom_")
    assert entries == {
        "llm.providers": [
            {
                "id": "typesafe",
                "name": "typesafe",
                "baseUrl": "https://api.typesafe.ai/v1",
                "protocol": TYPESAFE,
                "models": [{"ref": ref, "modelId": "jev-latest"}],
            }
        ]
    }
    assert contents(folder).keys() == {"settings.json", "keys.env"}
    assert contents(folder)["keys.env"] == f"TYPESAFE_API_KEY={KEY}\n".encode()


def test_first_text_model_takes_the_text_purposes_that_nothing_defines(folder):
    store = HomeStore(write_home(folder, {"story": table("http://localhost", CHAT)}))
    change = store.apply(ops.add_provider("ollama", ["qwen", "llama"]))
    store.apply(ops.add_provider("vllm", ["later"]))
    assert list(saved_entries(folder)["llm.slotConfig"]) == ["plugin"]
    assert store.home.purposes["plugin"].model.target == "ollama:qwen"
    assert "plugin" in change.remarks[0]


def test_models_join_an_existing_connection_with_their_own_protocol(sample):
    store = HomeStore(sample)
    store.apply(ops.add_provider("OpenRouter", ["typesafe/jev-1.13", "new"], protocol=OPENROUTER))
    saved = saved_entries(sample)["llm.providers"][0]
    assert saved["protocol"] == CHAT
    assert [(m["modelId"], m["protocol"]) for m in saved["models"][2:]] == [
        ("typesafe/jev-1.13", OPENROUTER),
        ("new", OPENROUTER),
    ]


def test_adding_a_model_to_a_toml_provider_copies_its_connection(sample):
    store = HomeStore(sample)
    store.apply(ops.add_models("team-relay", ["more"]))
    base, added = store.home.providers["team-relay"].models
    assert (added.base_url, added.protocol) == (base.base_url, base.protocol)


def test_a_variables_value_is_never_written(folder, monkeypatch):
    monkeypatch.setenv("TOKEN", KEY)
    store = HomeStore(write_home(folder, {"a": table("http://localhost/${TOKEN}")}))
    store.apply(ops.add_models("relay", ["more"]))
    assert KEY.encode() not in contents(folder)["settings.json"]
    assert store.home.providers["relay"].models[1].base_url == f"http://localhost/{KEY}"


@pytest.mark.parametrize(
    ("operation", "field"),
    [
        (ops.add_provider("中转", ["m"], address="https://a.example"), "provider"),
        (ops.add_provider("openrouter", ["m"], address="https://a.example"), "provider"),
        (ops.add_provider("typesafe", ["m"], address="https://a.example", key=KEY), "provider"),
        (ops.add_provider("mine", ["m"]), "address"),
        (ops.add_provider("mine", ["m"], address="a.example/v1"), "address"),
        (ops.add_provider("mine", ["m"], address="http://192.168.1.20"), "address"),
        (ops.add_provider("openai", []), "models"),
        (ops.add_provider("openai", ["gpt\u200b"]), "models"),
        (ops.add_provider("openai", ["m" * 201]), "models"),
        (ops.add_provider("openai", ["m"], protocol="evaluation"), "protocol"),
        (ops.add_provider("openai", ["m"], key="a\nb"), "key"),
    ],
)
def test_bad_input_names_its_field_and_changes_nothing(operation, field, sample):
    assert refused(sample, operation).place == (field,)


def test_model_ids_are_split_and_deduplicated():
    assert ops.split_model_ids(" a, b\r\n\na，c、d ") == ["a", "b", "c", "d"]


def test_bind_saves_a_ref_or_a_preset_and_the_toml_default_unbinds(sample):
    store = HomeStore(sample)
    for target, binding in [
        (LOCAL_JEV, {"modelRef": LOCAL_JEV}),
        ("slot-intent", {"presetId": "slot-intent"}),
        ("typesafe:jev-latest", None),
    ]:
        store.apply(ops.bind("evaluation", target))
        assert saved_entries(sample)["llm.slotConfig"].get("evaluation") == binding


@pytest.mark.parametrize(
    ("purpose", "target"),
    [
        ("story", LOCAL_JEV),
        ("balance", LOCAL_JEV),
        ("evaluation", "ollama:qwen3:8b"),
        ("risk-check", "ollama:qwen3:8b"),
        ("image", "ollama:qwen3:8b"),
        ("story", "slot-image"),
        ("evaluation", "builtin"),
        ("story", "openrouter:deepseek/deepseek-v4-flash"),
        ("story", "nobody:nothing"),
        ("", LOCAL_JEV),
    ],
)
def test_binding_that_would_not_work_is_refused(purpose, target, sample):
    assert refused(sample, ops.bind(purpose, target)).code == "CONFIG_ERROR"


def test_rebinding_clears_only_the_reasoning_level(folder):
    overrides = {"a": {"reasoningEffort": "high", "topP": 1}, "b": {"reasoningEffort": "low"}}
    connections = [connection("p", "http://localhost", "m", protocol=CHAT)]
    store = HomeStore(
        write_home(folder, connections=connections, entries={"llm.paramOverrides": overrides})
    )
    for name in "ab":
        store.apply(ops.bind(name, "p:m"))
    assert saved_entries(folder)["llm.paramOverrides"] == {"a": {"topP": 1}}


def test_deleting_a_model_removes_its_bindings_in_the_same_save(sample):
    HomeStore(sample).apply(ops.remove_model(LOCAL_JEV, "Jev"))
    assert list(saved_entries(sample)["llm.slotConfig"]) == ["story", "memory"]


def test_deleting_a_provider_removes_its_key_unless_llm_toml_needs_it(sample):
    store = HomeStore(sample)
    store.apply(ops.set_key("vercel", KEY))
    store.apply(ops.remove_provider("vercel"))
    assert store.home.keys.find("vercel") is None
    assert "llm.toml" in refused(sample, ops.remove_provider("openrouter")).message


def test_key_that_llm_toml_uses_as_a_variable_cannot_be_removed(folder):
    write_home(
        folder, {"a": table("http://localhost?k=${RELAY_API_KEY}")}, keys={"RELAY_API_KEY": KEY}
    )
    assert "RELAY_API_KEY" in refused(folder, ops.set_key("relay", "")).message


@pytest.mark.parametrize(
    "operation",
    [
        ops.set_address("openrouter", "https://elsewhere.example/v1"),
        ops.add_provider("moonshot", ["m"], address="https://elsewhere.example/v1"),
    ],
)
def test_saved_key_goes_to_a_new_address_only_with_consent(operation, sample):
    question = refused(sample, operation, NeedsConsent).cause
    assert "elsewhere.example" in question
    assert HomeStore(sample).apply(operation, agreed=[question])


def test_same_origin_needs_no_consent(sample):
    store = HomeStore(sample)
    assert store.apply(ops.set_address("openrouter", "https://openrouter.ai/api/alpha"))


def test_adding_a_provider_replaces_a_saved_key_only_with_consent(sample):
    operation = ops.add_provider("typesafe", ["jev-2"], key=KEY)
    question = refused(sample, operation, NeedsConsent).cause
    assert "another key" in question
    assert HomeStore(sample).apply(operation, agreed=[question])


def test_agreeing_to_one_thing_is_not_agreeing_to_another(sample):
    operation = ops.add_provider("moonshot", ["jev-latest"], address="https://elsewhere.example")
    first = refused(sample, operation, NeedsConsent).cause
    assert "looks like an evaluation model" in first
    with pytest.raises(NeedsConsent, match="new address"):
        HomeStore(sample).apply(operation, agreed=[first])


def test_variable_address_is_never_left_to_become_the_vendors_own(folder, monkeypatch):
    monkeypatch.setenv("RELAY", "http://localhost:9")
    write_home(folder, {"a": table("${RELAY}", provider="typesafe")})
    assert "variable" in refused(folder, ops.add_models("typesafe", ["more"])).message


def test_nothing_is_bound_while_llm_toml_cannot_be_read(sample):
    (sample / "llm.toml").write_text("[covel.a]\nmodel = '${ONLY_THE_GAME_HAS_THIS}'")
    assert "llm.toml" in refused(sample, ops.bind("narrator", LOCAL_JEV)).message


def test_media_tag_alone_says_what_a_model_outputs(folder):
    write_home(folder, {"pic": table("http://localhost", CHAT, tag="image")})
    refused(folder, ops.bind("story", "slot-pic"))
    assert HomeStore(folder).apply(ops.bind("image", "slot-pic"))


def test_bindings_past_the_games_payload_limit_are_refused(sample):
    assert "64 KiB" in refused(sample, ops.bind("p" * 50_000, LOCAL_JEV)).message


def local_models(folder, index=0):
    return saved_entries(folder)["llm.providers"][index]["models"]


def test_protocol_override_survives_edits_and_copies_until_it_is_removed(sample):
    apply(sample, ops.edit_model(LOCAL_JEV, "", {"name": " 判定 "}), ops.unbind("risk-check"))
    apply(sample, ops.duplicate_model(LOCAL_JEV, ""), ops.duplicate_model(LOCAL_JEV, ""))
    original, second, first = local_models(sample)[2:]
    assert [m["name"] for m in (original, first, second)] == ["判定", "判定 copy", "判定 copy 2"]
    assert {m["protocol"] for m in (original, first, second)} == {OPENROUTER}
    assert len({m["ref"] for m in (original, first, second)}) == 3
    apply(sample, ops.edit_model(LOCAL_JEV, "", {"protocol": "", "name": ""}))
    assert local_models(sample)[2] == {"ref": LOCAL_JEV, "modelId": "typesafe/jev-1.13"}


def test_override_equal_to_the_providers_protocol_outlasts_a_change_of_that(sample):
    home = apply(
        sample,
        ops.add_models("desk-gateway", ["pinned"], protocol=CHAT, efforts={"pinned": "low"}),
        ops.set_protocol("desk-gateway", "openai-responses-v1"),
    )
    inheriting, _, pinned = home.providers["desk-gateway"].models
    assert (inheriting.protocol, pinned.protocol) == ("openai-responses-v1", CHAT)
    assert pinned.reasoning_effort == "low"


def test_same_model_is_added_again_only_with_another_effort(sample):
    for efforts in ({}, {"qwen3-32b": "high"}, {"qwen3-32b": "high"}):
        apply(sample, ops.add_models("desk-gateway", ["qwen3-32b"], efforts=efforts))
    assert [m.get("reasoningEffort") for m in local_models(sample, 2)] == [None, None, "high"]


@pytest.mark.parametrize(
    "operation",
    [
        ops.edit_model(LOCAL_JEV.replace("a03", "a01"), "", {"protocol": OPENROUTER}),
        ops.set_protocol("openrouter", OPENROUTER),
    ],
)
def test_protocol_change_cannot_break_a_bound_purpose(operation, sample):
    assert "“story” needs a model of the kind “Text”" in refused(sample, operation).message


@pytest.mark.parametrize(
    "operation",
    [
        ops.edit_model(LOCAL_JEV, "", {"protocol": ""}),
        ops.bind("risk-check", "slot-fast", change_kind=True),
    ],
)
def test_purpose_that_is_only_a_binding_changes_kind_only_on_purpose(operation, sample):
    assert "from “Evaluation” to “Text”" in refused(sample, operation, NeedsConsent).cause
    assert apply(sample, operation).purposes["risk-check"].tag == "text"


def test_only_a_binding_can_change_its_kind(sample):
    refused(sample, ops.bind("memory", LOCAL_JEV, change_kind=True))


@pytest.mark.parametrize(
    ("typed", "saved"),
    [("0.25", 0.25), ("２", 2), ("０。５", 0.5), ("1,000", 1000), ("1", None), (" ", None)],
)
def test_price_multiplier(typed, saved, sample):
    apply(sample, ops.set_multiplier("team-relay", typed))
    assert saved_entries(sample)["llm.providerPriceMultipliers"].get("team-relay") == saved


@pytest.mark.parametrize("typed", ["0", "-1", "nan", "1e999", "0,5", "0,500", "half"])
def test_bad_price_multiplier(typed, sample):
    assert refused(sample, ops.set_multiplier("team-relay", typed)).place == ("multiplier",)


def test_whole_request_url_is_saved_as_its_base(folder):
    address = "https://relay.example/api/paas/v4/chat/completions/"
    home = apply(folder, ops.add_provider("relay", ["m"], address=address))
    assert home.providers["relay"].address == "https://relay.example/api/paas/v4"


def test_parameters_are_set_cleared_and_reset(sample):
    apply(
        sample,
        ops.set_parameter("plugin", "temperature", None),
        ops.set_parameter("fast", "frequencyPenalty", 0),
        ops.set_token_limit("fast", "maxOutputTokens", 4096),
    )
    assert list(saved_entries(sample)["llm.paramOverrides"].items())[1:] == [
        ("fast", {"frequencyPenalty": 0})
    ]
    apply(sample, ops.reset_generation("fast"))
    entries = saved_entries(sample)
    assert list(entries["llm.paramOverrides"]) == ["story"]
    assert list(entries["llm.capabilityOverrides"]["fast"]) == ["pricing"]


@pytest.mark.parametrize(
    "operation",
    [
        ops.set_parameter("story", "temperature", 2.1),
        ops.set_parameter("story", "maxOutputTokens", 1.5),
        ops.set_parameter("story", "maxOutputTokens", 1_000_001),
        ops.set_parameter("story", "reasoningEffort", "huge"),
        ops.set_token_limit("story", "contextWindow", 0),
        ops.set_capabilities("story", {"input": []}),
        ops.set_capabilities("story", {"output": ["image"]}),
        ops.set_capabilities("story", {"inputPerMToken": -1}),
    ],
)
def test_override_that_the_game_would_ignore_or_trip_over_is_refused(operation, sample):
    assert refused(sample, operation).code == "CONFIG_ERROR"


def test_sixty_fifth_capability_override_is_refused(folder):
    write_home(folder, entries={"llm.capabilityOverrides": {f"p{n}": {} for n in range(64)}})
    assert "64" in refused(folder, ops.set_token_limit("story", "contextWindow", 9)).message


def test_output_override_lets_a_local_model_make_pictures(sample):
    refused(sample, ops.bind("image", "desk-gateway:glm-5"))
    home = apply(
        sample,
        ops.set_capabilities("image", {"output": ["image"]}),
        ops.bind("image", "desk-gateway:glm-5"),
    )
    assert home.purposes["image"].model.model_id == "glm-5"


@pytest.mark.parametrize(
    ("fields", "asked", "expected"),
    [
        ({}, None, (16_384, None, False)),
        ({"contextWindow": 8000}, None, (4000, 4000, False)),
        ({"contextWindow": 200_000, "maxOutputTokens": 8192}, None, (8192, 191_808, False)),
        ({"maxOutputTokens": 8192}, 9000, (9000, None, True)),
        ({"contextWindow": 8000}, 8000, (8000, 0, True)),
        (
            {"providerRequestMetadata": {"parameterOverrides": {"maxOutputTokens": 9}}},
            None,
            (9, None, False),
        ),
    ],
)
def test_token_budget(fields, asked, expected, folder):
    write_home(folder, {"story": table("http://localhost", CHAT, **fields)})
    home = apply(folder, ops.set_parameter("story", "maxOutputTokens", asked))
    budget = token_budget(home.purposes["story"])
    assert (budget.output, budget.input, bool(budget.warning)) == expected
