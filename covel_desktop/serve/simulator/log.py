"""What happened to one request. It holds no key, path or text of the request."""

from dataclasses import dataclass

from covel_desktop.contract.protocols import Protocol
from covel_desktop.i18n import listing, tr
from covel_desktop.serve.simulator.script import FaultType


@dataclass
class Entry:
    protocol: Protocol | None
    status: int | None
    step: int | None = None
    step_name: str = ""
    faults: tuple[FaultType, ...] = ()
    note: str = ""
    """Why the script had no say."""
    client_left: bool = False
    is_finished: bool = False
    """Whether the reply was played to its end, to a client or to nobody."""

    def line(self) -> str:
        parts = [self.protocol.id if self.protocol else "-", str(self.status or "-")]
        details = [self.note] if self.note else [self._step(), self._faults(), self._ending()]
        return "  ".join(filter(None, [*parts, *details]))

    def _step(self) -> str:
        if self.step is None:
            return tr("default reply")
        if self.step_name:
            return tr("step {number} ({name})", number=self.step, name=self.step_name)
        return tr("step {number}", number=self.step)

    def _faults(self) -> str:
        return tr("faults: {names}", names=listing([*self.faults])) if self.faults else ""

    def _ending(self) -> str:
        if not self.client_left:
            return "" if self.is_finished else tr("cut off as the server stopped")
        return (
            tr("the client left, and the reply ran on")
            if self.is_finished
            else tr("the client left")
        )
