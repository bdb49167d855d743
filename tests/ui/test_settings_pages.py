import pytest
from PySide6.QtCore import Qt

from covel_desktop.home.snapshot import Home
from tests.support.homes import KEY, OPENROUTER, contents, saved_entries, write_home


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
        await me.click("Delete model", -1)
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


def test_purpose_lists_only_models_that_fit_and_can_be_reset(use_app, sample):
    async def scenario(me):
        await me.click("Purposes")
        assert not [
            label for label in me.choices("Model for story") if "jev" in label or "wan" in label
        ]
        assert all("jev" in label for label in me.choices("Model for evaluation"))
        await me.click("Reset")

    use_app(scenario)
    assert "story" not in saved_entries(sample)["llm.slotConfig"]


def test_bad_binding_is_shown_not_changed(use_app, folder):
    before = contents(write_home(folder, bindings={"evaluation": {"modelRef": "gone"}}))

    async def scenario(me):
        await me.click("Purposes")
        await me.sees("bound to a model that no longer exists")

    use_app(scenario)
    assert contents(folder) == before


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
        await me.click("Purposes")
        await me.click("Add a model")
        await me.pick("Provider", "OpenRouter")
        await me.type("Model IDs", "typesafe/jev-1.13")
        await me.click("Add")
        assert me.choices("Model for evaluation") == ["typesafe/jev-1.13 · openrouter"]

    use_app(scenario)
    assert saved_entries(folder)["llm.providers"][0]["protocol"] == OPENROUTER
