"""Where the files that ship with the app are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries `resources` inside the package; a checkout keeps it beside the package.
_INSTALLED = _PACKAGE / "resources"
RESOURCES = _INSTALLED if _INSTALLED.is_dir() else _PACKAGE.parent / "resources"
