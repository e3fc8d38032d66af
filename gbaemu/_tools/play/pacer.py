"""Holding a machine to real time."""

import time

from gbaemu._base.timing import FRAME_RATE

TICK = float(1 / FRAME_RATE)
_LONGEST_CATCH_UP = 6 * TICK


class Pacer:
    """Spaces ticks evenly. Deadlines add up, so that late wake-ups do not slow the average."""

    def __init__(self) -> None:
        self._deadline = time.perf_counter()

    def wait(self, tick: float = TICK) -> None:
        """Sleep until the next tick is due."""
        now = time.perf_counter()
        self._deadline = max(self._deadline + tick, now - _LONGEST_CATCH_UP)
        time.sleep(max(0.0, self._deadline - now))
