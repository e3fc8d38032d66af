"""`gbaemu run`: run a ROM without a window, and write what was asked for."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from gbaemu import GBA, Crash, DivergenceError, Log, LogLevel, NoFrameError
from gbaemu._base.file_kinds import Kind
from gbaemu._base.pictures import picture_format
from gbaemu._recording.player import Player
from gbaemu._recording.timeline import MAX_FRAMES, Moment
from gbaemu._recording.video import MAX_SCALE
from gbaemu._recording.wav import MAX_WAV_FRAMES, Wav
from gbaemu._scripting import whereabouts
from gbaemu._tools.cli import conditions, faults, signals
from gbaemu._tools.cli.options import (
    add_machine_arguments,
    open_machine,
    read_input,
    whole_number,
)
from gbaemu._tools.cli.outputs import Outputs, check_outputs, print_log
from gbaemu._tools.cli.terminal import Exit, say

if TYPE_CHECKING:
    from gbaemu import Coverage, Profile

_DEFAULT_FRAMES = 600
_DEFAULT_WAIT = 3600
_STRETCH = 60  # frames between two moves of the bar
_REGISTERS = (*(f"r{number}" for number in range(16)), "sp", "lr", "pc")
_ERROR_LINE = Log(level=LogLevel.ERROR)
_OUTPUTS = {
    "--screenshot": Kind.PICTURE,
    "--record": Kind.VIDEO,
    "--wav": Kind.SOUND,
    "--save-state": Kind.STATE,
    "--export-save": Kind.SAVE,
    "--profile": Kind.OTHER,
    "--coverage": Kind.OTHER,
}

_EXIT_CODES = """
exit codes:
  0  the run ended as asked     2  bad input            4  the recording diverged
  1  --until was not reached,   3  the guest crashed    5  --strict found a fault
     or --fail-on was                                      or an ERROR log line
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = conditions.HELP + _EXIT_CODES
    add_machine_arguments(parser)

    add = parser.add_argument_group("the run").add_argument
    add(
        "--frames",
        type=whole_number(0, MAX_FRAMES),
        metavar="N",
        help=f"how many frames to run at most (default: the length of --input, else "
        f"{_DEFAULT_FRAMES}; --until waits {_DEFAULT_WAIT} after the input)",
    )
    add("--input", type=Path, metavar="FILE", help="replay an input recording")
    for option, meaning in (("--until", "succeed"), ("--fail-on", "fail")):
        add(
            option,
            type=conditions.parse_condition,
            action="append",
            default=[],
            metavar="CONDITION",
            help=f"stop and {meaning} when this happens; may be repeated",
        )
    add("--ignore-crash", action="store_true", help="go on when the guest crashes")
    add(
        "--exit-code",
        type=str.lower,
        choices=_REGISTERS,
        metavar="REGISTER",
        help="when --until is reached, exit with the value of a register, such as r0",
    )
    faults.add_arguments(parser)

    add = parser.add_argument_group(
        "outputs, which are also written when the run fails"
    ).add_argument
    add("--screenshot", type=Path, metavar="FILE", help="the last frame, as a PNG")
    add("--record", type=Path, metavar="FILE", help="the run, as a .gif or an .mp4 with sound")
    add("--scale", type=whole_number(1, MAX_SCALE), metavar="N", help="enlarge both N times")
    add("--wav", type=Path, metavar="FILE", help="the sound")
    add("--save-state", type=Path, metavar="FILE", help="the state at the end")
    add("--export-save", type=Path, metavar="FILE", help="the battery save at the end")
    add("--profile", type=Path, metavar="FILE", help="where the cycles went, for speedscope")
    add("--coverage", type=Path, metavar="FILE", help="what ran, for lcov")
    add("-q", "--quiet", action="store_true", help="print only failures, not the ROM's log")


def execute(arguments: argparse.Namespace) -> int:
    """Run the ROM, and return how it ended."""
    check_outputs(arguments, _OUTPUTS)
    if arguments.exit_code and not arguments.until:
        raise ValueError("--exit-code needs --until, which says when to read the register")
    if arguments.screenshot:
        picture_format(arguments.screenshot.suffix or ".png")
    has_mp4 = arguments.record is not None and arguments.record.suffix.lower() == ".mp4"
    with open_machine(arguments, audio=has_mp4 or arguments.wav is not None) as gba:
        player = _player(gba, arguments)
        if not arguments.quiet:
            print_log(gba)
        found = faults.follow_faults(gba, arguments)
        with _open_outputs(gba, arguments) as outputs:
            code, message = _run(gba, player, outputs, arguments)
            if found and code != Exit.STRICT:
                first, newline, rest = message.partition("\n")
                message = f"{first}, with {len(found)} fault{'s' * (len(found) > 1)}{newline}{rest}"
            if code != Exit.OK or not arguments.quiet:
                faults.say_lines(message)
    return code or (Exit.BAD_INPUT if outputs.failed else Exit.OK)


