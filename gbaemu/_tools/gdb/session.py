"""The answers to one gdb's packets."""

import re
import select
from collections.abc import Callable
from contextlib import suppress

from gbaemu import AddressError, GBAError
from gbaemu._debugging.snapshot import REGISTER_NAMES
from gbaemu._tools.gdb.connection import INTERRUPT, PACKET_SIZE, Connection, unescape
from gbaemu._tools.gdb.monitor import Monitor
from gbaemu._tools.gdb.target import Point, Signal, Stop, Target

_REGISTERS = (*REGISTER_NAMES, "cpsr")
_OLD_CPSR_NUMBER = 25  # for a client that reads no description
_TYPES = {"sp": "data_ptr", "pc": "code_ptr"}
_DESCRIPTION = (
    '<?xml version="1.0"?><!DOCTYPE target SYSTEM "gdb-target.dtd"><target version="1.0">'
    '<architecture>armv4t</architecture><osabi>none</osabi><feature name="org.gnu.gdb.arm.core">'
    + "".join(f'<reg name="{n}" bitsize="32" type="{_TYPES.get(n, "int")}"/>' for n in _REGISTERS)
    + "</feature></target>"
)
_FEATURES = (
    f"PacketSize={PACKET_SIZE:x};QStartNoAckMode+;qXfer:features:read+;swbreak+;hwbreak+;"
    "vContSupported+;ReverseStep+;ReverseContinue+"
)
_FIXED_ANSWERS = {
    r"!|H[cg].*|T[0-9a-f]+|qSymbol:.*": "OK",
    r"qAttached(:.*)?": "1",  # so that quitting gdb leaves the game running
    r"qC": "QC1",
    r"qfThreadInfo": "m1",
    r"qsThreadInfo": "l",
    r"vCont\?": "vCont;c;C;s;S",
}
_HEX = "([0-9a-fA-F]{1,16})"
_ERROR = "E01"


