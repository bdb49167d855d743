"""Import and export in Covel's own format."""

import json

import pytest

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import NeedsConsent
from covel_desktop.home.operations.transfer import (
    export_providers,
    import_providers,
    read_providers,
)
from covel_desktop.home.snapshot import Home
from tests.support.changes import apply, refused
from tests.support.homes import (
    CHAT,
    KEY,
    LOCAL_JEV,
    OPENROUTER,
    connection,
    contents,
    replace_in,
    saved_entries,
    write_home,
)

OPENROUTER_URL = "https://openrouter.ai/api/v1"


@pytest.fixture
def file_of(tmp_path):
    def write(*providers, version=2):
        path = tmp_path / "providers.json"
        path.write_text(json.dumps({"version": version, "providers": providers}), encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_export_imports_whole_into_another_home(encoding, sample, tmp_path):
    path, saved = tmp_path / "out.json", saved_entries(sample)["llm.providers"]
    export_providers(Home.read(sample), path)
    assert json.loads(path.read_bytes()) == {"version": 2, "providers": saved}
    path.write_bytes(path.read_bytes().decode().encode(encoding))
    apply(tmp_path / "other", import_providers(read_providers(path)))
    assert saved_entries(tmp_path / "other") == {"llm.providers": saved}


def test_export_holds_no_key_wherever_one_has_strayed(folder, tmp_path):
    strays = connection("a", f"https://u:hunter2@a.example/{KEY}/v1?token=abc", "m") | {
        "apiKey": "zzz"
    }
    write_home(folder, connections=[strays], keys={"A_API_KEY": KEY})
    assert "left out" in export_providers(Home.read(folder), tmp_path / "out.json")
    text = (tmp_path / "out.json").read_text(encoding="utf-8")
    assert not [secret for secret in (KEY, "hunter2", "abc", "zzz") if secret in text]


def test_export_rescues_providers_that_the_game_would_delete(sample, tmp_path):
    replace_in(sample / "settings.json", '"max"', "null")
    export_providers(Home.read(sample), tmp_path / "out.json")
    assert len(read_providers(tmp_path / "out.json").connections) == 3


def test_export_never_replaces_a_file_of_the_home(sample):
    before = contents(sample)
    with pytest.raises(CovelError, match="own files"):
        export_providers(Home.read(sample), sample / "settings.json")
    assert contents(sample) == before


def test_import_replaces_by_id_keeps_keys_and_unbinds_vanished_models(sample, file_of):
    keys, path = (
        contents(sample)["keys.env"],
        file_of(connection("OpenRouter", OPENROUTER_URL, "new")),
    )
    operation = import_providers(read_providers(path))
    question = refused(sample, operation, NeedsConsent).cause
    assert "openrouter" in question
    assert "story, risk-check" in question
    apply(sample, operation)
    entries = saved_entries(sample)
    assert [c["id"] for c in entries["llm.providers"]] == ["openrouter", "vercel", "desk-gateway"]
    assert (list(entries["llm.slotConfig"]), contents(sample)["keys.env"]) == (["memory"], keys)


def test_import_skips_cuts_and_drops_as_the_game_does_and_says_so(file_of):
    models = [
        {"ref": "r", "modelId": "m" * 201, "protocol": "x", "reasoningEffort": "y"},
        {"ref": " "},
        3,
    ]
    path = file_of(
        {"id": "My Relay", "baseUrl": "file:///x", "models": models},
        {"id": "中转", "models": []},
        {"id": 7, "models": []},
        {"id": "no-list"},
        {"id": "none-usable", "models": [{}]},
        {"id": "empty", "models": [], "source": "a/b", "account": "me"},
    )
    imported = read_providers(path)
    assert imported.connections == [
        {
            "id": "my-relay",
            "name": "my-relay",
            "baseUrl": "",
            "models": [{"ref": "r", "modelId": "m" * 200}],
        },
        {
            "id": "empty",
            "name": "empty",
            "baseUrl": "",
            "source": "a/b",
            "account": "me",
            "models": [],
        },
    ]
    for place in ("[0].baseUrl", "[0].models[0].protocol", "[0].models[0].modelId", "[1]", "[4]"):
        assert any(note.startswith(f"providers{place} ") for note in imported.notes)


@pytest.mark.parametrize(
    ("providers", "version", "words"),
    [
        ([connection("a", "", "m")], 1, "version 2"),
        ([connection(f"p{n}", "") for n in range(201)], 2, "200"),
        ([{"id": "中转", "models": []}], 2, "no usable"),
        ([connection("a", "", "m"), connection("A", "", "n")], 2, "“a” is used twice"),
        ([connection("a", "", "m"), connection("b", "", "m")], 2, "“ref-m” is used twice"),
    ],
)
def test_file_is_refused_whole(providers, version, words, file_of):
    with pytest.raises(CovelError, match=rf"providers\.json: .*{words}"):
        read_providers(file_of(*providers, version=version))


def test_import_cannot_repeat_a_ref_or_put_a_misfit_under_a_binding(sample, file_of):
    def importing(provider, ref, protocol):
        models = [{"ref": ref, "modelId": "m", "protocol": protocol}]
        return import_providers(read_providers(file_of({"id": provider, "models": models})))

    assert "twice" in refused(sample, importing("other", LOCAL_JEV, CHAT)).message
    story_model = LOCAL_JEV.replace("a03", "a01")
    assert (
        "“story” needs" in refused(sample, importing("openrouter", story_model, OPENROUTER)).message
    )
    assert (
        "kind of “risk-check”"
        in refused(sample, importing("openrouter", LOCAL_JEV, CHAT), NeedsConsent).cause
    )


def test_import_asks_before_a_saved_key_follows_it(sample, file_of):
    path = file_of(connection("deepseek", "https://elsewhere.example", "m"))
    assert (
        "elsewhere.example"
        in refused(sample, import_providers(read_providers(path)), NeedsConsent).cause
    )
