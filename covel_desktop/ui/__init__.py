"""The window. It shows and asks; every rule lives below it."""

import builtins
import os

# PySide hooks `import` to read the source of each later module, for a feature that we do not use.
_plain_import = builtins.__import__
import PySide6.QtCore  # noqa: E402, F401

builtins.__import__ = _plain_import

# qasync would otherwise pick any Qt binding that happens to be installed.
os.environ["QT_API"] = "pyside6"
