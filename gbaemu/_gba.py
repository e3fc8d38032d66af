"""The GBA class. Its hot calls are inherited from the extension's Machine."""

import copy
import copyreg
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gbaemu import _core
from gbaemu._bios import Bios, BiosSource, load_bios
from gbaemu._buttons import Button, Buttons, parse_buttons, parse_masks
from gbaemu._cartridge import (
    Cart,
    ClockSource,
    PatchSources,
    Rom,
    RomSource,
    SaveSource,
    load_rom,
    set_up,
)
from gbaemu._cpu import CPU
from gbaemu._errors import BusyError, NoFrameError, StateError, SymbolError, WaitTimeout
from gbaemu._files import StrPath
from gbaemu._io import IO
from gbaemu._memory import Addr
from gbaemu._pictures import notebook_bundle, save_picture
from gbaemu._state import State, StateSource, bios_sha1, read_state

_core.bind(
    BusyError=BusyError,
    NoFrameError=NoFrameError,
    Button=Button,
    parse_buttons=parse_buttons,
    new_array=np.empty,
)

_PICKLE_VERSION = 1


def parse_count(number: int, name: str) -> int:
    """Check a number of frames or instructions."""
    if not 0 <= operator.index(number) <= _core.MAX_COUNT:
        raise ValueError(f"{name} must be from 0 to {_core.MAX_COUNT}, not {number}")
    return operator.index(number)


