"""Freezes the app, wraps it for this system, and holds each download to its size."""

import shutil
import subprocess
import sys

from installers import linux, macos, windows
from installers.product import COMMAND, DOWNLOADS, FROZEN, PACKAGING, WORK

MOST_LINUX_MEGABYTES = 100
_WRAPPERS = {"linux": linux.wrap, "win32": windows.wrap, "darwin": macos.wrap}


def main() -> None:
    if WORK.exists():
        shutil.rmtree(WORK)
    WORK.mkdir(parents=True)
    DOWNLOADS.mkdir(exist_ok=True)
    places = ["--workpath", str(WORK / "analysis"), "--distpath", str(FROZEN)]
    spec = str(PACKAGING / f"{COMMAND}.spec")
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "--log-level", "WARN", *places, spec], check=True
    )
    for path in _WRAPPERS[sys.platform]():
        megabytes = path.stat().st_size / 1e6
        print(f"{path.name}: {megabytes:.1f} MB")
        if sys.platform == "linux" and megabytes > MOST_LINUX_MEGABYTES:
            sys.exit(f"That is more than {MOST_LINUX_MEGABYTES} MB.")


if __name__ == "__main__":
    main()
