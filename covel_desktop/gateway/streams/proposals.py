"""Putting tool calls together from their pieces."""

from dataclasses import dataclass, field

from covel_desktop.adapters.text.events import ToolPiece


@dataclass
class Proposal:
    id: str = ""
    name: str = ""
    pieces: list[str] = field(default_factory=list)
    summary: str = ""

    @property
    def arguments(self) -> str:
        return "".join(self.pieces) or self.summary


class Proposals:
    def __init__(self) -> None:
        self.all: list[Proposal] = []
        self._latest: dict[int | None, Proposal] = {}

    def add(self, piece: ToolPiece) -> None:
        call = self._latest.get(piece.place)
        if call is None or _begins_another(piece, call):
            call = self._latest[piece.place] = Proposal()
            self.all.append(call)
        call.id, call.name = call.id or piece.id, call.name or piece.name
        call.pieces.append(piece.arguments)
        call.summary = piece.summary or call.summary


def _begins_another(piece: ToolPiece, call: Proposal) -> bool:
    """Some compatible servers give every call the same place, or none."""
    if not (piece.name and call.name):
        return False
    return piece.id != call.id if piece.id else piece.place is None
