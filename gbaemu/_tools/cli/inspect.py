"""`gbaemu inspect`: write a sheet of one frame's layers, and explain its pixels."""

import argparse
import re
from pathlib import Path

from tqdm import tqdm

from gbaemu import GBA, DivergenceError, Frame
from gbaemu._base.file_kinds import Kind
from gbaemu._base.pictures import picture_format, save_picture
from gbaemu._graphics.names import HEIGHT, WIDTH
from gbaemu._recording.player import Player
from gbaemu._recording.timeline import MAX_FRAMES, Moment
from gbaemu._tools.cli.options import (
    add_machine_arguments,
    open_machine,
    read_input,
    whole_number,
)
from gbaemu._tools.cli.outputs import check_outputs
from gbaemu._tools.cli.terminal import Exit, say, show

_DEFAULT_FRAME = 600
_MAX_SCALE = 8
_STRETCH = 60  # frames between two moves of the bar


def _pixel(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\(?\s*([0-9]{1,9})\s*[, ]\s*([0-9]{1,9})\s*\)?", text.strip())
    if not found or int(found[1]) >= WIDTH or int(found[2]) >= HEIGHT:
        raise argparse.ArgumentTypeError(
            f"expected X,Y with X from 0 to {WIDTH - 1} and Y from 0 to {HEIGHT - 1}, not {text!r}"
        )
    return int(found[1]), int(found[2])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add_machine_arguments(parser)
    add = parser.add_argument_group("the frame").add_argument
    add(
        "--frame",
        type=whole_number(1, MAX_FRAMES),
        metavar="N",
        help=f"which frame (default: the last of --input, the first after --load-state, "
        f"else {_DEFAULT_FRAME})",
    )
    add("--input", type=Path, metavar="FILE", help="replay an input recording on the way")

    add = parser.add_argument_group("outputs").add_argument
    add(
        "--pixel",
        type=_pixel,
        action="append",
        default=[],
        metavar="X,Y",
        help="print why this pixel has its colour; may be repeated",
    )
    add(
        "-o",
        "--output",
        type=Path,
        default=Path("layers.png"),
        metavar="FILE",
        help="the sheet (default: %(default)s)",
    )
    add(
        "--scale",
        type=whole_number(1, _MAX_SCALE),
        default=2,
        metavar="N",
        help="enlarge its pictures N times (default: %(default)s)",
    )


def execute(arguments: argparse.Namespace) -> Exit:
    """Run to the frame, and take it apart."""
    from gbaemu._tools.inspector.sheet import (
        draw_sheet,  # it loads Pillow, which `info` does not need
    )

    check_outputs(arguments, {"--output": Kind.PICTURE})
    picture_format(arguments.output.suffix or ".png")
    with open_machine(arguments) as gba:
        try:
            frame = _capture(gba, arguments)
        except DivergenceError as error:
            say(f"gbaemu: {error}")
            return Exit.DIVERGED
    save_picture(arguments.output, draw_sheet(frame, arguments.scale, arguments.pixel))
    say(f"gbaemu: wrote the layers of frame {frame.frame_count} to {arguments.output}")
    for line in "\n\n".join(str(frame.explain(x, y)) for x, y in arguments.pixel).splitlines():
        show(line)
    return Exit.OK


def _capture(gba: GBA, arguments: argparse.Namespace) -> Frame:
    timeline = read_input(gba, arguments)
    default = 1 if arguments.input or arguments.load_state else _DEFAULT_FRAME
    wanted = arguments.frame or timeline.end.frame or default
    checked = not arguments.no_check
    player = Player(
        timeline, gba, end=Moment(wanted - 1), check=checked, check_rom=checked, render=False
    )
    with tqdm(total=wanted, unit=" frames", leave=False, disable=None) as bar:
        while not player.finished:
            player.run(_STRETCH)
            bar.update(player.frame - bar.n)
    frame = player.capture()
    if player.frame != wanted:
        say(f"gbaemu: frame {frame.frame_count - 1} had already begun, so this is the next one")
    return frame
