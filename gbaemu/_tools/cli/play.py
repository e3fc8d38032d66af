"""`gbaemu play`: play a ROM in a window, with sound, rewind, states and input recording."""

import argparse
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from gbaemu import DEMO_ROM, Link
from gbaemu._base.extras import require
from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import read_bytes, write_atomically
from gbaemu._cartridge.saves import SAVE_LIMIT
from gbaemu._recording.timeline import MAX_FRAMES
from gbaemu._tools.cli import faults, players
from gbaemu._tools.cli.options import (
    add_machine_arguments,
    open_machine,
    port_number,
    whole_number,
)
from gbaemu._tools.cli.outputs import Outputs, check_outputs, print_log
from gbaemu._tools.cli.terminal import Exit, say

if TYPE_CHECKING:
    from gbaemu._tools.play.game import Game

_KEYS = """\
keys:
  arrows  the pad     X, Z   A, B      Enter      START
                      A, S   L, R      Backspace  SELECT
  Tab (held)  fast-forward     F5   save a state      P    pause
  R (held)    rewind           F7   load it           N    one frame on
  F11         full screen      1-9  choose its slot   M    mute
  F12         screenshot       F2   reset             Esc  quit
A gamepad's right trigger fast-forwards, and its left one rewinds.
With --players, gamepads take the first seats, these keys the next, and those below the one after:
  I J K L  the pad    . ,    A, B      right Shift  START
  F1  change seats    U, O   L, R      /            SELECT
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = _KEYS
    add_machine_arguments(
        parser, save_help="where the battery save is read and kept (default: ROM.sav)"
    )
    add = parser.add_argument_group("the window").add_argument
    add("--scale", type=whole_number(1, 16), default=3, metavar="N", help="its size (default: 3)")
    add("--mute", action="store_true", help="start without sound")
    add("--frames", type=whole_number(1, MAX_FRAMES), metavar="N", help="quit after N frames")
    add("-q", "--quiet", action="store_true", help="do not print the ROM's log")
    players.add_arguments(parser)
    add = parser.add_argument_group("debugging").add_argument
    add("--gdb", type=port_number, metavar="PORT", help="wait for gdb on 127.0.0.1")
    faults.add_accept_argument(add)
    add = parser.add_argument_group("outputs").add_argument
    add("--no-save", action="store_true", help="keep no battery save, and only read that of --save")
    add("--record-input", type=Path, metavar="FILE", help="an input recording of what is played")
    add("--save-state", type=Path, metavar="FILE", help="the state on quitting")
    add(
        "--folder",
        type=Path,
        default=Path(),
        help="where F5 and F12 put states and screenshots (default: the current folder)",
    )


def execute(arguments: argparse.Namespace) -> Exit:
    """Open the window, and return when it is closed."""
    if not arguments.folder.is_dir():
        raise FileNotFoundError(f"there is no folder {arguments.folder}")
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    os.environ.setdefault("SDL_VIDEO_X11_WMCLASS", "gbaemu")  # its name in a task bar
    require("pygame", "play")
    from gbaemu._tools.play.app import open_window
    from gbaemu._tools.play.game import Game
    from gbaemu._tools.play.linked import LinkedGame

    if not (arguments.save or arguments.no_save):
        arguments.save = _usual_save(arguments.rom)
    kinds = {"--record-input": Kind.RECORDING, "--save-state": Kind.STATE}
    check_outputs(arguments, kinds if arguments.no_save else {"--save": Kind.SAVE, **kinds})
    with (
        players.open_link(arguments, _usual_save)
        if players.are_several(arguments)
        else open_machine(arguments, audio=True, autosave=not arguments.no_save)
    ) as whole:
        prefix, check_rom = arguments.folder / _name_of(arguments.rom), not arguments.no_check
        if isinstance(whole, Link):
            game: Game = LinkedGame(whole, prefix, check_rom=check_rom)
        else:
            game = Game(whole, prefix, check_rom=check_rom)
        for number, gba in enumerate(() if arguments.quiet else game.machines, 1):
            print_log(gba, f"player {number}: " * (len(game.machines) > 1))
        # The window comes first: one that never opened must not replace any file.
        with (
            _debugger(game, arguments),
            open_window(game, arguments.scale, mute=arguments.mute, say=say) as window,
            Outputs() as outputs,
        ):
            if arguments.save_state:
                outputs.add(lambda: whole.save_state().save(arguments.save_state))
            if arguments.record_input:
                outputs.add(whole.record_input(arguments.record_input).close)
            for gba in game.machines:
                outputs.add(gba.close)  # which writes the battery save
            window.run(arguments.frames)
    return Exit.BAD_INPUT if outputs.failed else Exit.OK


@contextmanager
def _debugger(game: "Game", arguments: argparse.Namespace) -> Iterator[None]:
    if arguments.gdb is None:
        yield
        return
    from gbaemu._tools.gdb.server import Server

    with Server(game.gba, arguments.gdb, say, arguments.accept) as game.debugger:
        yield


def _name_of(rom: Path) -> str:
    """Return "game" for game.gba, and also for game.gba.gz."""
    inner = Path(rom.stem)
    return inner.stem if inner.suffix.lower() in (".gba", ".agb", ".mb", ".elf") else rom.stem


def _usual_save(rom: Path) -> Path:
    """Return where the battery save is kept: beside the ROM if that can be, as emulators do."""
    import pygame

    beside = rom.with_name(f"{_name_of(rom)}.sav")
    is_demo = rom.resolve() == DEMO_ROM.resolve()
    if not is_demo and (os.access(rom.parent, os.W_OK) or not rom.exists()):
        return beside
    try:
        folder = Path(pygame.system.get_pref_path("", "gbaemu"))
    except pygame.error as error:
        raise OSError(
            f"there is no place for the save ({error}): pass --save or --no-save"
        ) from None
    if is_demo:
        return folder / beside.name
    place = hashlib.sha256(os.fsencode(rom.resolve())).hexdigest()[:8]
    save = folder / f"{beside.stem}-{place}.sav"
    if beside.exists() and not save.exists():
        write_atomically(save, read_bytes(beside, SAVE_LIMIT), Kind.SAVE)
    say(f"gbaemu: the ROM's folder is read-only, so the battery save is kept in {save}")
    return save
