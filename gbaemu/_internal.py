"""The internal API: what `rl` and the tools need of a machine beyond the public one.

They touch no private attribute of a machine, a batch, a trigger or a recording themselves, which
tests/project/test_internal.py checks. Nothing here is promised to users.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbaemu._batch import Batch
from gbaemu._gba import GBA
from gbaemu._machine.memory import Addr
from gbaemu._machine.state import State, StateSource, read_state
from gbaemu._recording.recording import Recording
from gbaemu._recording.timeline import Timeline
from gbaemu._scripting import Trigger
from gbaemu._scripting.triggers import compile_trigger
from gbaemu._symbols import number_type
from gbaemu._symbols.types import Bits, NumberType


def address_of(gba: GBA, addr: Addr) -> int:
    """Return where a name or an expression leads at present."""
    return gba._address(addr)


def size_of(gba: GBA, addr: Addr) -> int | None:
    """Return the size of what `addr` names, if that is known."""
    return gba._size_of(addr)


def number_type_of(gba: GBA, addr: Addr) -> tuple[NumberType | None, Bits | None]:
    """Return the type that the debug information gives a variable, and its bits if it has few."""
    return number_type(gba.symbols, addr)


def state_for(gba: GBA, source: StateSource, check_rom: bool = True) -> State:
    """Return the state in a file, which may be mGBA's, as `gba` would load it."""
    return read_state(source, gba, check_rom)


def check_state(gba: GBA, state: State) -> None:
    """Raise what `gba.load_state(state)` would, without loading it."""
    gba._fit_state(state, True)


def hide_layers(gba: GBA, mask: int) -> None:
    """Leave layers, a bit for each, out of the frames that are drawn from now on."""
    gba._hide_layers(mask)


def set_audio(gba: GBA, enabled: bool) -> bool:
    """Switch the computing of samples on or off, and return whether it was on."""
    before, gba._audio = gba._audio, enabled
    return before


def check_trigger(gba: GBA, trigger: Trigger) -> None:
    """Raise what arming the trigger would."""
    trigger._compile(gba)


def set_tripwires(member: GBA, triggers: Iterable[Trigger]) -> None:
    """Replace the triggers whose hits `run_batch` reports, at most 32, for good."""
    member._set_tripwires(*(compile_trigger(member, trigger) for trigger in triggers))


def take_hits(member: GBA) -> int:
    """Return a bit for each tripwire that has fired outside a batch's run, or that holds now."""
    return member._take_hits()


def describe_variable(batch: Batch, addr: Addr, size: int, width: int = 0) -> bytes:
    """Return what makes `run_batch` fetch `size` bytes at `addr`, in values of `width`."""
    return batch._variable(addr, size, width)


def run_batch(batch: Batch, frames: int | NDArray[np.integer[Any]], **job: Any) -> None:
    """Step, observe and read all members in one call. `Batch._run` lists the keywords."""
    batch._run(frames, **job)


def timeline_of(recording: Recording) -> Timeline:
    """Return a recording's content, for a `Player`."""
    return recording._timeline


def recording_of(timeline: Timeline) -> Recording:
    """Return the recording that has this content."""
    return Recording._of(timeline)
