"""The Providers & Models screen, control by control."""

import json
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from covel_desktop.home.presets import presets
from covel_desktop.home.snapshot import Home
from tests.support.homes import (
    CHAT,
    KEY,
    OPENAI,
    OPENROUTER,
    VERCEL,
    connection,
    contents,
    edit_outside,
    saved_entries,
    saved_toml,
    table,
    write_home,
)
from tests.support.servers import HANG, Response, chat_reply


def test_bad_input_keeps_the_dialog_and_what_was_typed(use_app, folder):
    async def scenario(me):
        await me.click("Add provider")
        await me.type("Provider ID", "中转")
        await me.type("Model IDs", "a, b")
        await me.click("Add")
        await me.sees("needs English letters")
        await me.type("Provider ID", "relay")
        await me.type("API address", "http://192.168.1.20")
        await me.click("Add")
        await me.sees("refuses private")
        assert me.find("Model IDs").text() == "a, b"
        await me.click("Cancel")

    use_app(scenario)
    assert not folder.exists()


def test_preset_fills_in_its_address_and_evaluation_protocol(use_app, folder):
    async def scenario(me):
        await me.click("Add provider")
        await me.pick("Provider", "OpenRouter")
        assert me.find("API address").text() == "https://openrouter.ai/api/v1"
        await me.pick("Protocol", "Evaluation")
        await me.type("Model IDs", "typesafe/jev-1.13")
        await me.click("Add")

    use_app(scenario)
    assert saved_entries(folder)["llm.providers"][0]["protocol"] == OPENROUTER


def test_add_delete_and_undo(use_app, sample):
    before = saved_entries(sample)

    async def scenario(me):
        await me.select_provider("desk-gateway")
        await me.click("Add model")
        await me.type("Model IDs", "brand-new")
        await me.click("Add")
        await me.sees("brand-new\n")
        await me.choose_from_menu("More for brand-new", "Delete")
        await me.click("Delete")
        await me.click("Delete provider")
        await me.click("Delete")
        assert "desk-gateway" not in Home.read(sample).providers
        await me.click("Undo")
        await me.sees("Undone: Deleted desk-gateway")

    use_app(scenario)
    assert saved_entries(sample) == before


@pytest.mark.parametrize("leaving", ["enter", "provider", "page", "quit"])
def test_unfinished_edit_is_saved(leaving, use_app, sample):
    async def scenario(me):
        await me.select_provider("vercel")
        await me.type("API key", f" {KEY} ")
        if leaving == "enter":
            await me.press(Qt.Key.Key_Return)
        elif leaving == "provider":
            await me.select_provider("ollama")
        elif leaving == "page":
            await me.click("Purposes")
        assert (KEY.encode() in contents(sample)["keys.env"]) is (leaving != "quit")

    use_app(scenario)
    assert [n for n, key in Home.read(sample).keys_file.keys.items() if key == KEY] == [
        "VERCEL_API_KEY"
    ]


def test_key_follows_a_new_address_only_after_consent(use_app, sample):
    async def scenario(me):
        before = contents(sample)
        await me.select_provider("openrouter")
        await me.type("API address", "https://elsewhere.example/v1")
        await me.click("Purposes")
        await me.sees("would be sent to a new address")
        assert contents(sample) == before
        await me.click("I trust this address")

    use_app(scenario)
    assert saved_entries(sample)["llm.providers"][0]["baseUrl"] == "https://elsewhere.example/v1"


def test_search_finds_a_provider_by_its_models(use_app, sample):
    async def scenario(me):
        await me.type("Search providers and models", "细写")
        assert [row.id for row in me.find("Providers").rows] == ["openrouter"]
        assert "Quick tools" not in me.reads()
        await me.type("Search providers and models", "zzz")
        await me.sees("Nothing matches")

    use_app(scenario)


def test_unsaved_address_holds_the_selection_once(use_app, sample):
    async def scenario(me):
        await me.select_provider("vercel")
        await me.type("API address", "nonsense")
        await me.select_provider("ollama")
        await me.sees("not a web address")
        assert me.find("Providers").selected() == "vercel"
        await me.select_provider("ollama")
        await me.sees("OLLAMA_API_KEY")

    use_app(scenario)


def saved_connection(folder, index=0):
    return saved_entries(folder)["llm.providers"][index]


