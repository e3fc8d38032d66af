"""Waiting for the guest, watching it, calling it and reading what it prints."""

from gbaemu._scripting.calling import CallResult, call
from gbaemu._scripting.disassembly import disassemble
from gbaemu._scripting.event import Access, Event
from gbaemu._scripting.fault import Fault
from gbaemu._scripting.log import GuestLog, LogLevel, LogRecord, forward_log
from gbaemu._scripting.triggers import (
    Breakpoint,
    Crash,
    Cycle,
    Equals,
    Exec,
    Irq,
    Log,
    Read,
    SaveWritten,
    Scanline,
    Swi,
    Trigger,
    Write,
)
from gbaemu._scripting.waiting import run_until, whereabouts
from gbaemu._scripting.watch import Watch

__all__ = [
    "Access",
    "Breakpoint",
    "CallResult",
    "Crash",
    "Cycle",
    "Equals",
    "Event",
    "Exec",
    "Fault",
    "GuestLog",
    "Irq",
    "Log",
    "LogLevel",
    "LogRecord",
    "Read",
    "SaveWritten",
    "Scanline",
    "Swi",
    "Trigger",
    "Watch",
    "Write",
    "call",
    "disassemble",
    "forward_log",
    "run_until",
    "whereabouts",
]