class GBA(_core.Machine):
    """A Game Boy Advance with a cartridge, just after the BIOS has handed over to the game.

    Args:
        rom: A path or bytes: a cartridge ROM, a multiboot image or an ELF file, or one of these in
            a zip or gzip archive.
        bios: A path or bytes, to use instead of the built-in BIOS.
        save: A battery save, as a path or bytes. It is only read.
        save_type: "auto", "none", "sram", "flash64", "flash128", "eeprom512" or "eeprom8k".
        rtc: Where the cartridge's clock starts: "auto", "host", a datetime, or None for no clock.
        patches: IPS, UPS or BPS patches, applied in order.
        symbols: A symbol file, "auto" for one beside the ROM, or None.
        audio: Whether to compute the samples that `read_audio` returns.
    """

    __module__ = "gbaemu"
    # Ours are slots, so that __dict__ holds just what users and subclasses add, which copies and
    # pickles carry along.
    __slots__ = ("__dict__", "__weakref__", "_rom")
    _rom: Rom

    def __init__(
        self,
        rom: RomSource,
        *,
        bios: BiosSource | None = None,
        save: SaveSource | None = None,
        save_type: str = "auto",
        rtc: ClockSource = "auto",
        patches: PatchSources = (),
        symbols: Any = "auto",
        audio: bool = False,
    ) -> None:
        loaded = load_rom(rom, patches)
        self._assemble(loaded, _core.Image(loaded.data), load_bios(bios), audio)
        set_up(self, save=save, save_type=save_type, rtc=rtc)

    def _assemble(self, rom: Rom, image: _core.Image, bios: Bios, audio: bool) -> None:
        """Do what the constructor, copies and unpickling have in common."""
        self._power_on(image, bios, rom.multiboot)
        self._rom = rom
        self._audio = audio

    # ---- Parts ----

    @property
    def cpu(self) -> CPU:
        """The processor's registers."""
        return CPU(self)

    @property
    def io(self) -> IO:
        """The I/O registers, by name."""
        return IO(self)

    @property
    def cart(self) -> Cart:
        """The cartridge: its identity, battery save, clock and sensors."""
        return Cart(self)

    def _address(self, addr: Addr) -> int:
        """Resolve a name. The extension calls this for every address that is not a number."""
        if not isinstance(addr, str):
            raise TypeError(f"an address is a number or a name, not {type(addr).__name__}")
        raise SymbolError(f"there is no symbol {addr!r}")

    def _size_of(self, addr: Addr) -> int | None:
        """Return the size of the symbol that `addr` names, if that is known."""
        return None

    # ---- Running ----

    def step_instruction(self, n: int = 1, *, max_frames: int = 60) -> None:
        """Execute `n` instructions, drawing as time passes.

        A halted CPU first waits for its interrupt. If `max_frames` frames pass without an
        instruction, this raises WaitTimeout.
        """
        left, patience = parse_count(n, "n"), parse_count(max_frames, "max_frames")
        if not self._run_instructions(left, patience):
            raise WaitTimeout(
                f"the CPU executed no instruction in {patience} frames: it sleeps at "
                f"pc=0x{self.cpu.pc:08X} in frame {self.frame_count}, and no interrupt wakes it"
            )

    def press(self, buttons: Buttons, hold: int = 2, release: int = 2) -> None:
        """Add `buttons` to those held for `hold` frames, then run `release` frames without."""
        pressed = parse_buttons(buttons)
        hold, release = parse_count(hold, "hold"), parse_count(release, "release")
        self._require_idle()
        added = pressed & ~int(self.buttons)
        try:
            if hold:
                self.buttons |= added
                self.step(hold, render=not release)
        finally:
            self.buttons = int(self.buttons) & ~added
        self.step(release)

    def play(self, inputs: ArrayLike, *, render: bool = True) -> None:
        """Run one frame for each mask of buttons, and draw the last. The last mask stays held."""
        masks = parse_masks(inputs)
        if masks.ndim != 1:
            raise ValueError(f"inputs must have one mask a frame, not the shape {masks.shape}")
        self._play(masks, render)

    # ---- Pictures ----

    def screenshot(self, path: StrPath, *, scale: int = 1) -> None:
        """Write the last completed frame as a PNG file, or in the format of another suffix."""
        save_picture(path, self.screen(), scale)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        try:
            return notebook_bundle(self.screen(), repr(self))
        except (NoFrameError, BusyError, ValueError) as reason:
            return {"text/plain": f"{self!r} ({reason})"}

    def __repr__(self) -> str:
        name = type(self).__name__
        if not hasattr(self, "_rom"):
            return f"<{name} without a ROM>"
        closed = ", closed" if self.closed else ""
        return f"<{name} {self._rom.header.title!r} at frame {self.frame_count}{closed}>"

    # ---- States ----

    def _hash_rom(self) -> str:
        return self._rom.sha1

    def _fit_state(self, source: StateSource, check_rom: bool) -> tuple[State, Bios]:
        """Return the state and the BIOS to run it with. This is load_state's slow path."""
        state = read_state(source)
        if check_rom and state.rom_sha1 != self._rom.sha1:
            raise StateError(
                f"the state is of another ROM: its SHA-1 is {state.rom_sha1}, and this ROM's is "
                f"{self._rom.sha1}. Pass check_rom=False to load it all the same"
            )
        if isinstance(state._bios, Bios) and state._bios.builtin:
            return state, state._bios
        own = self._boot_bios
        if bios_sha1(state) != own.sha1:
            found = "the built-in one" if own.builtin else f"one with SHA-1 {own.sha1}"
            raise StateError(
                f"the state was made with another BIOS, whose SHA-1 is {bios_sha1(state)}, and "
                f"this machine has {found}: pass that BIOS as bios="
            )
        return state, own

    @contextmanager
    def lookahead(self) -> Iterator[None]:
        """Try something out: the machine is restored when the block ends, also by an exception."""
        self._require_idle()
        state = self._snapshot()
        hook, self._hook = self._hook, None  # a recording has only what really happened
        try:
            yield
        finally:
            try:
                if not self.closed:
                    self.load_state(state)
            finally:
                self._hook = hook

    def copy(self) -> Self:
        """Return an independent machine in the same state. It shares the ROM and has no watches."""
        twin = self._twin()
        vars(twin).update(vars(self))
        return twin

    def _twin(self) -> Self:
        state = self._snapshot()
        twin = _core.Machine.__new__(type(self))
        twin._assemble(self._rom, self._rom_image, self._boot_bios, self._audio)
        twin._shortcuts = self._shortcuts
        _core.Machine.load_state(twin, state)
        return twin

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = self._twin()
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return copyreg.__newobj__, (type(self),), self.__getstate__()  # type: ignore[attr-defined]

    def __getstate__(self) -> dict[str, Any]:
        # Plain values under fixed keys, so that later versions can read them (docs/formats.md).
        state = bytes(self._snapshot())
        return {
            "version": _PICKLE_VERSION,
            "rom": self._rom.data,
            "multiboot": self._rom.multiboot,
            "bios": None if self._boot_bios.builtin else bytes(self._boot_bios),
            "audio": self._audio,
            "state": state,
            "attributes": vars(self),
        }

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        if pickled["version"] > _PICKLE_VERSION:
            raise StateError(
                f"this GBA was pickled by a newer gbaemu: its version is {pickled['version']}, and "
                f"this one reads up to {_PICKLE_VERSION}"
            )
        rom = Rom(pickled["rom"], pickled["multiboot"])
        self._assemble(rom, _core.Image(rom.data), load_bios(pickled["bios"]), pickled["audio"])
        _core.Machine.load_state(self, pickled["state"])
        vars(self).update(pickled["attributes"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
