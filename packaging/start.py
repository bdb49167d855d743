"""Set up whatever is missing, then run the app or its tests. It needs only Python itself.

start.py [ARGUMENTS]          the window, or a command
start.py --test [ARGUMENTS]   pytest
"""

from __future__ import annotations

import ctypes
import getpass
import hashlib
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
INTERPRETER = "Scripts/python.exe" if os.name == "nt" else "bin/python"
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"

# What Qt's wheels link against but do not carry, with Debian's package for each.
QT_LIBRARIES = {
    "libdbus-1.so.3": "libdbus-1-3",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
# The tests use a real Secret Service on a session bus of their own, and run exported code.
TEST_TOOLS = {
    "dbus-run-session": "dbus",
    "gnome-keyring-daemon": "gnome-keyring",
    "node": "nodejs",
    "curl": "curl",
}


def run(*command: object) -> None:
    # Standard output is left to the app, whose --json must be all that is on it.
    if subprocess.call([str(part) for part in command], stdout=sys.stderr):
        sys.exit("Set-up failed; the reason is above. 安装失败，原因见上方。")


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages(libraries: dict[str, str], tools: dict[str, str]) -> None:
    """The package of each that is missing, and a Chinese font."""
    packages = [package for library, package in libraries.items() if not can_load(library)]
    if not (shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=zh"])):
        packages += ["fontconfig", "fonts-noto-cjk"]
    if importlib.util.find_spec("ensurepip") is None:
        packages.append("python3-venv")
    packages += [package for tool, package in tools.items() if not shutil.which(tool)]
    if not packages:
        return
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        print(f"Please install the equivalents of 请安装对应的软件包: {names}", file=sys.stderr)
        return
    print(f"Installing 正在安装: {names}", file=sys.stderr)
    as_root = ["sudo"] if shutil.which("sudo") and getpass.getuser() != "root" else []
    run(*as_root, "apt-get", "update")
    run(*as_root, "apt-get", "install", "--yes", "--no-install-recommends", *packages)


def install_project(environment: Path, extras: str) -> str:
    """Returns the environment's Python."""
    python = environment / INTERPRETER
    recipe = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + bytes(ROOT)
    done = environment / f"installed-{hashlib.sha256(recipe).hexdigest()[:16]}{extras}"
    if done.exists() and python.exists():
        return str(python)
    print("Setting up, which takes a few minutes. 正在安装，需要几分钟。", file=sys.stderr)
    run(sys.executable, "-m", "venv", environment)
    run(
        python, "-m", "pip", "install", "--constraint", CONSTRAINTS, "--editable", f"{ROOT}{extras}"
    )
    done.touch()
    return str(python)


def main(arguments: list[str]) -> int:
    testing = arguments[:1] == ["--test"]
    if sys.platform == "linux":
        install_system_packages(QT_LIBRARIES, TEST_TOOLS if testing else {})
    python = install_project(ENVIRONMENT, "[dev]" if testing else "")
    if testing:
        return subprocess.call([python, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    app = subprocess.Popen([python, "-m", "covel_desktop", *arguments])
    # Ctrl+C reaches the app too, and it needs a moment to end its calls.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return app.wait()


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - this script runs on whatever Python is there
        sys.exit("Python 3.11 or newer is needed. 需要 Python 3.11 或更新的版本。")
    sys.exit(main(sys.argv[1:]))
