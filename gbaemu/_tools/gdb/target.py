"""The machine as gdb drives it: forwards and backwards, up to whatever stops it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

from gbaemu import GBA, Breakpoint, Crash, Event, Exec, HistoryError, Irq, Log, Read, Trigger, Write
from gbaemu._base.memory_map import BIOS
from gbaemu._debugging.fault_list import Acceptance, FaultList
from gbaemu._history.driving import advance, go_back_until, rewind, stop_on

_IRQ_VECTOR, _MODE_BITS, _IRQ_MODE = 0x18, 0x1F, 0x12
_MOST_POINTS = 4096


class Signal(IntEnum):
    """gdb's own numbers."""

    INT = 2
    ILL = 4
    TRAP = 5
    FPE = 8
    BUS = 10
    SEGV = 11


class Point(NamedTuple):
    """A breakpoint or a watchpoint, as a Z packet gives it."""

    kind: int
    address: int
    size: int

    @property
    def reason(self) -> str:
        """Its name in a stop reply."""
        return ("swbreak", "hwbreak", "watch", "rwatch", "awatch")[self.kind]

    @property
    def watches(self) -> bool:
        """Whether it is a watchpoint."""
        return "watch" in self.reason

    def triggers(self) -> list[Trigger]:
        """gdb passes over a write that changes nothing, so that need not stop."""
        if not self.watches:
            return [Exec(self.address & ~1)]
        read, place = Read(self.address, self.size), (self.address, self.size)
        choices: dict[str, list[Trigger]] = {
            "watch": [Write(*place, changed=True)],
            "rwatch": [read],
            "awatch": [read, Write(*place)],
        }
        return choices[self.reason]


class Stop(NamedTuple):
    """Why the machine has stopped."""

    signal: Signal = Signal.TRAP
    point: Point | None = None
    report: str = ""
    at_start: bool = False  # of the history


