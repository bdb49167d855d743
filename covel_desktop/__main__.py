"""Opens the window, or runs a command."""

import sys

from covel_desktop.cli.arguments import parse_arguments


def main(argv: list[str] | None = None) -> int:
    arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
    # Imported late: a command needs no Qt, and the window no console library.
    if arguments.command is None:
        from covel_desktop.ui.application import open_window

        return open_window(arguments.home)
    from covel_desktop.cli.commands import run_command

    return run_command(arguments)


if __name__ == "__main__":
    sys.exit(main())
