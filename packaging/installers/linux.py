"""A .deb and a portable archive."""

import os
import shutil
import subprocess
from pathlib import Path
from string import Template

from installers.product import (
    COMMAND,
    DRAWING,
    FROZEN,
    NOTICES,
    PACKAGING,
    ROOT,
    SUMMARY,
    VERSION,
    WORK,
    download,
)

_FILES = PACKAGING / "linux"
_ENTRY = _FILES / f"{COMMAND}.desktop"
# xz's default of 6 takes several times as long.
_XZ_LEVEL = 3


def wrap() -> list[Path]:
    return [_deb(), _archive()]


def _deb() -> Path:
    tree = WORK / "debian" / COMMAND
    shutil.copytree(FROZEN / COMMAND, tree / "opt" / COMMAND, symlinks=True)
    for source, place in (
        (_ENTRY, f"applications/{_ENTRY.name}"),
        (DRAWING, f"icons/hicolor/scalable/apps/{COMMAND}.svg"),
        (ROOT / "LICENSE", f"doc/{COMMAND}/copyright"),
        (NOTICES, f"doc/{COMMAND}/{NOTICES.name}"),
    ):
        copy = tree / "usr" / "share" / place
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    (tree / "usr" / "bin").mkdir()
    (tree / "usr" / "bin" / COMMAND).symlink_to(f"/opt/{COMMAND}/{COMMAND}")
    (tree / "DEBIAN").mkdir()
    (tree / "DEBIAN" / "control").write_text(_control(tree), encoding="utf-8")
    _open_to_all(tree)
    deb = download("linux", ".deb")
    options = ["--root-owner-group", "-Zxz", f"-z{_XZ_LEVEL}"]
    subprocess.run(["dpkg-deb", *options, "--build", tree, deb], check=True)
    return deb


def _control(tree: Path) -> str:
    files = [path for path in tree.rglob("*") if path.is_file() and not path.is_symlink()]
    return Template((_FILES / "control").read_text(encoding="utf-8")).substitute(
        version=VERSION,
        summary=SUMMARY,
        architecture=subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip(),
        kibibytes=sum(path.stat().st_size for path in files) // 1024,
        libraries=_needed_packages(tree, [p for p in files if ".so" in p.suffixes]),
    )


def _needed_packages(tree: Path, libraries: list[Path]) -> str:
    # dpkg-shlibdeps insists on a source package's debian/control, even an empty one.
    (tree.parent / "control").touch()
    own = [f"-l{folder}" for folder in {library.parent for library in libraries}]
    binaries = [tree / "opt" / COMMAND / COMMAND, *libraries]
    command = ["dpkg-shlibdeps", "-O", "--warnings=0", *own, *map(str, binaries)]
    found = subprocess.check_output(command, cwd=WORK, text=True)
    return found.strip().removeprefix("shlibs:Depends=")


def _archive() -> Path:
    folder = FROZEN / COMMAND
    for source in (_ENTRY, _FILES / "add-to-menu.sh", ROOT / "LICENSE", NOTICES):
        shutil.copy(source, folder)
    shutil.copyfile(DRAWING, folder / f"{COMMAND}.svg")
    _open_to_all(folder)
    archive = download("linux", ".tar.xz")
    subprocess.run(
        ["tar", "--owner=0", "--group=0", "-cJf", archive, "-C", FROZEN, COMMAND],
        env=os.environ | {"XZ_OPT": f"-{_XZ_LEVEL} --threads=0"},
        check=True,
    )
    return archive


def _open_to_all(folder: Path) -> None:
    """Whatever the umask of the user who builds."""
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", folder], check=True)
