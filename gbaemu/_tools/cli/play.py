"""`gbaemu play`: play a ROM in a window, with sound, rewind, states and input recording."""

import argparse
import os
from pathlib import Path

from gbaemu._base.extras import require
from gbaemu._recording.timeline import MAX_FRAMES
from gbaemu._tools.cli import outputs
from gbaemu._tools.cli.options import (
    add_machine_arguments,
    check_outputs,
    open_machine,
    whole_number,
)
from gbaemu._tools.cli.terminal import Exit, say

_KEYS = """\
keys:
  arrows  the pad     X, Z   A, B      Enter      START
                      A, S   L, R      Backspace  SELECT
  Tab (held)  fast-forward     F5   save a state      P    pause
  R (held)    rewind           F7   load it           N    one frame on
  F11         full screen      1-9  choose its slot   M    mute
  F12         screenshot       F2   reset             Esc  quit
A gamepad's right trigger fast-forwards, and its left one rewinds.
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = _KEYS
    add_machine_arguments(
        parser, save_help="where the battery save is read and kept (default: it is not kept)"
    )
    add = parser.add_argument_group("the window").add_argument
    add("--scale", type=whole_number(1, 16), default=3, metavar="N", help="its size (default: 3)")
    add("--mute", action="store_true", help="start without sound")
    add("--frames", type=whole_number(1, MAX_FRAMES), metavar="N", help="quit after N frames")
    add("-q", "--quiet", action="store_true", help="do not print the ROM's log")
    add = parser.add_argument_group("outputs").add_argument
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
    check_outputs(arguments, "--save", "--record-input", "--save-state")
    if not arguments.folder.is_dir():
        raise FileNotFoundError(f"there is no folder {arguments.folder}")
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    os.environ.setdefault("SDL_VIDEO_X11_WMCLASS", "gbaemu")  # its name in a task bar
    require("pygame", "play")
    from gbaemu._tools.play.app import play
    from gbaemu._tools.play.game import Game

    save = arguments.save if arguments.save and arguments.save.exists() else None
    with open_machine(arguments, save=save, audio=True) as gba:
        if not arguments.quiet:
            outputs.print_log(gba)
        recorder = gba.record_input() if arguments.record_input else None
        game = Game(gba, arguments.folder / arguments.rom.stem, battery=arguments.save)
        try:
            play(game, scale=arguments.scale, mute=arguments.mute, frames=arguments.frames, say=say)
        finally:
            if game.frames_played:  # a window that never opened must not replace any file
                game.keep_battery()
                if recorder:
                    recorder.recording.save(arguments.record_input)
                if arguments.save_state:
                    gba.save_state().save(arguments.save_state)
    return Exit.OK
