"""What users have pickled opens in every later version. Never remake stored.pickle."""

import pickle
from pathlib import Path

from gbaemu import (
    CallResult,
    Crash,
    Equals,
    Exec,
    Irq,
    Log,
    LogLevel,
    LogRecord,
    Read,
    SaveWritten,
    Scanline,
    Swi,
    Symbol,
    Symbols,
    Write,
)

VALUES = [
    *(Exec("main"), Read(0x03000000, 4), Write("hp", changed=True), Equals("hp", -1, "i2")),
    *(Swi(5), Irq("vblank"), Scanline(80), Log("PASS"), SaveWritten(), Crash()),
    CallResult(7, 19, (7, 1, 2, 3)),
    LogRecord(LogLevel.WARNING, "crash: lives 2", 132),
    Symbol("main", 0x08000100, 64, thumb=True),
    Symbols([Symbol("counter", 0x03000000, 4), Symbol("counter", 0x03000004, 2)]),
]


def test_the_first_releases_pickles_open():
    stored = (Path(__file__).parent / "stored.pickle").read_bytes()
    *values, event = pickle.loads(stored)
    assert values == VALUES
    assert (event.trigger, event.frame, event.source) == (Write("lives"), 132, "cpu")
    assert (event.pc, event.addr, event.old, event.new) == (0x08000898, 0x03000ADA, 3, 2)


def test_pickles_name_no_private_module():
    assert b"gbaemu._" not in pickle.dumps(VALUES)
