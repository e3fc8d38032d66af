"""Many machines, stepped by native threads."""

import math
import operator
import os
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from gbaemu import _core
from gbaemu._base.dtypes import array_dtype, integer_type, needs_decoding
from gbaemu._base.errors import AddressError
from gbaemu._base.integers import WORD, integer
from gbaemu._base.memory_map import ROM
from gbaemu._gba import GBA, parse_count
from gbaemu._machine.buttons import parse_masks
from gbaemu._machine.memory import Addr, Shape, parse_shape
from gbaemu._machine.state import StateSource, check_pickle_version
from gbaemu._scripting import Event, Trigger
from gbaemu._scripting.waiting import Conditions, Wait
from gbaemu._symbols import parse_address

MEMBER_LIMIT = 16_384
SKIP = -1  # as a member's number of frames: it takes no part

_VARIABLE = struct.Struct(f"={3 + _core.POINTER_LIMIT}I")  # csrc/host/job.h
_PICKLE_VERSION = 1


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def choose_members(members: ArrayLike | None, count: int) -> list[int]:
    """Return the indices that an index, several, a boolean mask or None for all stands for."""
    everyone = np.arange(count)
    selection = everyone if members is None else np.asarray(members)
    if not selection.size:
        return []
    chosen: list[int] = everyone[selection].ravel().tolist()
    # Flags often come as integers. Taken for indices, they would name members 0 and 1.
    like_flags = selection.dtype.kind != "b" and selection.shape == (count,) and max(chosen) <= 1
    if like_flags and (len(set(chosen)) < count or selection.dtype.itemsize == 1):
        raise ValueError(
            f"members are indices or a boolean mask, and {np.array2string(selection)} could be "
            "either: for a mask of 0s and 1s, pass mask.astype(bool)"
        )
    return chosen


