"""An environment at one instant, and the buttons that led there."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.errors import RecordingError, StateError
from gbaemu._machine.state import State
from gbaemu._recording.recording import Recording
from gbaemu._recording.timeline import MAX_FRAMES

PICKLE_VERSION = 1
_MASK = np.dtype("<u2")

_Chain = tuple["_Chain", bytes] | None


def check_pickle(pickled: dict[str, Any], kind: str) -> None:
    """Refuse what a later version stored."""
    if pickled["version"] > PICKLE_VERSION:
        raise StateError(
            f"this {kind} was pickled by a newer gbaemu: its version is {pickled['version']}, and "
            f"this one reads up to {PICKLE_VERSION}"
        )


class InputLog:
    """An episode's buttons, frame by frame.

    Branches share their past, so that cloning costs the same however long the episode is.
    """

    __slots__ = ("_past", "_recent", "frames", "start")

    def __init__(self, start: State, past: _Chain = None, frames: int = 0) -> None:
        self.start, self._past, self.frames = start, past, frames
        self._recent = bytearray()

    def add(self, masks: NDArray[np.uint16]) -> None:
        """Note the buttons of further frames."""
        self.frames += len(masks)
        if self.frames <= MAX_FRAMES:
            self._recent += masks.astype(_MASK, copy=False).tobytes()

    def branch(self) -> "InputLog":
        """Return a log that has the same inputs so far, and goes on independently."""
        if self._recent:
            self._past, self._recent = (self._past, bytes(self._recent)), bytearray()
        return InputLog(self.start, self._past, self.frames)

    def __bytes__(self) -> bytes:
        chunks, chain = [bytes(self._recent)], self._past
        while chain:
            chain, chunk = chain
            chunks.append(chunk)
        return b"".join(reversed(chunks))

    def recording(self) -> Recording:
        """Return the episode so far."""
        if self.frames > MAX_FRAMES:
            raise RecordingError(f"the episode is longer than a recording's {MAX_FRAMES:,} frames")
        return Recording(np.frombuffer(bytes(self), _MASK), start=self.start)


@dataclass(frozen=True, eq=False, repr=False)
class EnvState:
    """What `clone_state` returns: the machine, the random generator and the episode so far.

    It is immutable and picklable, and fits any environment with the same ROM, task and observation.

    Attributes:
        machine: The GBA's state.
        ended: Whether the last step terminated or truncated the episode.
    """

    __module__ = "gbaemu.rl"

    machine: State
    ended: bool
    _random: dict[str, Any]
    _frames: int
    _steps: int
    _names: tuple[str, ...]
    _values: NDArray[np.int64]  # those of the latest frame, and those that the last step showed
    _targets: tuple[int, ...]
    _observations: dict[str, NDArray[Any]]
    _log: InputLog

    def recording(self) -> Recording:
        """Return the inputs from the episode's start to this state."""
        return self._log.recording()

    def __repr__(self) -> str:
        return f"<EnvState after {self._steps} steps{', ended' if self.ended else ''}>"

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        log = self._log.start, bytes(self._log), self._log.frames
        return {"version": PICKLE_VERSION, "fields": vars(self) | {"_log": log}}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        check_pickle(pickled, "EnvState")
        start, inputs, frames = pickled["fields"]["_log"]
        vars(self).update(pickled["fields"], _log=InputLog(start, (None, inputs), frames))
