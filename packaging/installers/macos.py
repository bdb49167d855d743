"""The app in a disk image."""

import shutil
import subprocess
from pathlib import Path

from installers.product import FROZEN, NAME, NOTICES, ROOT, WORK, download


def wrap() -> list[Path]:
    volume = WORK / "volume"
    volume.mkdir()
    # ditto keeps the links and attributes that the app's ad hoc signature covers.
    subprocess.run(["ditto", FROZEN / f"{NAME}.app", volume / f"{NAME}.app"], check=True)
    (volume / "Applications").symlink_to("/Applications")
    shutil.copyfile(ROOT / "LICENSE", volume / "LICENSE.txt")
    shutil.copy(NOTICES, volume)
    image = download("macos", ".dmg")
    options = ["-volname", NAME, "-fs", "HFS+", "-format", "ULFO", "-ov"]
    subprocess.run(["hdiutil", "create", *options, "-srcfolder", volume, image], check=True)
    return [image]
