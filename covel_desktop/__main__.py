"""Opens the window, or runs a command. Each imports only what it needs, to start quickly."""

import gc
import sys


def main(argv: list[str] | None = None) -> int:
    # Starting makes many objects and no garbage; looking for some took a tenth of the launch.
    gc.disable()
    try:
        from covel_desktop.cli.arguments import parse_arguments

        arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
        if arguments.command is None:
            from covel_desktop.ui.application import open_window

            return open_window(arguments.home)
        from covel_desktop.cli.commands import run_command
    finally:
        gc.enable()
    return run_command(arguments)


if __name__ == "__main__":
    sys.exit(main())