class Batch(Sequence[GBA]):
    """`n` copies of `gba`, which share its ROM and run on native threads without the GIL.

    Each member is an ordinary GBA, and its results are those of a single machine, bit for bit.
    `threads` defaults to the cores that this process may use.
    """

    __module__ = "gbaemu"

    def __init__(self, gba: GBA, n: int, *, threads: int | None = None) -> None:
        if not isinstance(gba, GBA):
            raise TypeError(f"a Batch is made from a GBA, not {type(gba).__name__}")
        n = integer(n, "n", 1, MEMBER_LIMIT)
        self._hire(n, threads)
        self._members = tuple(gba.copy() for _ in range(n))

    def _hire(self, n: int, threads: int | None) -> None:
        self._threads_asked = threads
        wanted = min(_usable_cores(), _core.THREAD_LIMIT) if threads is None else threads
        self._threads = min(n, integer(wanted, "threads", 1, _core.THREAD_LIMIT))
        self._crew = _core.Crew(self._threads)

    @property
    def threads(self) -> int:
        """How many threads step the members, the caller's included."""
        return self._threads

    def __len__(self) -> int:
        return len(self._members)

    @overload
    def __getitem__(self, index: int) -> GBA: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[GBA]: ...
    def __getitem__(self, index: int | slice) -> GBA | Sequence[GBA]:
        return self._members[index]

    def __iter__(self) -> Iterator[GBA]:
        return iter(self._members)

    def step(self, buttons: ArrayLike, frames: int = 1, *, render: bool = True) -> None:
        """Hold `buttons`, one value for all members or one for each, and run `frames` frames.

        Only the last frame is drawn. Ctrl-C stops all members after the same number of frames.
        """
        masks = parse_masks(buttons)
        if masks.shape not in ((), (len(self),)):
            raise ValueError(
                f"buttons must be one value or have the shape ({len(self)},), not {masks.shape}"
            )
        if masks.ndim == 0:
            masks = np.full(len(self), masks)
        self._run(parse_count(frames, "frames"), inputs=masks, drawn=1 if render else 0)
        if frames == 0:
            for member, mask in zip(self, masks, strict=True):
                member.buttons = mask

    def play(self, inputs: ArrayLike, *, render: bool = True) -> None:
        """Run one frame for each column of `inputs`, which are masks in (members, frames).

        One row will do for all. Only the last frame is drawn, and the last masks stay held.
        """
        masks = parse_masks(inputs)
        if masks.ndim == 0 or masks.shape[:-1] not in ((), (len(self),)):
            raise ValueError(
                f"inputs must have the shape ({len(self)}, frames) or (frames,), not {masks.shape}"
            )
        frames = masks.shape[-1]
        rows = np.ascontiguousarray(np.broadcast_to(masks, (len(self), frames)))
        self._run(frames, inputs=rows, drawn=int(bool(render)))

    def run_until(
        self,
        *when: Trigger | Callable[[GBA], object],
        max_frames: int = 3600,
        render: bool = True,
    ) -> list[Event | None]:
        """Run each member as `GBA.run_until` would, so that each stops at its own moment.

        Return each one's event, or None for one that ran `max_frames` frames without any.
        """
        conditions, left = Conditions(when), parse_count(max_frames, "max_frames")
        for member in self:
            member._require_idle()
        with ExitStack() as stack:
            waits = [stack.enter_context(Wait(member)) for member in self]
            for wait in waits:
                for trigger in conditions.triggers:
                    wait.end_on(trigger)
            events = [wait.outcome() for wait in waits]
            stride = conditions.stride(left)
            while left and None in events:
                frames = np.array([SKIP if event else stride for event in events])
                self._run(frames, drawn=stride if render else 0)
                left -= stride
                events = [
                    event or wait.outcome() or conditions.first_true(member)
                    for event, wait, member in zip(events, waits, self, strict=True)
                ]
        return events

    def screens(
        self,
        format: str = "rgb",
        *,
        size: Sequence[int] | None = None,
        out: NDArray[Any] | None = None,
    ) -> NDArray[Any]:
        """Return every member's `screen()` in one array, whose first axis is the member."""
        pictures: NDArray[Any] = self._run(0, format=format, size=size, out=out)
        return pictures

    def read(self, addr: Addr, dtype: DTypeLike, shape: Shape = ()) -> NDArray[Any]:
        """Return a copy of memory, one row for each member. Each follows its own pointers."""
        decoded = integer_type(dtype) if needs_decoding(dtype) else None
        element = array_dtype((np.uint8, (decoded.size,)) if decoded else dtype)
        lengths = parse_shape(shape)
        size = math.prod(lengths) * element.itemsize
        variable = self._variable(addr, size, element.itemsize)
        raw = np.empty((len(self), size), np.uint8)
        self._run(0, variables=variable, values=raw, strict=True)
        values = np.ndarray((len(self), *lengths), element, raw)
        return decoded.decode(values) if decoded else values

    def load_state(
        self, state: StateSource, members: ArrayLike | None = None, *, check_rom: bool = True
    ) -> None:
        """Load one state into `members`: an index, several, a boolean mask, or by default all."""
        chosen = [self[index] for index in choose_members(members, len(self))]
        fitted, _ = self[0]._fit_state(state, check_rom)
        for member in chosen:
            member._require_idle()
        for member in chosen:
            member.load_state(fitted, check_rom=check_rom)

    def close(self) -> None:
        """Close every member, and end the threads."""
        for member in self:
            if not member.closed:
                member._require_idle()
        for member in self:
            member.close()
        self._crew = _core.Crew(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Batch of {len(self)} on {self.threads} threads: {self[0]!r}>"

    def __getstate__(self) -> dict[str, Any]:
        # The first member carries the ROM for all.
        states = [member._snapshot() for member in self[1:]]
        return {
            "version": _PICKLE_VERSION,
            "first": self[0],
            "states": states,
            "threads": self._threads_asked,
        }

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        check_pickle_version(pickled, _PICKLE_VERSION, "Batch")
        self._hire(1 + len(pickled["states"]), pickled["threads"])
        self._members = tuple(pickled["first"].copy() for _ in range(1 + len(pickled["states"])))
        for member, state in zip(self[1:], pickled["states"], strict=True):
            member.load_state(state)

    # ---- For the vector environment ----

    def _variable(self, addr: Addr, size: int, width: int = 0) -> bytes:
        """Describe `size` bytes at `addr`, in values of `width`, for `_run`. Join them with +."""
        offsets: Iterable[int] = ()
        if isinstance(addr, str):
            address = parse_address(self[0].symbols, addr)
            address.check_width(width)
            base, offsets = address.base, address.offsets
        else:
            base = operator.index(addr)
        if not 0 <= base < WORD:
            raise AddressError("an address is from 0 to 0xFFFFFFFF")
        if size > ROM.size:
            raise AddressError(f"no region of memory has {size:,} bytes")
        chain = [offset % WORD for offset in offsets]
        if not chain:
            self[0]._read(base, size)  # says what is wrong before the array for all is made
        return _VARIABLE.pack(
            base, size, len(chain), *chain, *[0] * (_core.POINTER_LIMIT - len(chain))
        )

    def _run(self, frames: int | NDArray[np.integer[Any]], **job: Any) -> Any:
        """Step, observe and read all members in one call, and return the pictures or None.

        Arrays are C-contiguous and have one row for each member, also for those that take no part,
        whose rows stay as they are. Every keyword is optional.

        Args:
            frames: One number or one for each member. 0 only observes, and SKIP leaves it out.
            inputs: uint16 (n,) or (n, k): the buttons of each frame. The last stay held.
            drawn: How many of the last frames are drawn. With 2, the picture is the
                maximum of both.
            format, size, out: As in `screens`. Without `format` there are no pictures.
            variables: Descriptions from `_variable`, joined.
            values: (n, rows) of a packed structured dtype, or of bytes: the variables after each
                frame. The last row always has the final values, and what is unmapped reads as 0.
            hits: uint32 (n, rows): bit i is set if the member's tripwire i fired in that
                frame or, for Equals, holds at its end. The last row gathers all later frames.
            tiles: int16 (n, 4, 20, 30): the tile numbers of each background at the end.
            rows: Of `values` and `hits`; 1 by default.
            strict: Raise AddressError if a variable is unmapped at the end.
        """
        counts = np.full(len(self), frames, np.int64)
        return self._crew.run(self._members, counts, **job)
