"""The licence notices of whatever ended up in the bundle."""

import os
import platform
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

from installers.product import COMMAND, NAME, PACKAGING

_LICENCE_FILE = re.compile("licen[cs]e|copying|notice", re.IGNORECASE)
_APACHE = "License :: OSI Approved :: Apache Software License"
_QT_PACKAGES = ("pyside6_essentials", "shiboken6")
_QT_TERMS = """\
Qt, PySide6 and Shiboken are copyright The Qt Company Ltd. and other contributors, and are used
under the GNU Lesser General Public License, version 3. It follows, with the GNU General Public
License that it builds on. They are unmodified shared libraries in the folders PySide6 and
shiboken6, where you may replace them with your own builds. The Qt Project publishes the source of
this version. Qt includes code by others, such as ICU, FreeType and HarfBuzz, whose notices are in
that source and in "Third-Party Code Used in Qt" in its documentation."""


def notices(sources: Iterable[str]) -> str:
    """`sources` are the bundled files, where they were found."""
    files = {os.path.normpath(source) for source in sources}
    packages = {one.name: one for one in _owners(files)}
    packages.pop(COMMAND, None)
    sections = [_python()]
    if qt := [packages.pop(name) for name in list(packages) if name.lower() in _QT_PACKAGES]:
        texts = [_QT_TERMS, _standard("LGPL-3.0"), _standard("GPL-3.0")]
        sections.append(_section(f"Qt, PySide6 and Shiboken {qt[0].version}", texts))
    sections += [_package(packages[name]) for name in sorted(packages, key=str.lower)]
    if sys.platform == "linux":
        sections += _debian_packages(files)
    return "\n\n".join([f"{NAME} includes the software below.", *sections]) + "\n"


def _owners(files: set[str]) -> Iterator[Distribution]:
    for package in distributions():
        if any(os.path.normpath(file.locate()) in files for file in package.files or ()):
            yield package


def _package(package: Distribution) -> str:
    texts = [
        _read(Path(file.locate()))
        for file in package.files or ()
        if file.parts[0].endswith(".dist-info") and _LICENCE_FILE.search(str(file))
    ]
    if not texts and _APACHE in package.metadata.get_all("Classifier", []):
        texts = [_standard("Apache-2.0")]
    if not texts:
        raise LookupError(f"{package.name} is bundled, but has no licence text.")
    return _section(f"{package.name} {package.version}", texts)


def _python() -> str:
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    licence = next(path for one in folders if (path := Path(one, "LICENSE.txt")).exists())
    return _section(f"Python {platform.python_version()}", [_read(licence)])


def _debian_packages(files: set[str]) -> list[str]:
    libraries = [
        f"*/{Path(file).resolve().name}"
        for file in files
        if re.match(r"(/usr)?/lib/.*\.so\.", file)
    ]
    if not libraries:
        return []
    owners = subprocess.check_output(["dpkg-query", "--search", *libraries], text=True)
    return [
        _section(name, [_read(Path("/usr/share/doc", name, "copyright"))])
        for name in sorted({line.partition(":")[0] for line in owners.splitlines()})
    ]


def _standard(licence: str) -> str:
    return _read(PACKAGING / "licences" / f"{licence}.txt")


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip("\n")


def _section(title: str, texts: list[str]) -> str:
    return "\n\n".join([f"{'=' * 80}\n{title}\n{'=' * 80}", *texts])
