import json

import pytest
from PySide6.QtWidgets import QListWidget, QTableView

from covel_desktop.home.snapshot import Home
from covel_desktop.selection.policy_files import open_policy
from covel_desktop.storage.preferences import Preferences
from tests.support.decisions import Gates


@pytest.fixture
def gates(tmp_path, serve):
    gates = Gates(tmp_path, serve)
    Preferences(recent_sets=[str(gates.set)]).save()
    return gates


def saved(gates):
    return open_policy(gates.folder / "data" / "decisions" / "gates.json")


async def begin(me):
    await me.click("Decisions")
    await me.click("Start a decision")
    await me.until(lambda: me.find("Create").isEnabled())
    await me.click("Create")
    await me.sees("Set these before you look at results.")


async def measure(me, *rows):
    await me.click("2  Compare")
    await me.until(lambda: me.can_see("Choose the models…"))
    await me.click("Choose the models…")
    for row in rows:
        await me.click_row(me.find("Models to measure", kind=QListWidget), row)
    await me.sees(f"{200 * (len(rows) + 1)} calls")
    await me.click("Start the run")


def test_from_nothing_to_a_switch_and_back(use_app, gates):
    before = gates.content()

    async def scenario(me):
        await begin(me)
        await measure(me, 1, 2)
        await me.sees("Switch to new")
        await me.click("Show them")
        await me.until(lambda: me.can_see("Calls", QTableView))
        assert me.find("Calls", kind=QTableView).rows.count == 100
        await me.click("Close")
        await me.click("Choose it")
        await me.until(lambda: saved(gates).primary)
        await me.sees("A candidate is asked on the side.")
        await me.click("4  Switch")
        await me.sees("The rollback has not been tried.")
        assert not me.find("Switch…").isEnabled()
        await me.click("Run the drill")
        await me.sees("Name who answers")
        await me.type("Who answers for the risk", "小林")
        await me.click("Run the drill")
        await me.sees("Time to restore")
        await me.click("Switch…")
        assert '- fallback = "weak"' in me.find("What will change").text()
        await me.click("Switch")
        await me.sees("In force since")
        assert Home.read(gates.home).purpose("evaluation").model.model_id == "new-2"
        await me.click("Export the evidence…")
        await me.choose_file(gates.folder)
        await me.until((gates.folder / "evidence-1" / "index.html").exists)
        await me.click("Roll back…")
        await me.click("Roll back")
        await me.sees("relay:old-1 → relay:new-2")

    use_app(scenario)
    assert gates.content() == before


def test_gates_are_saved_as_they_are_typed_and_void_an_earlier_choice(use_app, gates):
    async def scenario(me):
        await begin(me)
        await measure(me, 2)
        await me.until(lambda: me.can_see("Choose it"))
        await me.click("Choose it")
        await me.until(lambda: saved(gates).primary)
        await me.click("1  Requirements")
        await me.enter("Least quality, in %", "150")
        await me.sees("Give a number from 0 to 100.")
        await me.click("2  Compare")
        await me.enter("Least quality, in %", "９９．９%")
        await me.enter("Allowed providers", "relay，other")
        await me.click("Probabilities")
        await me.click("A floor for a slice")
        await me.pick("Slice", "N")
        await me.click("Add")
        await me.click("A mistake that is never acceptable")
        await me.pick("Label", "Yes")
        await me.click("Add")
        await me.sees("Never a mistake: shut, labelled “true”")
        await me.click("Remove")
        await me.click("4  Switch")
        await me.sees("Choose a model first")
        await me.click("Compare the models")
        await me.sees("The task needs rework")
        await me.sees("The gates were set after this run began")

    use_app(scenario)
    policy = saved(gates)
    assert (policy.quality_floors.overall, policy.quality_floors.slices) == (0.999, [])
    assert (policy.service.providers, policy.required_capabilities) == (
        ["relay", "other"],
        ["probabilities"],
    )


def test_a_policy_saved_elsewhere_still_finds_its_set_and_follows_outside_edits(use_app, gates):
    async def scenario(me):
        await begin(me)
        await me.choose_from_menu("File", "Save the policy as…")
        await me.choose_file(gates.policy)
        await me.until(gates.policy.exists)
        assert json.loads(gates.policy.read_bytes())["set"] == "gates.json"
        gates.edit_policy(leastGain=2)
        await me.click("2  Compare")
        await me.sees("leastGain: This must be at most 1")

    use_app(scenario)