def test_list_merges_both_files_and_shows_where_each_model_goes(use_app, sample):
    async def scenario(me):
        assert me.listed("Providers")[:3] == ["dashscope", "deepseek", "desk-gateway"]
        await me.select_provider("team-relay")
        await me.sees("OpenAI Responses · https://relay.example/router/v1")
        await me.sees("Context window 200,000")
        assert not me.find("API address").isEnabled()
        assert not me.can_see("Delete provider")
        await me.select_provider("openrouter")
        await me.click("llm.toml")
        assert ("Used for: intent" in me.reads(), "细写剧情" in me.reads()) == (True, False)
        await me.click("Local")
        assert ("Used for: intent" in me.reads(), "细写剧情" in me.reads()) == (False, True)

    use_app(scenario)


def test_many_models_get_a_search_box_and_come_a_few_at_a_time(use_app, folder):
    write_home(folder, connections=[connection("a", "", *(f"m{n}" for n in range(30)))])

    async def scenario(me):
        assert not me.can_see("Test m29")
        await me.click("Show 18 more")
        assert me.can_see("Test m29")
        await me.type("Search these models", "M17")
        assert (me.can_see("Test m17"), me.can_see("Test m1")) == (True, False)

    use_app(scenario)


@pytest.mark.parametrize(
    ("typed", "preselected"),
    [
        ("OpenAI", "OpenAI Decisions"),
        ("vercel", "Vercel AI Gateway"),
        ("mine", "TypeSafe System One"),
    ],
)
def test_evaluation_entry_preselects_by_id_and_binds_nothing(typed, preselected, use_app, folder):
    async def scenario(me):
        await me.click("Add provider")
        assert len(me.choices("Provider")) == 23
        await me.type("Provider ID", typed)
        await me.type("API address", "https://openrouter.ai/api/v1")
        assert not me.can_see("Evaluation API", QWidget)
        await me.pick("Protocol", "Evaluation")
        assert me.find("Evaluation API").currentText() == preselected
        await me.pick("Evaluation API", "OpenRouter")
        await me.sees("Requests go to https://openrouter.ai/api/alpha/decisions")
        await me.type("Model IDs", "m")
        await me.click("Add")

    use_app(scenario)
    assert list(saved_entries(folder)) == ["llm.providers"]
    assert saved_connection(folder)["protocol"] == OPENROUTER


def test_first_text_model_is_bound_and_each_gets_its_own_effort(use_app, folder):
    async def scenario(me):
        await me.click("Add provider")
        await me.pick("Provider", "DeepSeek")
        await me.type("Model IDs", "a, b")
        await me.click("Reasoning effort…")
        await me.pick("Reasoning effort of b", "Thinking off")
        await me.click("Done")
        await me.click("Add")
        await me.sees("It now serves: story, plugin.")

    use_app(scenario)
    assert [m.get("reasoningEffort") for m in saved_connection(folder)["models"]] == [
        None,
        "disabled",
    ]


def test_model_list_ticks_follow_the_text_box(use_app, serve, folder):
    server = serve(
        Response(401), Response(200, {"data": [{"id": i} for i in ("<b>a", "bb", "cc")]})
    )

    async def scenario(me):
        await me.click("Add provider")
        await me.type("Provider ID", "relay")
        await me.type("API address", server.url)
        await me.type("API key", KEY)
        await me.type("Model IDs", "by-hand, cc")
        await me.click("Read the model list")
        await me.sees("did not accept the key")
        await me.click("Read the model list")
        await me.sees("3 models found")
        await me.click_row(me.find("Models"), 2)
        await me.type("Search these models", "<B")
        assert me.find("Models").isRowHidden(1)
        await me.click_row(me.find("Models"), 0)
        await me.click("Done")
        await me.click("Add")

    use_app(scenario)
    assert [m["modelId"] for m in saved_connection(folder)["models"]] == ["by-hand", "<b>a"]
    assert server.requests[1].headers["authorization"] == f"Bearer {KEY}"


def test_closing_a_dialog_ends_its_request(use_app, serve, folder):
    server = serve(HANG)
    write_home(folder, connections=[connection("a", server.url, "m")])

    async def scenario(me):
        await me.click("Add model")
        await me.click("Read the model list")
        await me.until(lambda: server.requests)
        await me.click("Cancel")
        await me.until(server.client_left.is_set)

    use_app(scenario)
    assert server.requests[0].path == "/v1/models"


