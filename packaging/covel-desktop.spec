"""The window and the command line in one folder. build.py runs it."""

import sys

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)

from installers.icons import draw_icon
from installers.notices import notices
from installers.product import COMMAND, NAME, NOTICES, PACKAGING, ROOT, VERSION, WORK
from installers.trimming import is_shipped
from installers.windows import ICON

UNDER_THE_GPL = ["readline"]
# Optional imports of the libraries that we use.
NEVER_REACHED = ["curses", "fsspec", "huggingface_hub", "setuptools", "tkinter", "yaml"]

analysis = Analysis(
    [str(PACKAGING / "frozen" / "entry.py")],
    pathex=[str(ROOT)],
    # Commands and screens are imported by name, and chardet's compiled modules hide their imports.
    hiddenimports=[*collect_submodules("covel_desktop"), *collect_submodules("chardet")],
    datas=[(str(ROOT / "resources"), "covel_desktop/resources"), *copy_metadata(COMMAND)],
    excludes=[*UNDER_THE_GPL, *NEVER_REACHED],
)
# This hook would load Qt for every command, and point other programs at our plugins. PySide
# finds them without it.
scripts = [entry for entry in analysis.scripts if entry[0] != "pyi_rth_pyside6"]
files = [entry for entry in (*analysis.binaries, *analysis.datas) if is_shipped(*entry[:2])]
files = [entry for entry in files if not entry[0].endswith(".po")]

sources = [source for _, source, _ in (*analysis.pure, *scripts, *files) if source]
NOTICES.write_text(notices(sources), encoding="utf-8")
files.append((NOTICES.name, str(NOTICES), "DATA"))

modules = PYZ(analysis.pure)


def executable(name, **options):
    return EXE(modules, scripts, exclude_binaries=True, name=name, upx=False, **options)


if sys.platform == "win32":
    # Only Windows makes a program choose between having a console and having none.
    icon = str(draw_icon(ICON))
    executables = [executable(NAME, console=False, icon=icon), executable(COMMAND, icon=icon)]
else:
    executables = [executable(COMMAND, console=sys.platform != "darwin")]

folder = COLLECT(*executables, files, name=COMMAND, upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name=f"{NAME}.app",
        icon=str(draw_icon(WORK / "app.icns")),
        bundle_identifier="app.covel-desktop",
        version=VERSION,
        info_plist={"CFBundleAllowMixedLocalizations": True},
    )
