"""The Purposes screen, control by control."""

import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QWidget

from covel_desktop.home import operations as ops
from covel_desktop.home.snapshot import Home
from tests.support.changes import apply
from tests.support.homes import (
    CHAT,
    OPENROUTER,
    TYPESAFE,
    connection,
    contents,
    edit_outside,
    saved_entries,
    saved_toml,
    table,
    write_home,
)
from tests.support.person import LEFT
from tests.support.servers import Response, chat_reply


def bindings(folder):
    return saved_entries(folder)["llm.slotConfig"]


def test_list_its_filters_and_what_a_card_says(use_app, sample):
    edit_outside(sample, {"plugin.tides.tideSlot": "tides"})

    async def scenario(me):
        await me.click("Purposes")
        assert me.listed("Purposes")[6:11] == ["intent", "memory", "risk-check", "tides", "balance"]
        for words in ("Default", "Overridden", "Fallback of plugin", "changes nothing in play"):
            await me.sees(words)
        await me.sees("utility · openai/gpt-5.6-sol · team-relay\nOpenAI Responses · https://relay")
        await me.sees("Key: keys.env")
        await me.type("Search purposes", "INTENT")
        await me.sees("Chosen by the plugin jev-choice-demo")
        await me.type("Search purposes", "")
        await me.click("Unassigned only")
        assert me.listed("Purposes") == ["tides", "balance", "default", "embed-default"]
        await me.select("Purposes", "balance")
        await me.sees("the game uses “story”")

    use_app(scenario)


def test_pickers_list_only_what_fits_and_save_at_once(use_app, sample):
    async def scenario(me):
        await me.open_purpose("evaluation")
        assert me.choices("Provider for evaluation") == [
            "OpenRouter",
            "TypeSafe",
            "Vercel AI Gateway",
        ]
        await me.pick("Provider for evaluation", "OpenRouter")
        assert bindings(sample)["evaluation"] == {"presetId": "slot-intent"}
        assert [label[:17] for label in me.choices("Model for evaluation")] == [
            "typesafe/jev-1.13"
        ] * 2
        await me.pick("Provider for evaluation", "TypeSafe")
        assert "evaluation" not in bindings(sample)
        await me.select("Purposes", "story")
        await me.pick("Model for story", "Quick tools · Thinking off")
        assert bindings(sample)["story"]["modelRef"].endswith("a02")
        await me.click("Reset")

    use_app(scenario)
    assert "story" not in bindings(sample)
    assert saved_entries(sample)["llm.paramOverrides"]["story"]["topP"] == 0.95


@pytest.mark.parametrize(
    ("binding", "words"), [("gone", "no longer exists"), ("ref-chat", "needs a model of the kind")]
)
def test_bad_binding_is_shown_not_changed(binding, words, use_app, folder):
    connections = [
        connection("a", "", "chat", protocol=CHAT),
        *(connection(p, "", p) for p in "bc"),
    ]
    write_home(folder, connections=connections, bindings={"evaluation": {"modelRef": binding}})
    before = contents(folder)

    async def scenario(me):
        await me.open_purpose("evaluation")
        await me.sees(words)
        assert me.choices("Model for evaluation") == ["b · b", "c · c"]
        assert contents(folder) == before
        await me.click("Reset")

    use_app(scenario)
    assert bindings(folder) == {}


def test_kind_changes_only_after_two_deliberate_steps(use_app, sample):
    async def scenario(me):
        await me.open_purpose("risk-check")
        assert "Ollama" not in me.choices("Provider for risk-check")
        await me.click("Show models of other kinds")
        for answer, tag in (("Cancel", "evaluation"), ("Change its kind", "text")):
            await me.pick("Provider for risk-check", "Ollama")
            await me.click(answer)
            assert Home.read(sample).purposes["risk-check"].tag == tag
            assert (me.find("Provider for risk-check").currentText() == "Ollama") is (tag == "text")

    use_app(scenario)


