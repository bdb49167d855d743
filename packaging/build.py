"""Set up what is missing, then build this system's downloads into dist. It needs only Python."""

import shutil
import subprocess
import sys

from start import QT_LIBRARIES, ROOT, install_project, install_system_packages

# Apart from .venv, so that no test tool can find its way into the bundle.
ENVIRONMENT = ROOT / "build" / "environment"
LINUX_TOOLS = {"objdump": "binutils", "dpkg-shlibdeps": "dpkg-dev", "xz": "xz-utils"}


def main() -> int:
    if sys.platform == "linux":
        if not shutil.which("dpkg"):
            sys.exit("Build on Debian or Ubuntu. The portable archive runs on other systems.")
        # Debian's Python comes without the shared library that PyInstaller bundles.
        library = f"libpython3.{sys.version_info.minor}"
        install_system_packages(QT_LIBRARIES | {f"{library}.so.1.0": library}, LINUX_TOOLS)
    python = install_project(ENVIRONMENT, "[build]")
    return subprocess.call([python, "-m", "installers"], cwd=ROOT / "packaging")


if __name__ == "__main__":
    sys.exit(main())
