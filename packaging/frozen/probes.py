"""What the smoke test can learn only from inside the frozen app."""

import sys


def import_everything() -> None:
    import pkgutil
    from importlib import import_module

    import covel_desktop

    modules = list(pkgutil.walk_packages(covel_desktop.__path__, "covel_desktop."))
    for module in modules:
        import_module(module.name)
    print(f"{len(modules)} modules")


def open_and_close_window() -> None:
    import gc

    # As the app does while it starts, so that the time to the first paint is the app's own.
    gc.disable()
    from covel_desktop.__main__ import main
    from covel_desktop.ui.shell.window import MainWindow

    # isort: split
    from PySide6.QtCore import QLibraryInfo, QTimer, QTranslator
    from PySide6.QtWidgets import QApplication

    application = QApplication([sys.argv[0], "-style", "Fusion"])
    translations = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)

    def close_once_painted() -> None:
        for window in application.topLevelWidgets():
            if isinstance(window, MainWindow) and window.windowHandle().isExposed():
                timer.stop()
                window.repaint()
                print(application.platformName(), flush=True)
                if not QTranslator().load("qtbase_zh_CN", translations):
                    print("Qt's Chinese translations are missing.", file=sys.stderr)
                    application.exit(1)
                # Long enough for what loads after the first paint.
                QTimer.singleShot(2000, window.close)

    timer = QTimer(interval=1)
    timer.timeout.connect(close_once_painted)
    timer.start()
    main([])


def move_key() -> None:
    """No command does this. The arguments are a provider and a place."""
    import asyncio

    from covel_desktop.home import operations
    from covel_desktop.home.files import locate_home
    from covel_desktop.home.keys import KeyPlace
    from covel_desktop.home.store import HomeStore
    from covel_desktop.home.vault import system_keyring

    class Everything(frozenset[str]):
        def __contains__(self, question: object) -> bool:
            return True

    move = operations.move_key(sys.argv[1], KeyPlace(sys.argv[2]))
    asyncio.run(HomeStore(locate_home()).apply_with_keyring(move, agreed=Everything()))
    print(type(system_keyring()).__module__)


PROBES = {"modules": import_everything, "window": open_and_close_window, "move-key": move_key}