def test_models_added_to_a_toml_provider_take_one_override(use_app, sample):
    async def scenario(me):
        await me.select_provider("team-relay")
        await me.click("Add model")
        await me.pick("Protocol", "Anthropic")
        await me.sees("Requests go to https://relay.example/router/v1/messages")
        await me.type("Model IDs", "a\nb")
        await me.click("Add")

    use_app(scenario)
    saved = saved_connection(sample, 3)
    assert (saved["protocol"], {m["protocol"] for m in saved["models"]}) == (
        "openai-responses-v1",
        {"anthropic-messages-v1"},
    )


def test_model_is_renamed_duplicated_and_given_back_the_providers_protocol(use_app, sample):
    async def scenario(me):
        await me.select_provider("vercel")
        await me.choose_from_menu("More for typesafe-ai/jev", "Edit…")
        assert me.find("Evaluation API").currentText() == "Vercel AI Gateway"
        await me.type("Name", "判定")
        await me.click("Save")
        await me.choose_from_menu("More for 判定", "Duplicate")
        await me.choose_from_menu("More for 判定 copy", "Edit…")
        await me.pick("Protocol", "Use the provider's protocol")
        await me.pick("Reasoning effort", "High")
        await me.click("Save")

    use_app(scenario)
    first, copy = (
        {n: v for n, v in m.items() if n != "ref"} for m in saved_connection(sample, 1)["models"]
    )
    assert first == {"modelId": "typesafe-ai/jev", "protocol": VERCEL, "name": "判定"}
    assert copy == {"modelId": "typesafe-ai/jev", "name": "判定 copy", "reasoningEffort": "high"}


def test_a_mistyped_model_id_is_mended_and_its_purposes_follow(use_app, sample):
    async def scenario(me):
        await me.select_provider("vercel")
        await me.choose_from_menu("More for typesafe-ai/jev", "Edit…")
        await me.type("Model ID", " ")
        await me.click("Save")
        await me.sees("Enter at least one model ID.")
        await me.type("Model ID", " typesafe-ai/jev-2 ")
        await me.click("Save")

    ref = saved_connection(sample, 1)["models"][0]["ref"]
    edit_outside(sample, {"llm.slotConfig": {"risk-check": {"modelRef": ref}}})
    use_app(scenario)
    assert Home.read(sample).purpose("risk-check").model.model_id == "typesafe-ai/jev-2"


def test_it_opens_on_a_provider_of_the_users_and_not_on_the_games_default(use_app, folder):
    write_home(folder, connections=[connection("mine", "", "m")])

    async def scenario(me):
        assert me.find("Providers").selected() == "mine"

    use_app(scenario)


def test_protocol_that_would_break_a_purpose_is_refused_with_the_reason(use_app, sample):
    before = contents(sample)

    async def scenario(me):
        await me.select_provider("openrouter")
        await me.pick("Protocol", "Evaluation")
        await me.sees("“story” needs a model of the kind “Text”")
        assert me.find("Protocol").currentText() == "OpenAI Chat"
        await me.choose_from_menu("More for 细写剧情", "Edit…")
        await me.pick("Protocol", "Evaluation")
        await me.click("Save")
        await me.sees("“story” needs a model of the kind “Text”")
        await me.click("Cancel")

    use_app(scenario)
    assert contents(sample) == before


def test_connection_protocol_address_and_multiplier(use_app, sample):
    async def scenario(me):
        await me.select_provider("desk-gateway")
        await me.pick("Protocol", "Evaluation")
        await me.pick("Evaluation API", "OpenAI")
        await me.type("API address", "http://localhost:9/x/v1/")
        await me.sees("Requests go to http://localhost:9/x/v1/decisions")
        await me.enter("Price multiplier", "0")
        await me.sees("more than 0")
        await me.enter("Price multiplier", "0.50")
        assert me.find("Price multiplier").text() == "0.5"

    use_app(scenario)
    assert (
        saved_connection(sample, 2).items()
        >= {"protocol": OPENAI, "baseUrl": "http://localhost:9/x/v1/"}.items()
    )
    assert saved_entries(sample)["llm.providerPriceMultipliers"]["desk-gateway"] == 0.5


