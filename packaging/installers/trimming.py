"""Which of the files that PyInstaller finds are shipped. Its `excludes` reaches only modules."""

import re
from pathlib import PurePath

# All are under the LGPL. Naming what stays keeps out GPL modules, such as Virtual Keyboard.
QT_MODULES = {
    "Core",
    "DBus",
    "Gui",
    "Svg",
    "WaylandClient",
    "Widgets",
    "XcbQpa",
}
_QT_PLUGINS = {
    "platforms": ("qxcb", "qwayland", "qwindows", "qcocoa", "qoffscreen"),
    "platforminputcontexts": (
        "composeplatforminputcontextplugin",
        "ibusplatforminputcontextplugin",
    ),
    "platformthemes": ("qxdgdesktopportal",),
    "iconengines": ("qsvgicon",),
    "imageformats": ("qsvg",),
    "wayland-decoration-client": ("adwaita", "bradient"),
    "wayland-shell-integration": ("xdg-shell",),
}
_QT_TRANSLATIONS = ("qtbase_zh_CN.qm",)
_QT_LIBRARY = re.compile(r"(?:lib)?Qt6?([A-Z0-9]\w*)(?:\.|$)")

# Desktops often lack these, or have them under another name. The rest must be the system's own:
# its OpenSSL knows where its certificates are, and its graphics drivers need its libstdc++.
_CARRIED_SYSTEM_LIBRARY = re.compile(
    r"lib(python3.*|bz2|ffi|mpdec|xcb-(cursor|icccm|image|keysyms|render-util|util))\.so"
)
_SYSTEM_LIBRARY = re.compile(r"(/usr)?/lib(64|/[\w-]+-linux-gnu)?/lib[^/]+")


def is_shipped(destination: str, source: str) -> bool:
    path = PurePath(destination)
    if _SYSTEM_LIBRARY.fullmatch(source):
        return bool(_CARRIED_SYSTEM_LIBRARY.match(path.name))
    # A link is judged by what it points to.
    return _is_wanted(path) and (PurePath(source).is_absolute() or _is_wanted(PurePath(source)))


def _is_wanted(path: PurePath) -> bool:
    if path.parent.suffix == ".dist-info":
        # These two name folders of the machine that built it.
        return path.name not in ("direct_url.json", "RECORD")
    if path.parts[0] != "PySide6":
        return True
    if "plugins" in path.parts:
        return path.stem.removeprefix("lib") in _QT_PLUGINS.get(path.parent.name, ())
    if "translations" in path.parts:
        return path.name in _QT_TRANSLATIONS
    modules = {found[1] for part in path.parts if (found := _QT_LIBRARY.match(part))}
    return modules <= QT_MODULES and path.name != "opengl32sw.dll"
