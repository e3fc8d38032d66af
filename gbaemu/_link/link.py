"""The Link class."""

from __future__ import annotations

import copy
import copyreg
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gbaemu import _core
from gbaemu._base.errors import BusyError, NoFrameError, StateError, WaitTimeout
from gbaemu._base.files import StrPath
from gbaemu._base.pictures import notebook_bundle, save_picture
from gbaemu._gba import GBA, parse_count
from gbaemu._link import waiting
from gbaemu._link.recording import LinkRecorder
from gbaemu._link.state import FEWEST_MACHINES, MOST_MACHINES, LinkState, LinkStateSource, assemble
from gbaemu._link.transfers import Transfer, TransferWatch, read_transfers
from gbaemu._machine.buttons import Buttons, parse_buttons, parse_masks
from gbaemu._machine.observers import audience_of
from gbaemu._machine.state import check_pickle_version
from gbaemu._scripting import Event, Trigger, whereabouts

_PICKLE_VERSION = 1
_ENDLESS = (1 << 63) - 1  # cycles

Machines = int | Iterable[int] | None


class Link(Sequence[GBA]):
    """Two to four machines, joined by a link cable. The first is the parent.

    They stay ordinary machines, to read, write, watch and hold buttons on, but only the link runs
    them until it is closed. They may have different ROMs, and be anywhere in their frames.
    """

    __module__ = "gbaemu"

    def __init__(self, machines: Iterable[GBA]) -> None:
        if isinstance(machines, GBA | str | bytes) or not isinstance(machines, Iterable):
            raise TypeError("a Link takes a list of machines, as in Link([GBA(rom), GBA(rom)])")
        self._machines = tuple(machines)
        _check_machines(self._machines)
        self._cable = _core.Cable(*self._machines)
        self._pulled: tuple[int, list[Transfer]] | None = None  # the last frame count and log
        self._transfer_watches: list[TransferWatch] = []
        self._recorders: list[LinkRecorder] = []

    @overload
    def __getitem__(self, index: int) -> GBA: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[GBA]: ...
    def __getitem__(self, index: int | slice) -> GBA | Sequence[GBA]:
        return self._machines[index]

    def __iter__(self) -> Iterator[GBA]:
        return iter(self._machines)

    def __len__(self) -> int:
        return len(self._machines)

    @property
    def frame_count(self) -> int:
        """The frames that the parent has completed since the cable was plugged in."""
        return self._pulled[0] if self._pulled else self._cable.frame_count

    @property
    def closed(self) -> bool:
        """Whether the cable has been pulled."""
        return self._pulled is not None

    def _require_idle(self) -> None:
        if self.closed:
            raise ValueError("this Link is closed")
        for gba in self:
            gba._require_idle()

    def _chosen(self, machines: Machines) -> Sequence[GBA]:
        if machines is None:
            return self._machines
        indices = machines if isinstance(machines, Iterable) else [machines]
        if chosen := list(dict.fromkeys(self._machines[index] for index in indices)):
            return chosen
        raise ValueError("machine= must name at least one")

    # ---- Running ----

    def step(self, frames: int = 1, *, render: bool = True) -> None:
        """Run all machines until the parent has ended `frames` frames.

        Only the last whole frame of each is drawn, and with `render=False` none.
        """
        self._run(parse_count(frames, "frames"), draws=render)

    def press(
        self, buttons: Buttons, hold: int = 2, release: int = 2, *, machine: Machines = None
    ) -> None:
        """As `GBA.press`: on all machines, or on the index or indices `machine`."""
        pressed, chosen = parse_buttons(buttons), self._chosen(machine)
        hold, release = parse_count(hold, "hold"), parse_count(release, "release")
        self._require_idle()
        try:
            for gba in chosen if hold else ():
                gba.buttons |= pressed
            self.step(hold, render=release < 2)
        finally:
            for gba in chosen:
                gba.buttons = int(gba.buttons) & ~pressed
        self.step(release)

    def play(self, inputs: ArrayLike, *, render: bool = True) -> None:
        """Run one frame for each column of `inputs`, whose rows are the machines' masks."""
        masks = parse_masks(inputs)
        if masks.ndim != 2 or len(masks) != len(self):
            raise ValueError(
                f"inputs must have the shape ({len(self)}, frames), with a row for each machine, "
                f"not {masks.shape}"
            )
        self._require_idle()
        for frame, column in enumerate(masks.T):
            for gba, mask in zip(self, column.tolist(), strict=True):
                gba.buttons = mask
            self._run(1, draws=render and frame >= masks.shape[1] - 2)

    def run_until(
        self,
        *when: Trigger | Callable[[Self], object],
        machine: Machines = None,
        max_frames: int = 3600,
        render: bool = True,
    ) -> Event:
        """Run until the first of `when` fires, and return its event, whose `machine` says where.

        A trigger is armed on each machine that knows its names, or on the index or indices
        `machine`, and stops that machine at the very instruction. A function of the link is
        tested at the end of each frame. If `max_frames` end first, this raises WaitTimeout.
        """
        return waiting.run_until(self, self._chosen(machine), when, max_frames, render)

    def step_transfer(self, *, max_frames: int = 60) -> Transfer:
        """Run until the next transfer has begun, and return it."""
        frames, first = parse_count(max_frames, "max_frames"), self._cable.transfer_count
        if not self._run(frames, draws_all=True, to_transfer=True):
            lines = [f"link[{index}]: {whereabouts(gba)}" for index, gba in enumerate(self)]
            raise WaitTimeout("\n".join([f"no transfer began within {frames} frames", *lines]))
        return read_transfers(self._cable, first, len(self))[0]

    def _run(
        self,
        frames: int,
        cycles: int = _ENDLESS,
        *,
        draws: bool = False,
        draws_all: bool = False,
        to_transfer: bool = False,
    ) -> bool:
        """Run as csrc/host/link.h says. True if a watch or a transfer has ended the run."""
        told = self._cable.transfer_count

        def tell_of_transfers() -> bool:
            nonlocal told
            new, told = read_transfers(self._cable, told, len(self)), self._cable.transfer_count
            for transfer in new:
                for watch in tuple(self._transfer_watches):
                    watch._tell(transfer)
            return to_transfer and bool(new)

        listener = tell_of_transfers if to_transfer or self._transfer_watches else None
        if not self._recorders or not frames:
            return self._cable.run(frames, cycles, draws, draws_all, listener)
        end = self._cable.progress + cycles
        for left in range(frames, 0, -1):  # a recorder must see each frame's end
            try:
                budget = min(end - self._cable.progress, _ENDLESS)
                ended = self._cable.run(1, budget, draws and left <= 2, draws_all, listener)
            finally:
                for recorder in self._recorders:
                    recorder._note_time()
            if ended or self._cable.progress >= end:
                return ended
        return False

    def reset(self) -> None:
        """Switch all machines off and on, with the cable plugged in."""
        self._require_idle()
        with self._jump():
            for gba in self:
                gba.reset()
            self._cable.pull()
            self._cable = _core.Cable(*self._machines)

    # ---- Watching ----

    def watch(
        self,
        when: Trigger,
        callback: Callable[[Event], object] | None = None,
        *,
        machine: Machines = None,
        keep: int = 10_000,
    ) -> waiting.LinkWatch:
        """As `GBA.watch`, on the machines that `run_until` would arm the trigger on."""
        return waiting.LinkWatch(self._chosen(machine), when, callback, keep)

    @property
    def transfers(self) -> list[Transfer]:
        """A new list of the latest 4,096 transfers, oldest first."""
        return list(self._pulled[1]) if self._pulled else read_transfers(self._cable, 0, len(self))

    def watch_transfers(
        self, callback: Callable[[Transfer], object] | None = None, *, keep: int = 10_000
    ) -> TransferWatch:
        """Count the transfers from now on, and keep the latest `keep`.

        `callback(transfer)` runs as each begins, with the rights of a watch's on every machine.
        """
        return TransferWatch(self._transfer_watches, callback, keep)

    def screens(
        self, format: str = "rgb", *, size: tuple[int, int] | None = None
    ) -> NDArray[np.uint8 | np.uint16]:
        """Return all machines' `screen()` in one array."""
        return np.stack([gba.screen(format, size=size) for gba in self])

    def screenshot(self, path: StrPath, *, scale: int = 1) -> None:
        """Write the screens side by side as a PNG file, or in the format of another suffix."""
        save_picture(path, self._side_by_side(), scale)

    def _side_by_side(self) -> NDArray[np.uint8]:
        return np.hstack([gba.screen() for gba in self])

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        try:
            return notebook_bundle(self._side_by_side(), repr(self))
        except (NoFrameError, BusyError, ValueError) as reason:
            return {"text/plain": f"{self!r} ({reason})"}

    def __repr__(self) -> str:
        when = ", closed" if self.closed else f" at frame {self.frame_count}"
        return f"<Link of {len(self)} machines{when}>"

    def record_input(self, path: StrPath | None = None, *, check_every: int = 60) -> LinkRecorder:
        """Record all that is done to the machines until the end of a `with` block, into `path`."""
        return LinkRecorder(self, path, check_every=check_every)

    # ---- States ----

    def save_state(self) -> LinkState:
        """Return the state of all machines and the cable, also in the middle of a transfer."""
        state = self._snapshot()
        for recorder in self._recorders:
            recorder._on_saved(state)
        return state

    def _snapshot(self) -> LinkState:
        return assemble(self._cable.save(), [gba._snapshot() for gba in self])

    def load_state(self, state: LinkStateSource, *, check_rom: bool = True) -> None:
        """Continue from a `LinkState`, its file's path or its content.

        A StateError leaves every machine as it was. `check_rom=False` accepts other ROMs.
        """
        state = LinkState(state)
        self._require_idle()
        if len(state.machines) != len(self):
            raise StateError(
                f"the state is of {len(state.machines)} linked machines, and this link has "
                f"{len(self)}"
            )
        for index, (gba, part) in enumerate(zip(self, state.machines, strict=True)):
            try:
                gba._fit_state(part, check_rom)
            except StateError as error:
                error.args = (f"link[{index}]: {error.args[0]}", *error.args[1:])
                raise
        with self._jump(state):
            for gba, part in zip(self, state.machines, strict=True):
                gba.load_state(part, check_rom=check_rom)
            self._cable.load(state._cable)

    @contextmanager
    def _jump(self, state: LinkState | None = None) -> Iterator[None]:
        """For recorders, the whole link goes elsewhere at once, not a machine at a time."""
        with ExitStack() as stack:
            for recorder in self._recorders:
                stack.enter_context(recorder._jump(state))
            yield

    @contextmanager
    def lookahead(self) -> Iterator[None]:
        """Try something out: the link is restored when the block ends, also by an exception."""
        self._require_idle()
        cable, waiting_recorders = self._cable.save(), self._recorders
        for recorder in waiting_recorders:
            recorder._note_time()
        self._recorders = []
        try:
            with ExitStack() as stack:
                for gba in self:
                    stack.enter_context(gba.lookahead())
                try:
                    yield
                finally:
                    for recorder in tuple(self._recorders):
                        recorder.close()
        finally:
            self._recorders = [each for each in waiting_recorders if not each._finished]
            if not self.closed and not any(gba.closed for gba in self):
                self._cable.load(cable)

    def copy(self) -> Self:
        """Return an independent link of copies of the machines, in the same state."""
        return self._twin(GBA.copy)

    def _twin(self, copy_machine: Callable[[GBA], GBA]) -> Self:
        twin = type(self).__new__(type(self))
        twin._plug_in(self._cable.save(), [copy_machine(gba) for gba in self])
        return twin

    def _plug_in(self, cable: bytes, machines: Sequence[GBA]) -> None:
        """Plugging in can raise an interrupt, which the machines have had already."""
        states = [gba._snapshot() for gba in machines]
        Link.__init__(self, machines)
        for gba, state in zip(machines, states, strict=True):
            gba._restore(state)
        self._cable.load(cable)

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self._twin(lambda gba: copy.deepcopy(gba, memo))

    def __reduce__(self) -> tuple[Any, ...]:
        return copyreg.__newobj__, (type(self),), self.__getstate__()  # type: ignore[attr-defined]

    def __getstate__(self) -> dict[str, Any]:
        return {"version": _PICKLE_VERSION, "cable": self._cable.save(), "machines": list(self)}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        check_pickle_version(pickled, _PICKLE_VERSION, "Link")
        self._plug_in(pickled["cable"], pickled["machines"])

    def close(self) -> None:
        """Finish open recordings, and pull the cable. The machines go on alone."""
        for gba in self:
            if not self.closed and not gba.closed:
                gba._require_idle()
        with ExitStack() as stack:
            stack.callback(setattr, self, "_pulled", (self.frame_count, self.transfers))
            stack.callback(self._cable.pull)
            for recorder in self._recorders:
                stack.callback(recorder.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _check_machines(machines: Sequence[GBA]) -> None:
    for index, gba in enumerate(machines):
        if not isinstance(gba, GBA):
            raise TypeError(f"a Link joins machines such as GBA(rom), not {type(gba).__name__}")
        if any(gba is other for other in machines[:index]):
            raise ValueError("the same machine is in the list twice: link it with its copy()")
        if gba._link_position is not None:
            raise ValueError(f"machine {index} is part of another Link: close() that one first")
        if audience_of(gba).runs_again:
            raise ValueError(
                f"machine {index} keeps a history, which a cable would break: close it"
            )
    if not FEWEST_MACHINES <= len(machines) <= MOST_MACHINES:
        raise ValueError(f"a Link joins two to four machines, not {len(machines)}")
