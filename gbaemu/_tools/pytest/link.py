"""The machines behind the fixture `gba_link`, and their part of a failure's report."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

from gbaemu import GBA, Link, NoFrameError
from gbaemu._base.pictures import save_picture
from gbaemu._link.state import FEWEST_MACHINES, MOST_MACHINES
from gbaemu._scripting import whereabouts
from gbaemu._tools.pytest import failure
from gbaemu._tools.pytest.machines import Setup

FILES = _SCREENS, _STATE, _INPUT = "screens.png", "link.state", "link-input.txt"
_TRANSFERS_SHOWN = 8


def setups_for(request: pytest.FixtureRequest, options: dict[str, Any]) -> list[Setup]:
    """Return the machines that the test's marker asks for: a number of them, or their ROMs."""
    marker = request.node.get_closest_marker("gba_link")
    roms: Sequence[Any] = [*marker.args, *marker.kwargs.values()] if marker else []
    count = len(roms)
    if count <= 1:
        count, roms = roms[0] if roms else FEWEST_MACHINES, []
    if not isinstance(count, int) or not FEWEST_MACHINES <= count <= MOST_MACHINES:
        pytest.fail("gba_link takes a number from 2 to 4, or that many ROMs", pytrace=False)
    roms = roms or [request.getfixturevalue("gba_rom")] * count
    empty_slot = Setup(None, {"bios": options.get("bios")})
    return [
        empty_slot
        if rom is None
        else Setup(rom if isinstance(rom, bytes) else request.config.rootpath / rom, options)
        for rom in roms
    ]


class LinkBench:
    """A test's link, which is recorded from power-on."""

    def __init__(self, machines: Sequence[GBA]) -> None:
        self.link = Link(machines)
        self._recorder = self.link.record_input(check_every=0)

    def describe(self, folder: Path) -> str:
        """Write the screens, the state and the recording into `folder`, and return the text."""
        folder.mkdir(parents=True, exist_ok=True)
        lines = []
        for index, gba in enumerate(self.link):
            lines += [f"link[{index}]: {whereabouts(gba)}", *failure.registers(gba)]
        transfers = self.link.transfers[-_TRANSFERS_SHOWN:]
        lines.append("The last transfers:" if transfers else "There has been no transfer.")
        lines += [f"  {transfer}" for transfer in transfers]
        return "\n".join([*lines, *self._files(folder)])

    def _files(self, folder: Path) -> Iterator[str]:
        # Checks are left out while the test runs. Replaying adds them, and draws the last frames
        # if the test did not.
        with Link(gba.copy() for gba in self.link) as replica:
            with replica.record_input(folder / _INPUT):
                self._recorder.recording.replay(replica)
            screens = [_screen(*pair) for pair in zip(self.link, replica, strict=True)]
        save_picture(folder / _SCREENS, np.hstack(screens))
        yield f"screens:   {folder / _SCREENS}"
        if self.link.closed:
            yield f"recording: {folder / _INPUT}, up to where the cable was pulled"
            return
        self.link.save_state().save(folder / _STATE)
        yield f"state:     {folder / _STATE}"
        yield f"recording: {folder / _INPUT}"

    def close(self) -> None:
        """Let go of the machines."""
        self.link.close()
        for gba in self.link:
            gba.close()


def _screen(gba: GBA, replica: GBA) -> NDArray[np.uint8]:
    """Return the machine's last frame or, if nobody has drawn that, its next without a cable."""
    same = replica.save_state().digest == gba.save_state().digest
    for machine in (gba, replica) if same else (gba,):
        with suppress(NoFrameError):
            return machine.screen()
    with gba.copy() as alone:
        alone.step(2)
        return alone.screen()
