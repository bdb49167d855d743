import asyncio

import pytest
from PySide6.QtWidgets import QAbstractButton

from covel_desktop.home.history.going_back import undo
from covel_desktop.home.operations.trial import route
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import HomeStore
from covel_desktop.selection.policy_files import open_policy, save_policy
from covel_desktop.storage.preferences import Preferences
from covel_desktop.ui.playground.session import Session
from tests.support.trials import content_of, policy_for, post, route_in, says, trial_home

ROUTE = "Route the game through this app"


@pytest.fixture
def before(serve, folder):
    """The content of a home whose candidate always disagrees."""
    return content_of(trial_home(folder, serve(says(0.9, "jev")).url, serve(says(0.1)).url))


@pytest.fixture
def abandoned(before, folder, dead_url):
    store = HomeStore(folder)
    model = store.home.purpose("evaluation").model
    store.apply(route("evaluation", model, "jev", dead_url, "relay-0123456789"))


async def open_step(person):
    await person.click("Decisions")
    await person.keys("Alt+3")
    await person.until(lambda: person.can_see(ROUTE))


async def begin(person):
    await person.click(ROUTE)
    await person.sees("Then play as usual.")


async def play(folder, count):
    def calls():
        return [post(*route_in(folder), f"State {n}").json()["model"] for n in range(count)]

    return await asyncio.to_thread(calls)


def can_route(person):
    return person.find(ROUTE, kind=QAbstractButton).isEnabled()


def test_capture_and_shadow_with_no_decision(use_app, before, folder):
    async def scenario(person):
        await open_step(person)
        await person.click("Canary")
        await person.sees("A canary needs a decision")
        assert not can_route(person)
        await person.click("Shadow")
        await person.pick("Candidate", "new:luna")
        await person.sees("will also go to new:luna")
        await person.click("I agree")
        await person.type("Most calls", "50")
        assert not can_route(person), "other terms need a new consent"
        await person.click("I agree")
        await person.click("Capture the game's states as cases")
        await begin(person)
        assert await play(folder, 3) == ["jev"] * 3
        await person.sees("They agree on 0% of 3 calls.")
        await person.sees("New cases captured: 3.")
        await person.click("Stop and restore")
        await person.sees("Last trial: evaluation")
        assert content_of(folder) == before
        await person.click("Label them on the bench")
        await person.until(lambda: Session.of(person.workspace).draft.name == "Captured: shut")
        await person.sees("3 cases")

    use_app(scenario)


def test_a_canary_stops_and_is_noted_when_the_window_closes(use_app, before, folder, tmp_path):
    path = tmp_path / "gate.json"
    save_policy(policy_for(), path, Home.read(folder))
    Preferences(recent_policies=[str(path)]).save()

    async def scenario(person):
        await open_step(person)
        await person.click("Canary")
        await person.sees("rising share")
        await person.type("Disagrees, %", "101")
        assert not can_route(person)
        await person.type("Disagrees, %", "5")
        await person.click("I agree")
        await begin(person)
        heard = await play(folder, 25)
        assert (heard[0], set(heard[15:])) == ("luna", {"jev"})
        await person.sees("The canary stopped. It disagrees with the current model on over 5%")

    use_app(scenario)
    assert content_of(folder) == before
    assert [one["stoppedBy"] for one in open_policy(path).trials] == ["disagreement"]


def test_it_outlives_the_screen_and_the_language(use_app, before, folder):
    async def scenario(person):
        await open_step(person)
        await begin(person)
        await person.click("Providers & Models")
        await person.choose_from_menu("English", "简体中文")
        await person.until(lambda: person.can_see("简体中文"))
        assert await play(folder, 1) == ["jev"]
        await person.choose_from_menu("简体中文", "English")
        await person.sees("In trial: evaluation")
        await person.click("Restore")
        assert "In trial" not in person.reads()
        assert content_of(folder) == before

    use_app(scenario)


def test_undoing_the_route_ends_the_trial(use_app, before, folder):
    async def scenario(person):
        await open_step(person)
        await begin(person)
        person.workspace.change(undo(person.workspace.store.changes[-1]))
        await person.sees("Last trial: evaluation")
        assert content_of(folder) == before

    use_app(scenario)


def test_the_next_start_offers_to_restore(use_app, before, abandoned, folder):
    async def scenario(person):
        person.workspace.relay.offer_to_restore()
        await person.sees("a relay that no longer runs")
        await person.click("Restore")

    use_app(scenario)
    assert content_of(folder) == before


def test_the_health_check_repairs_a_dead_relay(use_app, before, abandoned, folder):
    async def scenario(person):
        await person.open_health_check()
        await person.sees("a relay that no longer runs")
        await person.click("Repair")
        await person.sees("No problems found")

    use_app(scenario)
    assert content_of(folder) == before
