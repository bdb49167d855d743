import pytest

from tests.gateway.streaming import home_for_streams


@pytest.fixture(scope="session")
def streams(tmp_path_factory):
    return home_for_streams(tmp_path_factory.mktemp("streams"))
