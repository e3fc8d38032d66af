"""The GBA class. Its hot calls are inherited from the extension's Machine."""

import copy
import copyreg
import operator
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from gbaemu import _core, _scripting
from gbaemu._base.errors import BusyError, NoFrameError, StateError, WaitTimeout, hint
from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import StrPath, note_input
from gbaemu._base.integers import integer
from gbaemu._base.pictures import notebook_bundle, save_picture
from gbaemu._base.tables import TableSource
from gbaemu._cartridge import (
    Cart,
    ClockSource,
    PatchSources,
    Rom,
    RomSource,
    SaveSource,
    live_patches,
    load_rom,
    set_up,
)
from gbaemu._machine.autosave import Autosave
from gbaemu._machine.bios import Bios, BiosSource, load_bios
from gbaemu._machine.buttons import Button, Buttons, parse_buttons, parse_masks
from gbaemu._machine.cpu import CPU
from gbaemu._machine.io import IO
from gbaemu._machine.memory import Addr, Data, placed
from gbaemu._machine.observers import Audience, FrameCallback, audience_of
from gbaemu._machine.state import State, StateSource, bios_sha1, check_pickle_version, read_state
from gbaemu._scripting import CallResult, Event, LogRecord, Trigger, Watch
from gbaemu._symbols import Symbols, SymbolSource, load_symbols, parse_address

# These are imported at their first use, which keeps a quarter off the time to start.
if TYPE_CHECKING:
    from gbaemu._base.origins import Origin
    from gbaemu._debugging.backtrace import Backtrace, StackFrame
    from gbaemu._debugging.origins import OriginTracker
    from gbaemu._debugging.variables import Variables
    from gbaemu._graphics import Frame
    from gbaemu._history.history import History
    from gbaemu._profiling.coverage import Coverage
    from gbaemu._profiling.profile import Profile
    from gbaemu._profiling.timeline import FrameTimeline
    from gbaemu._recording.recorder import Recorder
    from gbaemu._recording.video import Video
    from gbaemu._ripping.maps import MapRecorder
    from gbaemu._ripping.sprites import SpriteRecorder
    from gbaemu._scripting.freeze import Freeze
    from gbaemu._tools.play.show import Show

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
    return integer(number, name, 0, _core.MAX_COUNT)