def _player(gba: GBA, arguments: argparse.Namespace) -> Player:
    timeline = read_input(gba, arguments)
    if arguments.frames is not None:
        end = Moment(arguments.frames)
    elif arguments.until:
        end = Moment(timeline.end.frame + _DEFAULT_WAIT)
    else:
        end = timeline.end if arguments.input else Moment(_DEFAULT_FRAMES)
    if arguments.wav and end.frame > MAX_WAV_FRAMES:
        raise ValueError(f"a WAV file holds at most {MAX_WAV_FRAMES:,} frames of sound")
    # Of triggers that fire together the first counts, so a failure is never taken for success.
    triggers = [condition.trigger for condition in (*arguments.fail_on, *arguments.until)]
    triggers += [] if arguments.ignore_crash else [Crash()]
    return Player(
        timeline,
        gba,
        end=end,
        until=[_ERROR_LINE, *triggers] if arguments.strict else triggers,
        check=not arguments.no_check,
        check_rom=not arguments.no_check,
        render=bool(arguments.screenshot or arguments.save_state),
    )


def _run(
    gba: GBA, player: Player, outputs: Outputs, arguments: argparse.Namespace
) -> tuple[int, str]:
    hidden = True if arguments.quiet else None  # None: unless it goes to a terminal
    try:
        with tqdm(total=player.end.frame, unit=" frames", leave=False, disable=hidden) as bar:
            while not player.finished:
                try:
                    player.run(_STRETCH)
                except OSError as error:
                    if error.filename is None:  # not one of the files, which gives itself up
                        raise
                    outputs.fail(error)
                bar.update(player.frame - bar.n)
    except faults.StrictError as error:
        return Exit.STRICT, str(error)
    except DivergenceError as error:
        return Exit.DIVERGED, str(error)
    except KeyboardInterrupt as interrupt:
        return signals.exit_code(interrupt), f"interrupted at frame {gba.frame_count}"
    finally:
        player.leave_call()
    return _verdict(gba, player, arguments)


def _verdict(gba: GBA, player: Player, arguments: argparse.Namespace) -> tuple[int, str]:
    event = player.event
    if event is None and arguments.until:
        wanted = " or ".join(condition.text for condition in arguments.until)
        where = whereabouts(gba).partition("\nThe last lines")[0].replace("\n", ". ")
        return Exit.FAILED, f"{wanted} was not reached in {player.frame} frames: {where}"
    if event is None:
        return Exit.OK, f"ran {player.frame} frame{'s' * (player.frame != 1)}"
    if event.trigger is _ERROR_LINE:
        is_fatal = gba.log[-1].level == LogLevel.FATAL and not arguments.ignore_crash
        return Exit.CRASHED if is_fatal else Exit.STRICT, f"the guest logged: {event.report()}"
    for condition in arguments.fail_on:
        if condition.trigger is event.trigger:
            return Exit.FAILED, f"failed on {condition.text}: {event}"
    for condition in arguments.until:
        if condition.trigger is event.trigger:
            value = getattr(gba.cpu, arguments.exit_code) if arguments.exit_code else 0
            said = f", with {arguments.exit_code} = {value}" if arguments.exit_code else ""
            # A shell sees only the low byte, and must not take 256 failures for a success.
            return value % 256 or 255 * bool(value), f"reached {condition.text}{said}: {event}"
    return Exit.CRASHED, f"the guest crashed: {event.report()}"


def _open_outputs(gba: GBA, arguments: argparse.Namespace) -> Outputs:
    outputs = Outputs()
    if arguments.export_save:
        outputs.add(lambda: _export_save(gba, arguments.export_save))
    if arguments.save_state:
        outputs.add(lambda: gba.save_state().save(arguments.save_state))
    if arguments.screenshot:
        outputs.add(lambda: _screenshot(gba, arguments.screenshot, arguments.scale or 1))
    if arguments.record:
        outputs.add(gba.record_video(arguments.record, scale=arguments.scale).close)
    if arguments.wav:
        outputs.add(Wav(gba, arguments.wav).close)
    if arguments.profile:
        outputs.add(partial(_save_measured, gba.profile(), arguments.profile, arguments.quiet))
    if arguments.coverage:
        outputs.add(partial(_save_measured, gba.coverage(), arguments.coverage, arguments.quiet))
    return outputs


def _save_measured(measured: "Profile | Coverage", path: Path, quiet: bool) -> None:
    measured.close()
    measured.save(path)
    for line in () if quiet else str(measured).split("\n"):
        say(line)


def _export_save(gba: GBA, path: Path) -> None:
    if gba.cart.save_type == "none":
        say(f"gbaemu: {path} is not written: the game has used no save chip")
    else:
        gba.cart.export_save(path)


def _screenshot(gba: GBA, path: Path, scale: int) -> None:
    try:
        gba.screenshot(path, scale=scale)
    except NoFrameError:
        reason = f"no frame was drawn in full by frame {gba.frame_count}"
        raise NoFrameError(f"no screenshot in {path}: {reason}") from None
