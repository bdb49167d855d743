"""Where the frozen app starts."""

import ctypes
import os
import sys


def keep_libraries_to_ourselves() -> None:
    """The game or a file manager would otherwise load our libraries in place of the system's."""
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]
    if sys.platform == "linux":
        # The loader read it as this process began, so our own later imports still use it.
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
    elif sys.platform == "win32":
        # Children inherit the bootloader's kind of search folder, and not this kind.
        os.add_dll_directory(vars(sys)["_MEIPASS"])
        ctypes.windll.kernel32.SetDllDirectoryW(None)


def main() -> int:
    keep_libraries_to_ourselves()
    if name := os.environ.pop("COVEL_DESKTOP_PROBE", None):
        from probes import PROBES

        PROBES[name]()
        return 0
    from covel_desktop.__main__ import main as run_app

    return run_app()


if __name__ == "__main__":
    sys.exit(main())