class Target:
    """`say` gets the lines of the ROM's log."""

    def __init__(
        self, gba: GBA, accepted: Sequence[Acceptance], say: Callable[[str], None]
    ) -> None:
        self.gba = gba
        self.history = gba.history()
        self.held = 0
        """The buttons that `monitor` holds."""
        self.stops_on_faults = True
        self._accepted = accepted
        self._say = say
        self._points: dict[Point, list[Callable[[], None]]] = {}
        self._always: list[Callable[[], None]] = []
        self._stops: list[Stop] = []
        self._stepping = False
        self._step_began = 0
        self._step_skips_interrupts = False
        self._interrupted: Callable[[], None] | None = None  # removes the wait for its return
        self._watch_stop: tuple[int, bool] | None = None  # its cycle, and whether it was backwards

    # ---- What stops it ----

    def attach(self) -> None:
        """Begin to stop at crashes and faults."""
        gba, faults = self.gba, FaultList(list(self._accepted))

        def on_fault(event: Event) -> None:
            if self.stops_on_faults and faults.add(event):
                signal = Signal.FPE if event.kind == "division_by_zero" else Signal.BUS
                self._stops.append(Stop(signal, report=event.report()))

        def on_crash(event: Event) -> None:
            signal = Signal.ILL if "undefined" in str(event) else Signal.SEGV
            self._stops.append(Stop(signal, report=event.report()))

        self._always = [
            stop_on(gba, faults.trigger, on_fault),
            stop_on(gba, Crash(), on_crash),
            stop_on(gba, Breakpoint(), lambda event: self._stops.append(Stop())),
            gba.watch(Log(), lambda event: self._say(str(gba.log[-1])), keep=0).remove,
        ]

    def detach(self) -> None:
        """Leave nothing of gdb's on the machine."""
        self.halt()
        for point in list(self._points):
            self.remove(point)
        while self._always:
            self._always.pop()()
        self.held = 0

    def insert(self, point: Point) -> None:
        """Arm a point, unless it is armed."""
        if point in self._points:
            return
        if len(self._points) >= _MOST_POINTS:
            raise ValueError("there are too many breakpoints")

        def on_hit(event: Event) -> None:
            is_leaving = self._stepping and event.cycle == self._step_began
            if point.watches or not is_leaving:
                self._stops.append(Stop(point=point))

        self._points[point] = [stop_on(self.gba, trigger, on_hit) for trigger in point.triggers()]

    def remove(self, point: Point) -> None:
        """Disarm a point, if it is armed."""
        for remove in self._points.pop(point, ()):
            remove()

    # ---- Forwards ----

    def resume(self, *, step: bool) -> Stop | None:
        """Get ready for `advance`, or return at once how the step has ended."""
        self.halt()
        # gdb takes an ARM watchpoint to stop before its instruction, so it removes it and steps.
        # Here that instruction has run already.
        finishes_access = self._watch_stop == (self.gba.cycles, False)
        self._watch_stop = None
        if step and finishes_access and not any(point.watches for point in self._points):
            return Stop()
        self._stepping, self._step_began = step, self.gba.cycles
        self._step_skips_interrupts = not BIOS.holds(self.gba.cpu.pc)
        return None

    def halt(self) -> None:
        """Give up any step that is under way."""
        self._stops.clear()
        self._stepping = False
        if self._interrupted:
            self._interrupted()
            self._interrupted = None

    def advance(self, *, draw: bool = True) -> Stop | None:
        """Run to the end of the frame, or else return why not."""
        gba, frame = self.gba, self.gba.frame_count
        while not self._stops and gba.frame_count == frame:
            began, steps = gba.cycles, self._stepping and not self._interrupted
            ended = advance(gba, draw=draw, one_instruction=steps)
            if steps and ended and gba.cycles > began and not self._stops:
                self._end_step()
        if not self._stops:
            return None
        # A report must not be lost, and gdb finds a breakpoint by the pc alone.
        stop = max(self._stops, key=lambda s: (bool(s.report), bool(s.point and s.point.watches)))
        self.halt()
        if stop.point and stop.point.watches:
            self._watch_stop = gba.cycles, False
        return stop

    def _end_step(self) -> None:
        """A step goes over an interrupt, or `next` would lose its way many times a frame."""
        cpu = self.gba.cpu
        if cpu.pc != _IRQ_VECTOR or not self._step_skips_interrupts:
            self._stops.append(Stop())
            return
        status = cpu.spsr

        def on_return(event: Event) -> None:
            if cpu.cpsr == status:
                self._stops.append(Stop())

        self._interrupted = stop_on(self.gba, Exec(cpu.lr - 4), on_return)

    # ---- Backwards ----

    def step_back(self) -> Stop:
        """Go back one instruction, and over an interrupt."""
        gba, origin = self.gba, self.gba.cpu.pc
        self._watch_stop = None
        with suppress(HistoryError):
            gba.step_back()
            in_handler = BIOS.holds(gba.cpu.pc) and gba.cpu.cpsr & _MODE_BITS == _IRQ_MODE
            if in_handler and not BIOS.holds(origin) and gba.cpu.lr - 4 == origin:
                while (taken := go_back_until(self.history, [Irq()])) and taken.pc != origin:
                    continue
                gba.step_back()
            return Stop()
        return Stop(at_start=True)

    def run_back(self) -> Stop:
        """Go back to the latest hit of a point, or to the start of the history."""
        order = sorted(self._points, key=lambda point: not point.watches)
        points = {trigger: point for point in order for trigger in point.triggers()}
        # The access just before the present counts, unless that is where this has led already.
        is_repeated = self._watch_stop == (self.gba.cycles, True)
        here = [trigger for trigger, point in points.items() if point.watches and not is_repeated]
        event = go_back_until(self.history, list(points), here) if points else None
        self._watch_stop = None
        if event is None:
            rewind(self.history)
            return Stop(at_start=True)
        point = next(point for trigger, point in points.items() if trigger is event.trigger)
        if point.watches:
            self._watch_stop = self.gba.cycles, True
        return Stop(point=point)
