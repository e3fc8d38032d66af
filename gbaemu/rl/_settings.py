"""The keyword arguments that both environments take. GBAEnv's docstring explains them."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from gbaemu._base.errors import PatchError, RomError
from gbaemu._base.file_kinds import Kind as FileKind
from gbaemu._base.file_kinds import kind_by_name
from gbaemu._base.files import StrPath
from gbaemu._cartridge import ClockSource, PatchSources, RomSource, SaveSource, load_rom
from gbaemu._gba import GBA
from gbaemu._machine.bios import BiosSource
from gbaemu._recording.recording import Recording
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
    hold: int | None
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
    if isinstance(rom, str | os.PathLike) and Path(rom).expanduser().is_dir():
        rom = _find_rom(Path(rom).expanduser(), task.rom_sha1, for_machine.get("patches"))
    gba = rom.copy() if isinstance(rom, GBA) else GBA(rom, **for_machine)
    if task.rom_sha1 not in (None, gba.cart.sha1):
        raise TaskError(
            f"the task is for the ROM with SHA-1 {task.rom_sha1}, and this one has {gba.cart.sha1}"
        )
    if for_machine.get("save") is not None:
        _refuse_other_saves(task, gba)
    return gba, task, own


def _find_rom(folder: Path, sha1: str | None, patches: PatchSources) -> Path:
    if sha1 is None:
        raise TaskError(f"{folder} is a folder, and the task has no rom_sha1 to find its ROM by")
    for path in sorted(folder.rglob("*")):
        if kind_by_name(path.name) is FileKind.ROM or path.suffix.lower() in (".zip", ".gz"):
            with suppress(RomError, PatchError, OSError):
                if load_rom(path, patches).sha1 == sha1:
                    return path
    raise FileNotFoundError(
        f"no ROM in {folder} has the task's SHA-1, {sha1}. docs/benchmark.md says where the games "
        "of TASKS come from"
    )


def _refuse_other_saves(task: Task, gba: GBA) -> None:
    """A state holds the save chip, so a start would undo what `save=` asks for."""
    wanted = gba.cart.export_save(rtc_footer=False)
    for start in task._items("start"):
        state = start.start if isinstance(start, Recording) else start
        if state is None or callable(state):
            continue
        with gba.copy() as started:
            started.load_state(state)
            if started.cart.export_save(rtc_footer=False) != wanted:
                raise TaskError(
                    f"save= would have no effect: the task's start {brief(start)} holds another "
                    "save. Leave out one of the two, or start with a recording from power-on"
                )


def _task(source: TaskSource) -> Task:
    if isinstance(source, Task):
        return source
    if isinstance(source, str | os.PathLike):
        return Task.load(source)
    if source is None or isinstance(source, Mapping):
        return Task(**(source or {}))
    raise TypeError(f"task must be a Task, a dict of its fields or a path, not {brief(source)}")
