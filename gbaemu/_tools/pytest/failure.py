"""The part of a failed test's report that is about the machine."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gbaemu import GBA, NoFrameError, Recorder
from gbaemu._scripting import whereabouts
from gbaemu._tools.pytest.machines import Setup

FILES = _SCREEN, _STATE, _INPUT = "screen.png", "failure.state", "input.txt"
_REGISTERS = (*(f"r{number}" for number in range(13)), "sp", "lr", "pc")


def describe(gba: GBA, recorder: Recorder, setup: Setup, folder: Path) -> str:
    """Write the screen, the state and the recording into `folder`, and return the text."""
    folder.mkdir(parents=True, exist_ok=True)
    return "\n".join([whereabouts(gba), *registers(gba), *_files(gba, recorder, setup, folder)])


def registers(gba: GBA) -> Iterator[str]:
    """Yield the lines that show the CPU."""
    cpu = gba.cpu
    cells = [f"{name:>4} {getattr(cpu, name):08x}" for name in _REGISTERS]
    for row in range(0, len(cells), 4):
        yield " ".join(cells[row : row + 4])
    yield (
        f"cpsr {cpu.cpsr:08x} ({'Thumb' if cpu.thumb else 'ARM'}), line {gba.scanline}, "
        f"holding {gba.buttons.name or 'nothing'}"
    )


def _files(gba: GBA, recorder: Recorder, setup: Setup, folder: Path) -> Iterator[str]:
    state = gba.save_state()
    state.save(folder / _STATE)
    # Checks are left out while the test runs. Replaying adds them, tells whether the recording
    # leads here, and draws the last frame if the test did not.
    with gba.copy() as replica:
        with replica.record_input() as checked:
            recorder.recording.replay(replica)
        reproduces = replica.save_state().digest == state.digest
        screen = "not drawn"
        for machine in (replica, gba) if reproduces else (gba,):
            with suppress(NoFrameError):
                machine.screenshot(folder / _SCREEN)
                screen = str(folder / _SCREEN)
    checked.recording.save(folder / _INPUT)

    yield f"screen:    {screen}"
    yield f"state:     {folder / _STATE}"
    yield f"recording: {folder / _INPUT}"
    if not reproduces:
        yield "  Its replay ends elsewhere, so start from the state, which is exact."
    if (machine_options := _command_line(setup)) is not None:
        yield shlex.join(["gbaemu", "play", *machine_options, "--load-state", str(folder / _STATE)])
        yield shlex.join(["gbaemu", "run", *machine_options, "--input", str(folder / _INPUT)])


def _command_line(setup: Setup) -> list[str] | None:
    """Return the arguments that open the same machine, or None if it was made from bytes."""
    patches = setup.options.get("patches", [])
    files = [("--patch", patch) for patch in (patches if isinstance(patches, list) else [patches])]
    if setup.options.get("bios") is not None:
        files.append(("--bios", setup.options["bios"]))
    if isinstance(setup.options.get("symbols"), Path):
        files.append(("--symbols", setup.options["symbols"]))
    if not all(isinstance(path, Path) for _, path in [("", setup.rom), *files]):
        return None
    return [str(setup.rom), *(str(word) for pair in files for word in pair)]
