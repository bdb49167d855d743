from pathlib import Path

import pytest


@pytest.fixture
def packaging(monkeypatch):
    """The folder, with its modules importable as they are during a build."""
    folder = Path(__file__).parents[2] / "packaging"
    monkeypatch.syspath_prepend(folder / "frozen")
    monkeypatch.syspath_prepend(folder)
    return folder
