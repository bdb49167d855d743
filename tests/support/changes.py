"""Short ways to change a home through the store."""

import pytest

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import NeedsConsent
from covel_desktop.home.store import HomeStore
from tests.support.homes import contents


class Anything:
    """Consent to whatever is asked."""

    def __contains__(self, question):
        return True


def apply(folder, *operations):
    """Returns the home afterwards."""
    store = HomeStore(folder)
    for operation in operations:
        store.apply(operation, agreed=Anything())
    return store.home


def refused(folder, operation, kind=CovelError):
    """Unless `kind` is the question, no consent gets it through."""
    before = contents(folder)
    with pytest.raises(kind) as caught:
        HomeStore(folder).apply(operation, agreed=() if kind is NeedsConsent else Anything())
    assert contents(folder) == before
    return caught.value
