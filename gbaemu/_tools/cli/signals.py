"""Being told to stop: a kill and a closed terminal count as Ctrl-C, so that outputs are written."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

_OTHERS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class _Signalled(KeyboardInterrupt):
    pass


def exit_code(interrupt: KeyboardInterrupt) -> int:
    """Return the code by which a shell reports the signal."""
    return 128 + int(interrupt.args[0] if isinstance(interrupt, _Signalled) else signal.SIGINT)


@contextmanager
def as_interrupts() -> Iterator[None]:
    """Make SIGTERM and SIGHUP raise KeyboardInterrupt in the block."""
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # a closing terminal and its shell each send one
            raise _Signalled(number)

    with _handling(_OTHERS, interrupt):
        yield


@contextmanager
def postponed() -> Iterator[None]:
    """Let the block finish, and only then heed a signal that came meanwhile."""
    received: list[int] = []
    with _handling([signal.SIGINT, *_OTHERS], lambda number, _: received.append(number)):
        yield
    if received:
        signal.raise_signal(received[0])


@contextmanager
def _handling(numbers: Iterable[int], handler: Callable[[int, object], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        numbers = ()
    # What is ignored stays so, as under nohup.
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)
