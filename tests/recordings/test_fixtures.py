"""The fixtures in the repository, and what a replay may not touch."""

import socket
from dataclasses import replace

import pytest

from covel_desktop.recordings.folders import replay_paths
from covel_desktop.recordings.reading import read_fixture
from covel_desktop.recordings.replay import replay
from tests.recordings.make_fixtures import CASES, EXCHANGES, make


def fixture(name):
    return read_fixture(EXCHANGES / f"simulated-{name}.ndjson")


def outcomes(checked):
    return {
        one.path.stem.removeprefix("simulated-"): one.replayed.actual.label
        for one in checked
        if one.path.name.startswith("simulated-") and one.replayed.recording.is_simulated
    }


def test_every_fixture_replays_as_expected():
    checked = replay_paths([EXCHANGES])
    assert {one.path.name: one.problem for one in checked if not one.passes} == {}
    assert [one.path.name for one in checked if one.replayed.request_change] == []
    assert outcomes(checked) == {name: case[-1] for name, case in CASES.items()}


def test_the_generator_still_makes_them(tmp_path):
    make(tmp_path / "homes", tmp_path / "made")
    made = replay_paths([tmp_path / "made"])
    assert len(made) == len(CASES)
    for one in made:
        assert one.replayed.actual == read_fixture(EXCHANGES / one.path.name).expected


@pytest.mark.parametrize(
    "name", ["unknown-event-anthropic", "repeated-event-responses", "late-event-chat"]
)
def test_a_stray_event_adds_nothing_to_the_output(name):
    assert replay(fixture(name)).actual.output == CASES[name][2]["text"]


def test_a_tool_proposal_is_the_output():
    assert fixture("tool-proposal-chat").expected.output == 'lookup_order({"order_id":"A-1041"})'


def test_replay_needs_no_socket_home_or_keyring(monkeypatch, tmp_path):
    touched = []
    for name in ("home.files.read_files", "home.vault.system_keyring"):
        monkeypatch.setattr(f"covel_desktop.{name}", lambda *given: touched.append(given))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *given, **_: touched.append(given))
    monkeypatch.setattr("aiohttp.ClientSession", lambda **given: touched.append(given))
    assert all(one.passes for one in replay_paths([EXCHANGES]))
    assert touched == []
    assert list(tmp_path.iterdir()) == []


def test_replay_runs_the_validators():
    recording = fixture("structured-responses")
    recording.asked["task"]["schema"]["properties"]["approve"] = {"type": "string"}
    replayed = replay(recording)
    assert replayed.mismatch.startswith("Expected completed, but got failed (schema).")
    assert replayed.request_change == "Today's request would differ in: body.text."


def test_another_output_is_quoted_where_it_differs():
    recording = fixture("text-chat")
    other = recording.expected.output.replace("asleep", "awake")
    mismatch = replay(
        replace(recording, expected=replace(recording.expected, output=other))
    ).mismatch
    assert mismatch.startswith("Expected the output “…")
    assert "is awake" in mismatch
    assert "is asleep" in mismatch


def test_a_changed_request_is_told_but_passes():
    recording = fixture("refusal-anthropic")
    old = replace(recording.request, path="/v1/complete", headers={"anthropic-version": "2020"})
    replayed = replay(replace(recording, request=old))
    assert replayed.mismatch == ""
    assert replayed.request_change.endswith("path, headers.anthropic-version.")
