"""What went over the cable."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import NamedTuple, Self

from gbaemu import _core
from gbaemu._base.integers import integer

# In the order of GbaTransferMode, each with the hexadecimal digits of its values.
_DIGITS = {"normal8": 2, "normal32": 8, "multiplayer": 4, "uart": 2}
_MODES = tuple(_DIGITS)
_MOST_KEPT = 10_000_000


class Transfer(NamedTuple):
    """One transfer. `str(transfer)` is a line for people."""

    frame: int
    """The link's frame count when it began."""
    cycle: int
    """When it began, in cycles since the cable was plugged in."""
    duration: int
    """In cycles."""
    mode: str
    """"multiplayer", "normal8", "normal32" or "uart"."""
    starter: int
    """The index of the machine that began it."""
    sent: tuple[int | None, ...]
    """What each machine sent, or None."""
    receivers: tuple[int, ...]
    """The indices of the machines that listened."""
    error: bool
    """Whether one of them got its error bit from it. A UART's overrun is not known yet."""

    def __str__(self) -> str:
        digits = _DIGITS[self.mode]
        words = " ".join("-" * digits if x is None else f"{x:0{digits}X}" for x in self.sent)
        notes = ", with an error" * self.error
        notes += ", which nobody heard" * (set(self.receivers) <= {self.starter})
        return f"frame {self.frame}, cycle {self.cycle}: {self.mode} {words}{notes}"


Transfer.__module__ = "gbaemu"


def read_transfers(cable: _core.Cable, first: int, machines: int) -> list[Transfer]:
    """Return those from the number `first` on that the cable's log still has."""
    transfers = []
    count = cable.transfer_count
    for number in range(max(first, count - _core.TRANSFER_LIMIT), count):
        if fields := cable.transfer(number):
            frame, cycle, duration, mode, starter, words, senders, receivers, error = fields
            sent = tuple(words[i] if senders >> i & 1 else None for i in range(machines))
            heard = tuple(i for i in range(machines) if receivers >> i & 1)
            transfers.append(
                Transfer(frame, cycle, duration, _MODES[mode], starter, sent, heard, bool(error))
            )
    return transfers


class TransferWatch:
    """Follows a link's transfers until `remove` or the end of its `with` block."""

    __module__ = "gbaemu"

    def __init__(
        self,
        watches: list[TransferWatch],
        callback: Callable[[Transfer], object] | None,
        keep: int,
    ) -> None:
        if callback is not None and not callable(callback):
            raise TypeError(f"callback must be a function of a Transfer, not {callback!r}")
        self.count = 0
        """How many transfers have begun."""
        self._kept: deque[Transfer] = deque(maxlen=integer(keep, "keep", 0, _MOST_KEPT))
        self._callback = callback
        self._watches = watches
        watches.append(self)

    @property
    def transfers(self) -> list[Transfer]:
        """A new list of the latest, oldest first."""
        return list(self._kept)

    def _tell(self, transfer: Transfer) -> None:
        self.count += 1
        self._kept.append(transfer)
        if self._callback:
            self._callback(transfer)

    def remove(self) -> None:
        """Stop watching. It does no harm to call this twice, or from the callback."""
        if self in self._watches:
            self._watches.remove(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()

    def __repr__(self) -> str:
        return f"<TransferWatch: {self.count:,} transfers>"
