from functools import partial

import pytest

from tests.support.drafts import CHOICE, leave_on_desk
from tests.support.homes import OPENROUTER, table, write_home


@pytest.fixture
def use_app(use_app):
    """Starts in the playground, with one question already written."""
    leave_on_desk({"q": CHOICE})

    async def in_the_playground(scenario, me):
        await me.click("Playground")
        await scenario(me)

    return lambda scenario: use_app(partial(in_the_playground, scenario))


@pytest.fixture
def provider(serve, folder):
    def start(*script, protocol=OPENROUTER):
        server = serve(*script)
        write_home(folder, {"evaluation": table(server.url, protocol)})
        return server

    return start
