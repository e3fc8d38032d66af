"""The verdicts that README.md describes. They run on gbaemu and on the benchmarks' mGBA alike."""

import hashlib
import re
from dataclasses import dataclass

import numpy as np

CONSOLE_MAP = 0x06002000
TALLY_LINE = 0x06000040
FAILED_TEST_DIGITS = (
    0x03000000  # where jsmolka's framework, which alyosha's ROMs use too, puts them
)


@dataclass
class Result:
    passes: int
    text: str  # what the ROM says about its failures
    screen: np.ndarray


def run_case(case, machine):
    """Judge `case` on a machine that has just been switched on."""

    def screen_at(frame):
        machine.play(case.inputs(int(frame))[machine.frame_count :])
        return machine.screen()

    passes, text = CHECKS[case.check](case, machine, screen_at)
    return Result(int(passes), text, machine.screen())


def _halfwords(machine, address, count):
    return np.frombuffer(machine.mem.read(address, 2 * count), "<u2")


def _printable(codes):
    return "".join(chr(code) if 32 <= code < 127 else " " for code in codes)


def _screen(case, machine, screen_at):
    frame, expected = case.arguments
    digest = hashlib.sha256((screen_at(frame) >> 3).tobytes()).hexdigest()[:16]
    text = f"the picture's digest is {digest}"
    if case.group in ("jsmolka", "alyosha"):
        digits = np.frombuffer(machine.mem.read(FAILED_TEST_DIGITS, 12), "<u4")
        if digits.any() and digits.max() <= 9:
            text = "failed test " + "".join(map(str, digits))
    return digest == expected, text


def _console(case, machine, screen_at):
    screen_at(case.arguments[0])
    text = _printable(_halfwords(machine, CONSOLE_MAP, 1024) & 0xFF)
    lines = (text[start : start + 32].rstrip() for start in range(0, len(text), 32))
    return "PASS" in text and "FAIL" not in text, "\n".join(filter(None, lines))


def _tally(case, machine, screen_at):
    screen_at(case.arguments[0])
    line = _printable((_halfwords(machine, TALLY_LINE, 32) & 0x3FF) + 32)
    tally = re.search(rf"(\d+)/ *{case.checks}\b", line)
    if not tally:
        return 0, f"it did not finish; its title line is {line.strip()!r}"
    # The suite writes each failing test's name and values to SRAM, after a title of two lines.
    report = re.split(rb"[\0\xff]", machine.cart.export_save())[0]
    return int(tally[1]), "\n".join(map(_printable, report.splitlines()[2:]))


def _same(case, machine, screen_at):
    actual, expected = map(screen_at, case.arguments)
    if (actual == actual[0, 0]).all():
        return False, "the picture is one flat colour"
    differing = (actual != expected).any(axis=2)
    lines = np.flatnonzero(differing.any(axis=1))
    return not differing.any(), f"{differing.sum()} pixels differ, on lines {lines.tolist()}"


def _play(case, machine, screen_at):
    last = int(case.arguments[0])
    screens = [screen_at(frame) for frame in range(last - 900, last + 1, 100)]
    distinct = len({screen.tobytes() for screen in screens})
    detailed = sum(screen.std() > 4 for screen in screens)
    text = f"of ten screens, {distinct} differ and {detailed} have detail"
    return distinct >= 4 and detailed >= 7, text


def _look(case, machine, screen_at):
    screen_at(case.arguments[0])
    return 0, ""


CHECKS = {
    "screen": _screen,
    "console": _console,
    "tally": _tally,
    "same": _same,
    "play": _play,
    "look": _look,
}
