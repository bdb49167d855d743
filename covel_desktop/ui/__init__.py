"""The window. It shows and asks; every rule lives below it."""

# Once PySide is loaded it reads the source of every module that is imported, so these come first.
import asyncio  # noqa: F401
import os

import covel_desktop.health.problems
import covel_desktop.home.operations
import covel_desktop.home.store  # noqa: F401

# qasync would otherwise pick any Qt binding that happens to be installed.
os.environ["QT_API"] = "pyside6"
