"""The parts of a build that need no build. packaging/smoke_test.py tests the whole."""

import os
import re
import shutil
import sys
from importlib import import_module

import numpy
import PySide6
import pytest


@pytest.fixture
def trimming(packaging):
    return import_module("installers.trimming")


@pytest.mark.parametrize(
    ("path", "is_shipped"),
    [
        ("PySide6/Qt/lib/libQt6Core.so.6", True),
        ("PySide6/Qt6Widgets.dll", True),
        ("PySide6/QtSvg.pyd", True),
        ("PySide6/Qt/lib/QtGui.framework/Versions/A/QtGui", True),
        ("PySide6/plugins/platforms/qwindows.dll", True),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        ("PySide6/Qt/plugins/platforminputcontexts/libibusplatforminputcontextplugin.so", True),
        ("PySide6/translations/qtbase_zh_CN.qm", True),
        ("PySide6/Qt/plugins/platforminputcontexts/libqtvirtualkeyboardplugin.so", False),
        ("PySide6/Qt6VirtualKeyboard.dll", False),
        ("PySide6/Qt/lib/QtCharts.framework/Resources/Info.plist", False),
        ("PySide6/Qt/lib/libQt6Graphs.so.6", False),
        ("covel_desktop-1.0.dist-info/METADATA", True),
        ("covel_desktop-1.0.dist-info/direct_url.json", False),
    ],
)
def test_what_is_shipped_and_that_a_link_goes_with_its_file(trimming, tmp_path, path, is_shipped):
    assert trimming.is_shipped(path, str(tmp_path / path)) is is_shipped
    assert trimming.is_shipped("link", path) is is_shipped


def test_openssl_is_left_to_the_system(trimming):
    assert not trimming.is_shipped("libssl.so.3", "/lib/x86_64-linux-gnu/libssl.so.3")
    assert trimming.is_shipped("libxcb-cursor.so.0", "/lib/x86_64-linux-gnu/libxcb-cursor.so.0")


def test_every_qt_module_that_the_app_imports_is_shipped(packaging, trimming):
    sources = (packaging.parent / "covel_desktop").rglob("*.py")
    text = "".join(path.read_text("utf-8") for path in sources)
    assert set(re.findall(r"PySide6\.Qt(\w+)", text)) <= trimming.QT_MODULES


def test_notices_cover_what_is_bundled_and_no_more(packaging):
    text = import_module("installers.notices").notices([numpy.__file__, PySide6.__file__])
    titles = re.findall(r"={80}\n(\S+) .*\n={80}", text)
    assert titles == ["Python", "Qt,", "numpy"]
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in text


@pytest.mark.skipif(sys.platform != "linux", reason="the variable is Linux's")
@pytest.mark.parametrize("users_own", [None, "/opt/drivers"])
def test_children_get_the_users_library_path(packaging, monkeypatch, users_own):
    environment = {"LD_LIBRARY_PATH": "/opt/app/_internal", "_PYI_ARCHIVE_FILE": "/opt/app/app"}
    if users_own:
        environment["LD_LIBRARY_PATH_ORIG"] = users_own
    with monkeypatch.context() as patch:
        patch.setattr(os, "environ", environment)
        import_module("entry").keep_libraries_to_ourselves()
    assert environment == ({"LD_LIBRARY_PATH": users_own} if users_own else {})


@pytest.mark.parametrize(("name", "mark"), [("app.ico", b"\0\0\1\0"), ("app.icns", b"icns")])
def test_icons(packaging, tmp_path, qapp, name, mark):
    assert import_module("installers.icons").draw_icon(tmp_path / name).read_bytes()[:4] == mark


@pytest.mark.skipif(not shutil.which("makensis"), reason="needs NSIS")
def test_windows_installer_compiles(packaging, tmp_path, qapp):
    (folder := tmp_path / "frozen app").mkdir()
    (folder / "covel-desktop.exe").write_bytes(b"MZ")
    icon = import_module("installers.icons").draw_icon(tmp_path / "app.ico")
    import_module("installers.windows").compile_installer(folder, icon, tmp_path / "app-setup.exe")
    assert (tmp_path / "app-setup.exe").read_bytes()[:2] == b"MZ"