@pytest.mark.parametrize(("button", "saved"), [("Load the saved value", 3), ("Keep mine", 2)])
def test_value_that_changes_elsewhere_is_not_overwritten(button, saved, use_app, sample):
    async def scenario(me):
        await me.type("Price multiplier", "2")
        edit_outside(sample, {"llm.providerPriceMultipliers": {"dashscope": 3}})
        await me.press(Qt.Key.Key_Return)
        await me.sees("Another program changed this")
        assert me.find("Price multiplier").text() == "2"
        await me.click(button)
        assert me.find("Price multiplier").text() == str(saved)

    use_app(scenario)
    assert saved_entries(sample)["llm.providerPriceMultipliers"] == {"dashscope": saved}


def test_each_kind_of_model_is_tested_with_the_key_just_pasted(use_app, serve, folder):
    text, evaluation = serve(chat_reply("Hi")), serve()
    purposes = {
        "story": table(text.url, CHAT, model="chat"),
        "evaluation": table(evaluation.url),
        "image": table(text.url, CHAT, model="draw", tag="image"),
    }
    write_home(folder, purposes)

    async def scenario(me):
        await me.type("API key", KEY)
        await me.click("Test jev")
        await me.sees("Connected")
        assert "first token" not in me.reads()
        await me.click("Test chat")
        await me.sees("first token in")
        await me.click("Test draw")
        await me.sees("no test for a model of the kind “Image”")
        await me.enter("API key", "another")
        assert "Connected" not in me.reads()

    use_app(scenario)
    assert [r.headers["authorization"] for r in text.requests + evaluation.requests] == [
        f"Bearer {KEY}"
    ] * 2


def test_export_then_import(use_app, sample, tmp_path):
    before, path = saved_entries(sample)["llm.providers"], tmp_path / "导出.json"

    async def scenario(me):
        await me.choose_from_menu("More", "Export…")
        await me.choose_file(path)
        await me.sees("Exported 3 local providers")
        await me.select_provider("desk-gateway")
        await me.click("Delete provider")
        await me.click("Delete")
        await me.choose_from_menu("More", "Import…")
        await me.choose_file(sample / "settings.json")
        await me.sees("not a file of Covel providers")
        await me.choose_from_menu("More", "Import…")
        await me.choose_file(path)
        await me.sees("It replaces these, and keeps their keys: openrouter, vercel")
        await me.click("Import")

    use_app(scenario)
    assert (
        saved_entries(sample)["llm.providers"]
        == before
        == json.loads(path.read_bytes())["providers"]
    )


def test_local_server_is_found_and_added(use_app, serve, dead_url, folder, monkeypatch):
    server = serve(Response(200, {"data": [{"id": "qwen3"}]}))
    for name, preset in presets().items():
        if preset.is_local:
            monkeypatch.setitem(
                presets(),
                name,
                replace(preset, base_url=server.url if name == "vllm" else dead_url),
            )

    async def scenario(me):
        await me.click("Find local servers")
        await me.sees("1 model")
        await me.click("Add vLLM")
        await me.click("Add")

    use_app(scenario)
    model = Home.read(folder).purposes["story"].model
    assert (model.target, model.base_url) == ("vllm:qwen3", server.url)


def test_toml_model_is_edited_from_its_row(use_app, sample):
    async def scenario(me):
        await me.select_provider("ollama")
        await me.choose_from_menu("More for qwen3:8b", "Edit…")
        await me.type("Model ID", "qwen4")
        await me.click("Save")
        await me.choose_from_menu("More for qwen4", "Go to its purpose")
        assert me.find("Model for fast").currentText().startswith("qwen4")

    use_app(scenario)
    assert saved_toml(sample)["fast"] == {
        "provider": "ollama",
        "model": "qwen4",
        "fallback": "plugin",
    }


def test_settings_that_cannot_be_used_are_shown_but_not_edited(use_app, sample):
    edit_outside(sample, {}, schemaVersion=3)

    async def scenario(me):
        await me.sees("A newer Covel")
        await me.select_provider("vercel")
        for name in ("Add provider", "Add model", "API address", "Protocol", "Price multiplier"):
            assert not me.find(name).isEnabled(), name
        await me.click("Purposes")
        assert not any(me.find(name).isEnabled() for name in ("Model for story", "Temperature"))

    use_app(scenario)


def test_dialog_grows_with_its_models_and_all_are_announced(use_app, sample):
    async def scenario(me):
        await me.select_provider("openrouter")
        await me.click("Add model")
        height = me.front.height()
        await me.type("Model IDs", "a\nb\nc\nd")
        await me.until(lambda: me.front.height() > height)
        await me.click("Add")
        await me.sees("Added a, b, c, …")

    use_app(scenario)