class Session:
    """Lasts as long as its connection."""

    def __init__(self, connection: Connection, target: Target) -> None:
        self.connection = connection
        self.running = False
        self.killed = False
        self._target, self._gba = target, target.gba
        self._stop = Stop()
        self._names_breakpoints = False
        self._in_monitor = False
        # A packet that begins like one of these, and does not match it, is malformed.
        self._commands: list[tuple[str, str, Callable[..., str | None]]] = [
            ("qSupported", "(.*)", self._supported),
            ("QStartNoAckMode", "", self._stop_acknowledging),
            ("qXfer:features:read:", f"target.xml:{_HEX},{_HEX}", self._describe),
            ("qRcmd,", "(.*)", self._monitor),
            ("vCont;", "([cCsS]).*", lambda action: self._resume(action in "sS")),
            ("vKill", ".*", lambda: self._leave("OK", kill=True)),
            ("bs", "", lambda: self._stopped(target.step_back())),
            ("bc", "", lambda: self._stopped(target.run_back())),
            ("?", "", lambda: self._stopped(self._stop)),
            ("g", "", lambda: "".join(map(self._register, _REGISTERS))),
            ("G", f"([0-9a-fA-F]{{{8 * len(_REGISTERS)}}})", self._set_registers),
            ("p", _HEX, lambda number: self._register(_register_name(number))),
            ("P", _HEX + "=([0-9a-fA-F]{8})", self._set_numbered_register),
            ("m", f"{_HEX},{_HEX}", self._read),
            ("M", f"{_HEX},{_HEX}:(.*)", lambda a, n, d: self._write(a, n, bytes.fromhex(d))),
            ("X", f"{_HEX},{_HEX}:(.*)", self._write_binary),
            ("Z", f"([0-4]),{_HEX},{_HEX}", lambda *point: _done(target.insert, *point)),
            ("z", f"([0-4]),{_HEX},{_HEX}", lambda *point: _done(target.remove, *point)),
            ("c", f"{_HEX}?", lambda address: self._resume(False, address)),
            ("s", f"{_HEX}?", lambda address: self._resume(True, address)),
            ("C", "[0-9a-fA-F]{2}", lambda: self._resume(False)),
            ("S", "[0-9a-fA-F]{2}", lambda: self._resume(True)),
            ("D", "(?:;.*)?", lambda: self._leave("OK", kill=False)),
            ("k", "", lambda: self._leave(None, kill=True)),
        ]

    def receive(self) -> None:
        """Answer what has arrived on the socket, which must be ready."""
        for packet in self.connection.receive():
            if packet == INTERRUPT:
                if self.running:
                    self._report(Stop(Signal.INT))
            elif (answer := self._answer(packet.decode("latin-1"))) is not None:
                self.connection.send(answer)

    def advance(self, *, draw: bool) -> None:
        """While it is `running`: run to the end of the frame, or to a stop."""
        if stop := self._target.advance(draw=draw):
            self._report(stop)

    def say(self, text: str) -> None:
        """Show a line in gdb, if that is listening."""
        if self.running or self._in_monitor:
            self.connection.print(text)

    def _answer(self, packet: str) -> str | None:
        for pattern, answer in _FIXED_ANSWERS.items():
            if re.fullmatch(pattern, packet):
                return answer
        for start, pattern, command in self._commands:
            if packet.startswith(start):
                with suppress(GBAError, ValueError, OverflowError):
                    if match := re.fullmatch(pattern, packet[len(start) :], re.DOTALL):
                        return command(*match.groups())
                return _ERROR
        return ""  # the protocol's word for "unknown"

    # ---- The connection ----

    def _supported(self, features: str) -> str:
        self._names_breakpoints = "swbreak+" in features
        return _FEATURES

    def _stop_acknowledging(self) -> str:
        self.connection.acknowledges = False
        return "OK"

    def _describe(self, offset: str, length: str) -> str:
        start = int(offset, 16)
        end = start + int(length, 16)
        return ("m" if end < len(_DESCRIPTION) else "l") + _DESCRIPTION[start:end]

    def _leave(self, answer: str | None, *, kill: bool) -> None:
        if answer:
            self.connection.send(answer)
        self.killed = kill
        self.connection.close()

    def _monitor(self, command: str) -> str:
        connection = self.connection

        def is_interrupted() -> bool:
            is_ready = not connection.closed and select.select([connection.socket], [], [], 0)[0]
            return (bool(is_ready) and INTERRUPT in list(connection.receive())) or connection.closed

        text, self._in_monitor = bytes.fromhex(command).decode(errors="replace"), True
        try:
            connection.print(Monitor(self._target, is_interrupted).execute(text))
        finally:
            self._in_monitor = False
        return "OK"

    # ---- Running ----

    def _resume(self, step: bool, address: str | None = None) -> None:
        if address:
            self._gba.cpu.pc = int(address, 16)
        self.running = True
        if stop := self._target.resume(step=step):
            self._report(stop)
        elif step:  # nearly always at once, so it does not wait for a window's next tick
            self.advance(draw=True)

    def _report(self, stop: Stop) -> None:
        if stop.report:
            self.connection.print(stop.report)
        self.connection.send(self._stopped(stop))

    def _stopped(self, stop: Stop) -> str:
        self._target.halt()
        self.running, self._stop = False, stop
        reason = "replaylog:begin;" * stop.at_start
        if stop.point and stop.point.watches:
            reason = f"{stop.point.reason}:{stop.point.address:x};"
        elif stop.point and self._names_breakpoints:
            reason = f"{stop.point.reason}:;"
        return f"T{stop.signal:02x}{reason}thread:1;"

    # ---- Registers and memory ----

    def _register(self, name: str) -> str:
        return int(getattr(self._gba.cpu, name)).to_bytes(4, "little").hex()

    def _set_register(self, name: str, value: str) -> None:
        if value.lower() != self._register(name):  # assigning the pc would end a halt
            setattr(self._gba.cpu, name, int.from_bytes(bytes.fromhex(value), "little"))

    def _set_numbered_register(self, number: str, value: str) -> str:
        name = _register_name(number)
        # gdb sets the pc of Thumb code before the CPSR's Thumb bit, and ARM state would align it.
        if name == "pc" and bytes.fromhex(value)[0] & 2:
            self._gba.cpu.cpsr |= 0x20
        self._set_register(name, value)
        return "OK"

    def _set_registers(self, values: str) -> str:
        """The CPSR comes first, as it decides which registers the others are."""
        for index, name in reversed(list(enumerate(_REGISTERS))):
            self._set_register(name, values[8 * index : 8 * index + 8])
        return "OK"

    def _read(self, address: str, length: str) -> str:
        """Where a region ends first, the answer is shorter."""
        size = min(int(length, 16), PACKET_SIZE // 2)
        while size:
            with suppress(AddressError):
                return self._gba.mem.read(int(address, 16), size).hex()
            size //= 2
        return _ERROR

    def _write(self, address: str, length: str, data: bytes) -> str:
        if len(data) != int(length, 16):
            return _ERROR
        if data:
            self._gba.mem.write(int(address, 16), data)
        return "OK"

    def _write_binary(self, address: str, length: str, data: str) -> str:
        return self._write(address, length, unescape(data.encode("latin-1")))


def _register_name(digits: str) -> str:
    number = int(digits, 16)
    if number >= len(_REGISTERS) and number != _OLD_CPSR_NUMBER:
        raise ValueError(f"there is no register {number}")
    return _REGISTERS[min(number, len(_REGISTERS) - 1)]


def _done(action: Callable[[Point], None], *fields: str) -> str:
    action(Point(*(int(field, 16) for field in fields)))
    return "OK"
