"""What `monitor` does. No command touches a file, as anyone on this computer can connect."""

from collections.abc import Callable

from gbaemu import Button, GBAError
from gbaemu._base.text import printable
from gbaemu._machine.buttons import parse_buttons
from gbaemu._tools.gdb.target import Target

_HELP = """\
monitor buttons [A+RIGHT|none]  hold buttons from now on, or show which are held
monitor press START [FRAMES]    hold buttons for 2 frames or FRAMES, then run 2 frames without
monitor frames [N]              run N frames, or show the frame and the scanline
monitor last [N]                list the last 20 or N instructions, with what they changed
monitor faults on|off           whether a fault stops the program
monitor reset                   switch the console off and on"""
_MOVED = "The program has moved: 'maintenance flush register-cache' tells gdb."
_MOST_FRAMES, _MOST_LISTED = 216_000, 10_000


def _number(text: str, highest: int) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) <= highest):
        raise ValueError(f"expected a whole number from 0 to {highest:,}, not {text!r}")
    return int(text)


class Monitor:
    """`is_interrupted` is asked at each frame of a run."""

    def __init__(self, target: Target, is_interrupted: Callable[[], bool]) -> None:
        self._target, self._gba = target, target.gba
        self._is_interrupted = is_interrupted

    def execute(self, command: str) -> str:
        """Do what was typed after `monitor`, and return the answer."""
        try:
            return self._execute(command.lower().split())
        except (GBAError, ValueError) as error:
            return printable(str(error))

    def _execute(self, words: list[str]) -> str:
        target, gba = self._target, self._gba
        match words:
            case [] | ["help"]:
                return _HELP
            case ["buttons"]:
                return f"Held: {Button(gba.buttons).name or 'none'}"
            case ["buttons", *names]:
                gba.buttons = target.held = 0 if names == ["none"] else _buttons(names)
                return self._execute(["buttons"])
            case ["press", first, *names]:
                hold = _number(names.pop(), _MOST_FRAMES) if names and names[-1].isdigit() else 2
                pressed = _buttons([first, *names])
                gba.buttons |= pressed
                trouble = self._run(hold)
                target.held &= ~pressed
                gba.buttons = int(gba.buttons) & ~pressed
                return self._moved(trouble or self._run(2))
            case ["frame" | "frames"]:
                return self._where()
            case ["frame" | "frames", count]:
                return self._moved(self._run(_number(count, _MOST_FRAMES)))
            case ["last", *count] if len(count) < 2:
                listed = _number(count[0], _MOST_LISTED) if count else 20
                return repr(target.history.last_instructions(listed))
            case ["faults", "on" | "off" as choice]:
                target.stops_on_faults = choice == "on"
                return f"Stopping at faults is {choice}."
            case ["reset"]:
                gba.reset()
                return self._moved("")
        return f"There is no command {' '.join(words)[:80]!a}. These there are:\n{_HELP}"

    def _run(self, frames: int) -> str:
        """Return why it ended early, if it did."""
        self._target.resume(step=False)
        for left in reversed(range(frames)):
            if stop := self._target.advance(draw=left < 2):
                return stop.report or "Stopped at a breakpoint."
            if self._is_interrupted():
                return "Interrupted."
        return ""

    def _where(self) -> str:
        gba = self._gba
        return f"Frame {gba.frame_count}, scanline {gba.scanline}, cycle {gba.cycles}."

    def _moved(self, trouble: str) -> str:
        return f"{trouble}\n{self._where()} {_MOVED}".lstrip()


def _buttons(names: list[str]) -> int:
    return int(parse_buttons("+".join(filter(None, (name.strip("+") for name in names)))))
