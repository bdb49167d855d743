"""Reading a file that the user supplies, within a limit."""

from typing import BinaryIO

from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr

MAX_MEGABYTES = 16


def read_within_limit(file: BinaryIO) -> bytes:
    limit = MAX_MEGABYTES * 2**20
    content = file.read(limit + 1)
    if len(content) > limit:
        raise CovelError(tr("It is larger than {limit} MB.", limit=MAX_MEGABYTES))
    return content
