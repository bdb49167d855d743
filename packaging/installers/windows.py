"""A per-user installer and a portable zip."""

import os
import shutil
import subprocess
from pathlib import Path

from installers.product import COMMAND, FROZEN, NOTICES, PACKAGING, ROOT, VERSION, WORK, download

ICON = WORK / "app.ico"


def wrap() -> list[Path]:
    folder = FROZEN / COMMAND
    shutil.copyfile(ROOT / "LICENSE", folder / "LICENSE.txt")
    shutil.copy(NOTICES, folder)
    installer = download("windows", "-setup.exe")
    compile_installer(folder, ICON, installer)
    archive = shutil.make_archive(str(download("windows", "")), "zip", FROZEN, COMMAND)
    return [installer, Path(archive)]


def compile_installer(folder: Path, icon: Path, installer: Path) -> None:
    values = {"VERSION": VERSION, "FOLDER": folder, "ICON": icon, "INSTALLER": installer}
    defines = [f"-D{name}={value}" for name, value in values.items()]
    script = PACKAGING / "windows" / "installer.nsi"
    options = ["-V2", "-WX", "-INPUTCHARSET", "UTF8"]
    subprocess.run([_makensis(), *options, *defines, script], check=True)


def _makensis() -> str:
    if found := shutil.which("makensis"):
        return found
    # NSIS does not add itself to PATH.
    usual = Path(os.environ["PROGRAMFILES(X86)"], "NSIS", "makensis.exe")
    if not usual.exists():
        subprocess.run(["winget", "install", "--exact", "--id", "NSIS.NSIS"], check=True)
    return str(usual)