def test_purpose_is_created_given_a_fallback_renamed_and_deleted(use_app, sample):
    before = contents(sample)["llm.toml"]

    async def scenario(me):
        await me.click("Purposes")
        await me.click("New purpose")
        await me.pick("Start from a model", "jev-latest")
        await me.type("Name", "fast")
        await me.click("Create")
        await me.sees("There already is a purpose")
        await me.type("Name", "判定")
        await me.click("Create")
        assert "intent · " in me.choices("If it fails, use")[2]
        assert [one.partition(" · ")[0] for one in me.choices("If it fails, use")] == [
            "No fallback",
            "evaluation",
            "intent",
            "risk-check",
        ]
        await me.pick("If it fails, use", "intent")
        await me.choose_from_menu("More for 判定", "Rename…")
        await me.enter("Name", "judge")
        assert (
            saved_toml(sample)["judge"].items()
            >= {"protocol": TYPESAFE, "fallback": "intent"}.items()
        )
        await me.choose_from_menu("More for judge", "Delete")
        await me.click("Delete")

    use_app(scenario)
    assert contents(sample)["llm.toml"] == before


def test_toml_form_follows_the_provider_and_writes_a_media_kind(use_app, sample):
    async def scenario(me):
        await me.open_purpose("fast")
        await me.choose_from_menu("More for fast", "Edit its model in llm.toml…")
        await me.type("Provider ID", "anthropic")
        await me.sees("Requests go to https://api.anthropic.com/v1/messages")
        await me.pick("Reasoning effort", "Low")
        await me.click("Save")
        await me.click("New purpose")
        for name, text in {
            "Name": "embed-default",
            "Provider ID": "ollama",
            "Model ID": "bge",
        }.items():
            await me.type(name, text)
        await me.pick("Kind", "Embedding")
        await me.sees("http://localhost:11434/v1/embeddings")
        await me.click("Create")

    use_app(scenario)
    fast, embedder = (saved_toml(sample)[name] for name in ("fast", "embed-default"))
    assert (fast["protocol"], fast["reasoningEffort"]) == ("anthropic-messages-v1", "low")
    assert (embedder["tag"], embedder["output"]) == ("embedding", ["embedding"])


def test_assign_automatically(use_app, sample):
    edit_outside(sample, {"plugin.a.modelSlot": "vercel"})

    async def scenario(me):
        await me.click("Purposes")
        await me.choose_from_menu("More", "Assign automatically")

    use_app(scenario)
    assert Home.read(sample).purposes["vercel"].model.target == "vercel:typesafe-ai/jev"