class GBA(_core.Machine):
    """A Game Boy Advance with a cartridge, just after the BIOS has handed over to the game.

    Args:
        rom: A path or bytes: a cartridge ROM, a multiboot image or an ELF file, or one of these in
            a zip or gzip archive. With None the slot is empty, and the machine waits for a program
            from the link cable.
        bios: A path or bytes, to use instead of the built-in BIOS.
        save: A battery save, as a path or bytes. Without `autosave` it is only read.
        autosave: Whether to keep the game's save in the file `save`, which need not exist yet.
        save_type: "auto", "none", "sram", "flash64", "flash128", "eeprom512" or "eeprom8k".
        rtc: Where the cartridge's clock starts: "auto", "host", a datetime, or None for no clock.
        patches: IPS, UPS or BPS patches, applied in order.
        symbols: An ELF, .map, .sym or nm file, a mapping of names to addresses, or a list of these;
            "auto" for a file beside the ROM; or None.
        audio: Whether to compute the samples that `read_audio` returns.
        ram: What work RAM holds at power-on: "zero", or "random" as a flash cartridge leaves it.
        seed: Decides those random bytes.
    """

    __module__ = "gbaemu"
    # Ours are slots, so that __dict__ holds just what users and subclasses add, which copies and
    # pickles carry along.
    __slots__ = ("__dict__", "__weakref__", "_audience", "_loaded_save", "_rom", "_symbols")
    _audience: Audience | None
    _loaded_save: bytes  # kept if the game could still choose a chip that is too small for it
    _rom: Rom
    _symbols: Symbols

    def __init__(
        self,
        rom: RomSource,
        *,
        bios: BiosSource | None = None,
        save: SaveSource | None = None,
        autosave: bool = False,
        save_type: str = "auto",
        rtc: ClockSource = "auto",
        patches: PatchSources = (),
        symbols: SymbolSource = "auto",
        audio: bool = False,
        ram: str = "zero",
        seed: int = 0,
    ) -> None:
        if ram not in ("zero", "random"):
            raise ValueError(f"ram must be 'zero' or 'random', not {ram!r}")
        if (seed := integer(seed, "seed", 0, 2**32 - 1)) and ram != "random":
            raise ValueError("a seed decides what random RAM holds: pass ram='random' with it")
        loaded = load_rom(rom, patches)
        self._assemble(loaded, loaded.image, load_bios(bios), audio)
        if ram == "random":
            self._dirty_ram(seed)
        save_file = save if autosave and isinstance(save, str | os.PathLike) else None
        if autosave and save_file is None:
            raise ValueError("autosave needs the path of the save's file: pass save=")
        is_new = save_file is not None and not (
            Path(save_file).exists() and Path(save_file).stat().st_size
        )
        set_up(self, save=None if is_new else save, save_type=save_type, rtc=rtc)
        self.symbols = symbols
        if save_file is not None:
            Autosave(self, save_file).attach()

    def _assemble(self, rom: Rom, image: _core.Image, bios: Bios, audio: bool) -> None:
        """Do what the constructor, copies and unpickling have in common."""
        self._power_on(image, bios, rom.multiboot)
        self._rom = rom
        self._audio = audio
        self._loaded_save = b""
        self._audience = None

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

    @property
    def symbols(self) -> Symbols:
        """The names of functions and variables. Assign anything that the constructor takes."""
        return self._symbols

    @symbols.setter
    def symbols(self, source: SymbolSource) -> None:
        self._symbols = load_symbols(source, self._rom)
        for part in source if isinstance(source, list | tuple) else [source]:
            if isinstance(part, str | os.PathLike):
                note_input(part, Kind.SYMBOLS)

    @property
    def vars(self) -> "Variables":
        """The guest's variables, with their types. It needs an ELF file that was built with -g."""
        from gbaemu._debugging.variables import Variables

        return Variables(self)

    @property
    def log(self) -> Sequence[LogRecord]:
        """The latest 4,096 lines that the ROM printed by mGBA's or no$gba's conventions."""
        return _scripting.GuestLog(self)

    def _forward_log(self, first: int, end: int) -> None:
        """The extension calls this during a run, with the numbers of the log's new lines."""
        _scripting.forward_log(self, first, end)

    def _address(self, addr: Addr, width: int = 0) -> int:
        """Resolve the address of a value of `width` bytes. The extension calls this for names."""
        if not isinstance(addr, str):
            if not hasattr(addr, "__index__"):
                raise TypeError(f"an address is a number or a name, not {type(addr).__name__}")
            return addr
        address = parse_address(self._symbols, addr)
        address.check_width(width)
        return address.resolve(self.mem.u32.__getitem__) if address.offsets else address.base

    def _size_of(self, addr: Addr) -> int | None:
        """Return the size of the symbol that `addr` names, if that is known."""
        return (parse_address(self._symbols, addr).size or None) if isinstance(addr, str) else None

    # ---- Running ----

    def step_instruction(self, n: int = 1, *, max_frames: int = 60) -> None:
        """Execute `n` instructions, drawing as time passes.

        A halted CPU first waits for its interrupt. If `max_frames` frames pass without an
        instruction, this raises WaitTimeout.
        """
        left, patience = parse_count(n, "n"), parse_count(max_frames, "max_frames")
        # Even with no patience at all, a CPU that is awake must get to execute.
        if not self._run(max(patience, 1) if left else 0, True, instructions=left) and left:
            raise WaitTimeout(
                f"the CPU executed no instruction within {patience} frames, as no interrupt woke "
                f"it: {_scripting.whereabouts(self)}"
            )

    def press(self, buttons: Buttons, hold: int = 2, release: int = 2) -> None:
        """Add `buttons` to those held for `hold` frames, then run `release` frames without.

        They end up released, also those that were held before.
        """
        pressed = parse_buttons(buttons)
        hold, release = parse_count(hold, "hold"), parse_count(release, "release")
        self._require_idle()
        try:
            if hold:
                self.buttons |= pressed
                self.step(hold, render=not release)
        finally:
            self.buttons = int(self.buttons) & ~pressed
        self.step(release)

    def play(self, inputs: ArrayLike, *, render: bool = True) -> None:
        """Run one frame for each mask of buttons, and draw the last. The last mask stays held."""
        masks = parse_masks(inputs)
        if masks.ndim != 1:
            raise ValueError(f"inputs must have one mask a frame, not the shape {masks.shape}")
        self._play(masks, render)

    # ---- Scripting ----

    def run_until(
        self,
        *when: Trigger | Callable[[Self], object],
        max_frames: int = 3600,
        render: bool = True,
    ) -> Event:
        """Run until the first of `when` fires, and return its event.

        A trigger stops the machine at that very instruction. A function of the machine is tested
        at the end of each frame. If `max_frames` frames end first, this raises WaitTimeout.
        """
        return _scripting.run_until(self, when, max_frames, render)

    def watch(
        self,
        when: Trigger,
        callback: Callable[[Event], object] | None = None,
        *,
        keep: int = 10_000,
    ) -> Watch:
        """Count each firing of a trigger from now on, and keep the latest `keep` events.

        `callback(event)` runs with the machine paused at that point. It may read, write, set
        buttons and save a state; an exception in it comes out of the call that was running.
        """
        return Watch(self, when, callback, keep)

    def on_frame(self, callback: Callable[[Self], object]) -> FrameCallback:
        """Call `callback(gba)` after every frame, until `remove()` or the end of a `with` block.

        Every frame is drawn meanwhile, whichever call runs it. Those of a lookahead are left out.
        The callback has the rights of a watch's.
        """
        return FrameCallback(self, callback)

    def call(self, function: Addr, *args: Any, max_frames: int = 60) -> CallResult:
        """Call a guest function with up to 16 numbers, names of addresses, bytes or structs.

        It runs in System mode with interrupts masked, and time passes. Afterwards the registers
        and any halt are as before; what it did to memory stays.
        """
        return _scripting.call(self, function, args, max_frames)

    def patch(self, addr: Addr, data: Data) -> None:
        """Replace bytes of this machine's ROM, code or data, from the next instruction on.

        Patches outlast `reset`. They are part of a state, so loading an earlier one undoes them.
        """
        addr, data = placed(self, addr, data, "patch(addr, np.uint16(5))")
        live_patches.patch(self, operator.index(self._address(addr)), data)

    def _freeze(self, addr: Addr, value: Any, dtype: DTypeLike | None) -> "Freeze":
        from gbaemu._scripting.freeze import Freeze

        return Freeze(self, addr, value, dtype)

    def _unfreeze(self, addr: Addr | None) -> None:
        from gbaemu._scripting.freeze import unfreeze

        unfreeze(self, addr)

    def disassemble(self, addr: Addr, count: int = 1, *, thumb: bool | None = None) -> str:
        """Return `count` instructions as text, one a line. It needs the extra `disasm`.

        Without `thumb`, the CPU, the symbols or else the look of the code tell Thumb from ARM.
        """
        return _scripting.disassemble(self, addr, count, thumb)

    # ---- Debugging ----

    def backtrace(self) -> "Backtrace":
        """Return the functions that the guest is in, from the innermost one out."""
        from gbaemu._debugging import backtrace, stepping

        return backtrace.backtrace(stepping.snapshot_of(self))

    def step_over(self, *, instruction: bool = False, max_frames: int = 60) -> "StackFrame":
        """Run to the next line of this function or, at its end, to its caller; return where.

        With `instruction`, or without debug information, it runs one instruction or one call.
        """
        from gbaemu._debugging.stepping import step_over

        return step_over(self, instruction, max_frames)

    def step_out(self, *, max_frames: int = 60) -> "StackFrame":
        """Run until this function, BIOS call or interrupt has returned; return where."""
        from gbaemu._debugging.stepping import step_out

        return step_out(self, max_frames)

    def track_origins(self) -> "OriginTracker":
        """Follow where each byte comes from, from now until the end of a `with` block."""
        from gbaemu._debugging.origins import OriginTracker

        return OriginTracker(self)

    def origin(self, addr: Addr) -> "Origin | None":
        """Return where a byte of RAM or video memory came from, or None if that is unknown."""
        from gbaemu._debugging.origins import origin

        return origin(self, addr)

    # ---- Running backwards ----

    def history(self) -> "History":
        """Remember the past from now until the end of a `with` block, in bounded memory."""
        from gbaemu._history.history import History

        return History(self)

    def step_back(self, n: int = 1) -> None:
        """Go back by `n` instructions. If the history has fewer, this raises HistoryError."""
        from gbaemu._history.history import step_back

        step_back(self, n)

    def run_back_until(self, *when: Trigger, max_frames: int | None = None) -> Event:
        """Go back to where one of `when` last fired, and return its event.

        The machine is then as `run_until` would have left it. If none fired in the history, or in
        its last `max_frames` frames, this raises WaitTimeout and the machine stays where it is.
        """
        from gbaemu._history.history import run_back_until

        return run_back_until(self, when, max_frames)

    # ---- Measuring ----

    def profile(self) -> "Profile":
        """Count where each cycle goes, from now until the end of a `with` block."""
        from gbaemu._profiling.profile import Profile

        return Profile(self)

    def coverage(self) -> "Coverage":
        """Note what runs and what is read, from now until the end of a `with` block."""
        from gbaemu._profiling.coverage import Coverage

        return Coverage(self)

    def timeline(self) -> "FrameTimeline":
        """Run one frame as `capture` does, and return when the machine did what in it."""
        from gbaemu._profiling.timeline import record_timeline

        return record_timeline(self)

    # ---- Pictures ----

    def screenshot(self, path: StrPath, *, scale: int = 1) -> None:
        """Write the last completed frame as a PNG file, or in the format of another suffix."""
        save_picture(path, self.screen(), scale)

    def capture(self) -> "Frame":
        """Run one frame and record how it was drawn. On lines 0-159, first finish that frame."""
        from gbaemu._graphics import capture

        return capture(self)

    def show(
        self, speed: float | None = 1, *, scale: int = 3, sound: bool = True, where: str = "auto"
    ) -> "Show":
        """Show every frame from now on, in a window (extra `play`) or in a notebook.

        Runs are held to `speed` times a console's, or with None go flat out. A person can pause
        with P and take the controls with T. With `sound`, a window takes the machine's samples.
        `where` is "auto", "window" or "notebook".
        """
        from gbaemu._tools.play.show import Show

        self._require_idle()
        return Show(self, speed, scale, sound, where)

    def tile_grid(self, layer: str) -> NDArray[np.void]:
        """Return the map entry under the middle of each 8x8 cell of the screen, in (20, 30).

        Its fields are "tile" (-1 where the layer has no map), "bank", "hflip", "vflip", "enabled"
        and "pattern", a hash of the tile's pixels. It goes by the registers and video memory as
        they stand, and runs no frame; `capture().tile_grid` also follows changes between lines.
        """
        from gbaemu._graphics.grid import background_number, grid_of

        return grid_of(self._tile_grid(background_number(layer)))

    def text(self, layer: str, table: TableSource, *, unknown: str = " ") -> str:
        """Return what a background's tiles spell, with a line for each of the 20 rows.

        `table` is a .tbl file, or a dict from tile numbers or patterns to text.
        """
        from gbaemu._graphics.grid import spell

        return spell(self.tile_grid(layer), table, unknown)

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

    # ---- Recordings ----

    def record_input(self, path: StrPath | None = None, *, check_every: int = 60) -> "Recorder":
        """Record all that is done to the machine until the end of a `with` block, into `path`.

        A checksum of memory is noted each `check_every` frames, or never if that is 0, so that a
        replay can tell where it diverges.
        """
        from gbaemu._recording.recorder import Recorder

        return Recorder(self, path, check_every=check_every)

    def record_video(self, path: StrPath, *, scale: int | None = None) -> "Video":
        """Film every frame from now until the end of a `with` block, as a .gif or an .mp4 file.

        An MP4 has sound if the machine has `audio=True`, and takes it from `read_audio`.
        """
        from gbaemu._recording.video import Video

        return Video(self, path, scale=scale)

    def record_map(self, layer: str) -> "MapRecorder":
        """Stitch what a background shows into a level, from now until the end of a `with` block.

        A new piece begins at each cut.
        """
        from gbaemu._ripping.maps import MapRecorder

        return MapRecorder(self, layer)

    def record_sprites(self, *, join: bool = False) -> "SpriteRecorder":
        """Gather each distinct picture of a sprite, from now until the end of a `with` block.

        With `join`, sprites that follow each other in OAM and adjoin on the screen are one picture.
        """
        from gbaemu._ripping.sprites import SpriteRecorder

        return SpriteRecorder(self, join)

    # ---- States ----

    def _hash_rom(self) -> str:
        return self._rom.sha1

    def _fit_state(self, source: StateSource, check_rom: bool) -> tuple[State, Bios]:
        """Return the state and the BIOS to run it with. This is load_state's slow path."""
        state = read_state(source, self, check_rom)
        if check_rom and state.rom_sha1 != self._rom.sha1:
            error = StateError(
                f"the state is of another ROM: its SHA-1 is {state.rom_sha1}, and this ROM's is "
                f"{self._rom.sha1}"
            )
            raise hint(error, "check_rom=False")
        if isinstance(state._bios, Bios) and state._bios.builtin:
            return state, state._bios
        own = self._boot_bios
        if bios_sha1(state) != own.sha1:
            found = "the built-in one" if own.builtin else f"one with SHA-1 {own.sha1}"
            raise StateError(
                f"the state was made with another BIOS, whose SHA-1 is {bios_sha1(state)}, and "
                f"this machine has {found}: pass that BIOS as bios= or --bios"
            )
        return state, own

    @contextmanager
    def lookahead(self) -> Iterator[None]:
        """Try something out: the machine is restored when the block ends, also by an exception."""
        self._require_idle()
        with audience_of(self).lookahead():
            yield

    def copy(self) -> Self:
        """Return an independent machine in the same state. It shares the ROM and has no watches."""
        twin = self._twin()
        vars(twin).update(vars(self))
        return twin

    def _twin(self) -> Self:
        state = self._snapshot()
        twin = _core.Machine.__new__(type(self))
        twin._assemble(self._rom, self._rom.image, self._boot_bios, self._audio)
        twin._share_patches(self)
        twin._symbols = copy.copy(self._symbols)
        twin._loaded_save = self._loaded_save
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
            "unpatched": self._rom.unpatched,
            "multiboot": self._rom.multiboot,
            "bios": None if self._boot_bios.builtin else bytes(self._boot_bios),
            "audio": self._audio,
            "state": state,
            "symbols": self._symbols,
            "loaded_save": self._loaded_save,
            "attributes": vars(self),
        }

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        check_pickle_version(pickled, _PICKLE_VERSION, "GBA")
        rom = Rom(pickled["rom"], pickled["multiboot"], unpatched=pickled.get("unpatched"))
        self._assemble(rom, rom.image, load_bios(pickled["bios"]), pickled["audio"])
        _core.Machine.load_state(self, pickled["state"])
        self.symbols = pickled.get("symbols")
        self._loaded_save = pickled.get("loaded_save", b"")
        vars(self).update(pickled["attributes"])

    def close(self) -> None:
        """Finish open recordings, videos and the autosave, and refuse further runs.

        The watches are dropped. Views of memory stay valid.
        """
        if not self.closed and getattr(self, "_audience", None):
            self._require_idle()
        try:
            if audience := getattr(self, "_audience", None):
                audience.close()
        finally:
            self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
