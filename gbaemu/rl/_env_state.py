"""An environment at one instant, and all that led there."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gbaemu._internal import recording_of
from gbaemu._machine.state import State, check_pickle_version
from gbaemu._recording.recording import Recording
from gbaemu._recording.timeline import Moment, memory_checksum
from gbaemu._recording.track import Past
from gbaemu.rl._tallies import Visited

PICKLE_VERSION = 1  # of an environment
_STATE_VERSION = 2


class Setting(NamedTuple):
    """Descriptions of what gives a clone's values and observations their meaning."""

    variables: str
    observation: str
    layers: int


@dataclass(frozen=True, eq=False, repr=False)
class EnvState:
    """What `clone_state` returns: the machine, the random generator and the episode so far.

    It is immutable and picklable, and fits any environment with the same ROM.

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
    _observations: dict[str, NDArray[Any]]
    _past: Past
    _setting: tuple[str, str, int] | None  # a Setting; the clones of 0.1.0 have none
    _visited: Visited = field(default_factory=dict)
    _user_state: dict[str, Any] = field(default_factory=dict)

    def recording(self) -> Recording:
        """Return the episode from its start to this state."""
        return recording_of(self._past.timeline(memory_checksum(self.machine)))

    def __repr__(self) -> str:
        return f"<EnvState after {self._steps} steps{', ended' if self.ended else ''}>"

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {"version": _STATE_VERSION, "fields": vars(self) | {"_past": self._past.flatten()}}

    def _archived(self) -> dict[str, Any]:
        """As `__getstate__`, for a `StateArchive`, which stores the nodes that clones share."""
        start, last, end = self._past
        return {"version": _STATE_VERSION, "fields": vars(self) | {"_past": (start, last, (*end,))}}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        check_pickle_version(pickled, _STATE_VERSION, "EnvState")
        fields = {"_visited": {}, "_user_state": {}} | pickled["fields"]
        if pickled["version"] == 1:
            del fields["_targets"]
            start, masks, frames = fields.pop("_log")
            fields |= {"_past": (start, [(0, 0, "masks", masks)], (frames, 0)), "_setting": None}
        start, nodes, end = fields["_past"]
        flat = isinstance(nodes, list)
        past = Past.unflatten(start, nodes, end) if flat else Past(start, nodes, Moment(*end))
        vars(self).update(fields, _past=past)
