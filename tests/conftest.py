import os
import shutil
import signal
import socket
import ssl
from contextlib import ExitStack

import pytest
import trustme
from hypothesis import settings

from covel_desktop import i18n
from covel_desktop.builtin.folder import ModelFolder
from covel_desktop.builtin.model import BuiltinModel
from tests.support.homes import SAMPLE_HOME
from tests.support.keyrings import MemoryKeyring
from tests.support.proxies import Tunnel
from tests.support.servers import Server
from tests.support.simulated import RunningSimulator
from tests.support.tiny_model import build_tiny_model

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["QT_API"] = "pyside6"
# A shell's background job ignores Ctrl+C, and the processes that tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--real-model",
        action="store_true",
        help="also test the real built-in model, downloading its 574 MB into .cache once",
    )
    parser.addoption(
        "--live",
        metavar="HOME",
        help="also send a few small requests, which cost money, to each text model of this home",
    )
    parser.addoption("--live-record", metavar="FOLDER", help="save those calls there as fixtures")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the user's home, data, keys, proxy or language."""
    for name in list(os.environ):
        upper = name.upper()
        if upper.endswith(("_API_KEY", "_PROXY")) or upper.startswith(("COVEL_", "DEFAULT_")):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    monkeypatch.setenv("COVEL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("COVEL_DESKTOP_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("COVEL_DESKTOP_LANGUAGE", "en")
    i18n.set_language(i18n.ENGLISH)


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """A test that slips can never reach a real provider."""
    resolve = socket.getaddrinfo

    def only_local(host, *arguments, **options):
        if host not in ("127.0.0.1", "localhost", "::1"):
            raise socket.gaierror(socket.EAI_NONAME, "tests resolve only loopback names")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_local)


@pytest.fixture(autouse=True)
def keyring(monkeypatch):
    """Stands in for the system's, in this process and in any that a test starts."""
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    store = MemoryKeyring()
    monkeypatch.setattr("covel_desktop.home.vault.system_keyring", lambda: store)
    yield store
    store.unlocked.set()


@pytest.fixture
def folder(tmp_path):
    """An empty Covel home, which does not exist yet."""
    return tmp_path / "home"


@pytest.fixture
def sample(folder):
    return shutil.copytree(SAMPLE_HOME, folder)


@pytest.fixture
def closing():
    opened = []

    def close_later(thing):
        opened.append(thing)
        return thing

    yield close_later
    for thing in reversed(opened):
        thing.close()


@pytest.fixture
def serve(closing):
    return lambda *script, **options: closing(Server(*script, **options))


@pytest.fixture
def simulator():
    """Starts the product's simulator, with a script's JSON or with none."""
    with ExitStack() as running:
        yield lambda script=None, **options: running.enter_context(
            RunningSimulator(script, **options)
        )


@pytest.fixture
def tunnel(closing):
    return lambda server: closing(Tunnel(server.port))


@pytest.fixture
def dead_url(closing):
    """A port that we hold but do not listen on."""
    holder = closing(socket.socket())
    holder.bind(("127.0.0.1", 0))
    return f"http://127.0.0.1:{holder.getsockname()[1]}"


@pytest.fixture
def tls(monkeypatch):
    """A server's TLS for provider.test, from an authority that the app is made to trust."""
    authority = trustme.CA()
    client = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.configure_trust(client)
    monkeypatch.setattr("covel_desktop.network.transport._system_trust", lambda: client)
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("provider.test").configure_cert(server)
    return server


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folder and manifest of a tiny model with random weights."""
    source = tmp_path_factory.mktemp("tiny-model")
    return source, build_tiny_model(source)


@pytest.fixture
def absent_model(tiny, tmp_path, closing):
    return closing(BuiltinModel(ModelFolder(tmp_path / "data" / "model", tiny[1])))


@pytest.fixture
def installed_model(tiny, absent_model):
    shutil.copytree(tiny[0], absent_model.folder.path)
    return absent_model