def test_generation_controls(use_app, sample):
    def saved():
        return saved_entries(sample)["llm.paramOverrides"].get("fast")

    async def scenario(me):
        await me.open_purpose("fast")
        await me.sees("Up to 16,384 tokens of output, which leaves 16,384 for input.")
        await me.enter("Temperature", "7")
        await me.enter("Frequency penalty", "-0.5")
        slider = me.find("Top P slider")
        me.bot.mousePress(slider, LEFT, pos=QPoint(slider.width() - 7, slider.height() // 2))
        me.bot.mouseMove(slider, QPoint(slider.width() // 2, slider.height() // 2))
        assert "topP" not in saved()
        me.bot.mouseRelease(slider, LEFT)
        me.find("Presence penalty slider").setFocus()
        for _ in range(3):
            await me.press(Qt.Key.Key_Right)
        await me.until(lambda: "presencePenalty" in saved())
        await me.pick("Reasoning effort", "Minimal")
        await me.enter("Max output tokens per request", "0")
        await me.sees("whole number from 1 to 1,000,000")
        await me.enter("Max output tokens per request", "40,000")
        await me.sees("leaves no room for input")
        assert saved() == {
            "temperature": 2,
            "frequencyPenalty": -0.5,
            "topP": 0.5,
            "presencePenalty": 0.3,
            "reasoningEffort": "minimal",
            "maxOutputTokens": 40_000,
        }
        await me.enter("Context window", "100000")
        await me.enter("Model's max output", "8000")
        await me.sees("at most 8,000 tokens")
        await me.click("Use the default for Temperature")
        await me.sees("7 overrides")
        await me.click("Reset to defaults")
        assert (saved(), list(saved_entries(sample)["llm.capabilityOverrides"]["fast"])) == (
            None,
            ["pricing"],
        )

    use_app(scenario)


def test_typed_value_is_saved_to_the_purpose_that_it_was_typed_for(use_app, sample):
    async def scenario(me):
        await me.open_purpose("plugin")
        assert me.find("Temperature").text() == "0"
        await me.type("Temperature", "0.4")
        await me.select("Purposes", "fast")
        assert me.find("Temperature").text() == ""

    use_app(scenario)
    assert list(saved_entries(sample)["llm.paramOverrides"].items())[1:] == [
        ("plugin", {"temperature": 0.4})
    ]


def test_model_without_text_output_has_a_note_and_the_reset(use_app, sample):
    edit_outside(sample, {"llm.paramOverrides": {"intent": {"topP": 1}}})

    async def scenario(me):
        await me.open_purpose("intent")
        await me.sees("writes no text")
        assert not me.can_see("Temperature", QWidget)
        await me.click("Reset to defaults")

    use_app(scenario)
    assert saved_entries(sample)["llm.paramOverrides"] == {}


def test_capabilities_save_only_what_was_touched(use_app, sample):
    async def scenario(me):
        await me.open_purpose("utility")
        await me.click("Edit capabilities")
        for name in ("Output: Image", "Input: Audio", "Features: Web search"):
            assert not me.find(name).isEnabled()
        await me.click("Input: Image")
        await me.click("Features: Streaming")
        await me.type("Context window", "64000")
        await me.type("Input price", "1.5")
        await me.type("Output price", "free")
        await me.click("Save")
        await me.sees("must be a number")
        await me.type("Output price", "0")
        await me.click("Save")
        await me.sees(
            "Input price $1.5 · Output price $0 · for a million tokens · Price multiplier ×0.5"
        )
        assert saved_entries(sample)["llm.capabilityOverrides"]["utility"] == {
            "input": ["text", "image"],
            "features": ["function_calling", "structured_output"],
            "contextWindow": 64_000,
            "pricing": {"inputPerMToken": 1.5, "outputPerMToken": 0},
        }
        await me.click("Reset capabilities")

    use_app(scenario)
    assert list(saved_entries(sample)["llm.capabilityOverrides"]) == ["fast"]


def test_one_purpose_and_then_all_are_tested(use_app, serve, folder):
    def once_both_have_arrived(reply):
        return lambda request: (both.wait(10), reply)[1]

    both = threading.Barrier(2)
    story = serve(chat_reply("Hi"), once_both_have_arrived(chat_reply("Hi")))
    judge = serve(once_both_have_arrived(Response(402)))
    write_home(folder, {"story": table(story.url, CHAT), "evaluation": table(judge.url)})

    async def scenario(me):
        await me.click("Purposes")
        await me.click("Test")
        await me.sees("Connected")
        await me.click("Test all")
        await me.sees("1 connected, 1 failed")
        await me.sees("out of credit")
        await me.click("Test again")
        await me.until(lambda: len(judge.requests) == 2 and me.find("Test again").isEnabled())
        await me.click("Close")

    use_app(scenario)
    assert len(story.requests) == 3


def test_arrow_keys_open_a_purposes_list_without_saving(use_app, sample):
    before = contents(sample)

    async def scenario(me):
        await me.click("Purposes")
        picker = me.find("Model for story")
        picker.setFocus()
        await me.press(Qt.Key.Key_Down)
        assert picker.view().isVisible()
        picker.hidePopup()

    use_app(scenario)
    assert contents(sample) == before


def test_empty_evaluation_purpose_leads_to_an_evaluation_model(use_app, folder):
    async def scenario(me):
        await me.open_purpose("evaluation")
        await me.click("Add a model")
        await me.pick("Provider", "OpenRouter")
        await me.type("Model IDs", "typesafe/jev-1.13")
        await me.click("Add")
        await me.sees("It now serves: evaluation.")
        await me.sees("A fallback is another purpose")

    use_app(scenario)
    assert saved_entries(folder)["llm.providers"][0]["protocol"] == OPENROUTER


def test_evaluation_model_joins_a_relay_that_is_already_there(use_app, folder):
    apply(folder, ops.add_provider("my-relay", ["chat"], address="http://127.0.0.1:9/v1"))

    async def scenario(me):
        await me.open_purpose("evaluation")
        await me.click("Add a model")
        await me.pick("Provider", "my-relay")
        await me.type("Model IDs", "jev-latest")
        await me.click("Add")
        await me.sees("Added jev-latest")

    use_app(scenario)
    assert Home.read(folder).purposes["evaluation"].model.target == "my-relay:jev-latest"
