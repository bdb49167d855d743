"""Getting the built-in model onto this computer, after asking."""

import asyncio
import sys
from argparse import Namespace
from pathlib import Path

from covel_desktop.builtin.model import BuiltinModel, default_endpoint
from covel_desktop.cli.console import agrees, plain, say
from covel_desktop.contract.errors import CovelError, Kind
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import sentences, tr


def install_model(model: BuiltinModel, home: Home, arguments: Namespace) -> None:
    if model.is_ready():
        return
    if not arguments.model_folder:
        _ask_first(model.offer(arguments.mirror or default_endpoint()), arguments.yes)

    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TransferSpeedColumn

    columns = (BarColumn(), DownloadColumn(), TransferSpeedColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        folder = model.folder
        task = bar.add_task("", total=folder.manifest.size, completed=folder.bytes_present())

        def progress(size: int) -> None:
            bar.update(task, completed=size)

        try:
            if arguments.model_folder:
                asyncio.run(folder.copy_from(Path(arguments.model_folder), progress))
            else:
                asyncio.run(model.download(progress, arguments.mirror, home.config.proxy))
        except CovelError as error:
            if error.kind is Kind.UNREACHABLE:
                options = tr("The options are --mirror URL and --model-folder DIR.")
                error.advice = sentences(error.advice, options)
            raise


def _ask_first(offer: str, agreed: bool) -> None:
    if not agreed and not sys.stdin.isatty():
        raise CovelError(
            offer, tr("Add --yes to agree, or --model-folder DIR if you have the files.")
        )
    say(plain(offer), stderr=True)
    if not (agreed or agrees(tr("Download it now? [y/N]"))):
        raise CovelError(tr("Nothing was downloaded."))
