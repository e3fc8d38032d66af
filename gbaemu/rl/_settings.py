"""The keyword arguments that both environments take. GBAEnv's docstring explains them."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from gbaemu._base.files import StrPath
from gbaemu._cartridge import ClockSource, PatchSources, RomSource, SaveSource
from gbaemu._gba import GBA
from gbaemu._machine.bios import BiosSource
from gbaemu._symbols import SymbolSource
from gbaemu.rl._errors import TaskError, brief, unknown
from gbaemu.rl._observations import Kind, Region
from gbaemu.rl._task import Task

TaskSource = Task | StrPath | Mapping[str, Any] | None


class _MachineOptions(TypedDict, total=False):
    bios: BiosSource | None
    save: SaveSource | None
    save_type: str
    rtc: ClockSource
    patches: PatchSources
    symbols: SymbolSource


class Options(_MachineOptions, total=False):
    observation: Kind | Sequence[str] | Mapping[str, Kind]
    size: Sequence[int] | None
    layers: str | Sequence[str] | None
    ram: Region | Sequence[Region] | None
    stack: int | None
    frame_skip: int
    max_pool: bool
    sticky: float
    noop_max: int
    render_mode: str | None


def settle(
    rom: RomSource | GBA, task: TaskSource, options: Mapping[str, Any]
) -> tuple[GBA, Task, dict[str, Any]]:
    """Return a machine of our own, the task, and the options that are not the machine's."""
    for name in options:
        if name in Task.__dataclass_fields__:
            raise TypeError(f"{name} belongs to the task: pass task=Task({name}=...)")
        if name not in Options.__annotations__:
            raise TypeError(unknown("option", name, sorted(Options.__annotations__)))
    own = {k: v for k, v in options.items() if k not in _MachineOptions.__annotations__}
    for_machine = {k: v for k, v in options.items() if k not in own}
    task = _task(task)
    if isinstance(rom, GBA) and for_machine:
        raise TypeError(f"the GBA is made already: give {', '.join(for_machine)} to it instead")
    gba = rom.copy() if isinstance(rom, GBA) else GBA(rom, **for_machine)
    if task.rom_sha1 not in (None, gba.cart.sha1):
        raise TaskError(
            f"the task is for the ROM with SHA-1 {task.rom_sha1}, and this one has {gba.cart.sha1}"
        )
    return gba, task, own


def _task(source: TaskSource) -> Task:
    if isinstance(source, Task):
        return source
    if isinstance(source, str | os.PathLike):
        return Task.load(source)
    if source is None or isinstance(source, Mapping):
        return Task(**(source or {}))
    raise TypeError(f"task must be a Task, a dict of its fields or a path, not {brief(source)}")
