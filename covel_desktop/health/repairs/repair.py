"""What a repair is, and the parts that each file's repairs share."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import Edit, Operation
from covel_desktop.home.files import HomeFile
from covel_desktop.i18n import tr
from covel_desktop.storage.reading import decode_text


@dataclass(frozen=True)
class Repair:
    remedy: str
    """What it will do."""
    file: HomeFile
    """As it was when the problem was found."""
    change: Callable[[Edit], object]

    @property
    def operation(self) -> Operation:
        def apply(edit: Edit) -> None:
            if edit.home.files[self.file.name] != self.file:
                raise CovelError(
                    tr("Another program changed this meanwhile. Close this and look again.")
                )
            edit.is_repair = True
            self.change(edit)

        return Operation(
            tr("Repaired {file}: {remedy}", file=self.file.name, remedy=self.remedy), apply
        )


def intended_text(file: HomeFile) -> str | None:
    """The text that its author saw, without a BOM; None if that cannot be told."""
    if file.content is None:
        return None
    if file.text.encode() == file.content:
        return file.text.removeprefix("\ufeff")
    if not file.unusable and any(map(_is_utf8_chinese, file.content.split(b"\n"))):
        # Two encodings in one file: reading it as either would garble the other part.
        return None
    try:
        return decode_text(file.content).removeprefix("\ufeff")
    except CovelError:
        return None


def _is_utf8_chinese(line: bytes) -> bool:
    text = line.decode(errors="replace")
    return "\ufffd" not in text and re.search("[\u4e00-\u9fff]{2}", text) is not None


def save_as_utf8() -> str:
    return tr("Save it as UTF-8 without BOM.")
