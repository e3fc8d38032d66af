"""The instructions that have just run, with what each did to the registers."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from gbaemu._base.errors import AddressError
from gbaemu._debugging.snapshot import PC, REGISTER_NAMES, Program
from gbaemu._scripting import Event, Irq
from gbaemu._scripting.disassembly import describe_instruction
from gbaemu._scripting.watch import arm

if TYPE_CHECKING:
    from gbaemu._gba import GBA
    from gbaemu._history.chapters import Chapter
    from gbaemu._history.replay import Replayer

_CPSR, _THUMB_BIT = 16, 0x20
_NAMES = {**dict(enumerate(REGISTER_NAMES[:PC])), _CPSR: "cpsr"}


class PastInstruction(NamedTuple):
    """An instruction that has run. `changed` has old and new values, and leaves out the pc."""

    cycle: int
    pc: int
    label: str
    text: str
    changed: dict[str, tuple[int, int]]

    def __str__(self) -> str:
        changes = " ".join(f"{name}={new:08X}" for name, (_, new) in self.changed.items())
        return f"{self.pc:08X}  {self.label:<24} {self.text:<32} {changes}".rstrip()


PastInstruction.__module__ = "gbaemu"


class Listing(list[PastInstruction]):
    """A list of instructions that prints one a line."""

    def __repr__(self) -> str:
        return "\n".join(map(str, self))


def _registers(gba: GBA) -> dict[str, int]:
    return {name: gba._cpu_get(index) for index, name in _NAMES.items()}


def _text(gba: GBA, pc: int, thumb: bool) -> str:
    try:
        return describe_instruction(Program(gba), pc, thumb)
    except AddressError:
        return "(no memory)"


def list_instructions(
    replayer: Replayer, chapter: Chapter, times: list[int]
) -> list[PastInstruction]:
    """Replay the instructions of a chapter that begin at `times`."""
    twin, listed = replayer.twin, []
    replayer.open(chapter)
    # What taking an interrupt does to the registers is not the doing of the instruction before it.
    interrupts: list[Event] = []
    handle = arm(twin, Irq(), interrupts.append, ends_run=True)
    try:
        for cycle, end in zip(times, [*times[1:], chapter.end], strict=False):
            replayer.run_to(cycle, changed=True)
            pc, before = twin.cpu.pc, _registers(twin)
            text = _text(twin, pc, bool(before["cpsr"] & _THUMB_BIT))
            interrupts.clear()
            replayer.run_to(end)
            after = (interrupts and interrupts[0].registers) or _registers(twin)
            changed = {
                name: (old, after[name]) for name, old in before.items() if after[name] != old
            }
            listed.append(PastInstruction(cycle, pc, twin.symbols._label(pc), text, changed))
    finally:
        handle.remove()
    return listed
