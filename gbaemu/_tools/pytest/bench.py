"""All that the plugin keeps for one test."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from gbaemu import GBA, Crash, Event, GBAError, Link, Recorder
from gbaemu._tools.pytest import failure, link
from gbaemu._tools.pytest.faults import Faults
from gbaemu._tools.pytest.machines import Machines, Setup
from gbaemu._tools.pytest.names import file_name
from gbaemu._tools.pytest.snapshot import Album

if TYPE_CHECKING:
    from gbaemu import Coverage
    from gbaemu._tools.pytest.coverage import CoverageReport

# The files that the plugin writes for a failed test, and so may remove.
_OUR_FILES = (*failure.FILES, *link.FILES, "*expected.png", "*actual.png", "*difference.png")


class Bench:
    """Makes a test's machines, records them, and describes them if the test fails."""

    def __init__(
        self,
        item: pytest.Item,
        machines: Machines,
        artifacts: Path,
        coverage: "CoverageReport | None",
    ) -> None:
        self._coverage = coverage
        self._covered: list[tuple[str, Coverage]] = []  # each with its ROM's SHA-1
        self._machines = machines
        self._allow_crash = item.get_closest_marker("gba_allow_crash") is not None
        module, _, test = item.nodeid.partition("::")
        test = file_name(test.replace("::", "."))
        module = module.removesuffix(".py").replace("/", ".")
        self._folder = artifacts / file_name(module) / test
        self._setup: Setup | None = None
        # The test's own machine, then that of a scene for as long as it is being played.
        self._running: list[tuple[GBA, Recorder]] = []
        self._linked: link.LinkBench | None = None
        self.faults = Faults(item)
        self.album = Album(
            item.path.parent / "snapshots" / item.path.stem / test,
            self._folder,
            update=item.config.getoption("gba_update_snapshots"),
        )
        self._remove_earlier_failure()

    def switch_on(self, rom: Path | bytes, options: dict[str, Any]) -> GBA:
        """Return the test's machine."""
        self._setup = Setup(rom, options)
        return self._start(self._setup)

    def plug_in(self, setups: list[Setup]) -> Link:
        """Return the test's link."""
        self._linked = link.LinkBench([self._watched_machine(setup) for setup in setups])
        return self._linked.link

    def enter_scene(
        self, play: Callable[..., object], /, *args: Hashable, **kwargs: Hashable
    ) -> GBA:
        """Load into the test's machine the state that `play` reaches from power-on."""
        __tracebackhide__ = True
        assert self._setup is not None
        key = self._setup, play, args, tuple(sorted(kwargs.items()))
        if key not in self._machines.scenes:
            # On a machine of its own, so that the first test to ask gets just what the others do.
            stage = self._start(self._setup)
            play(stage, *args, **kwargs)
            self._machines.scenes[key] = stage.save_state()
        self._stop(keep=1)
        gba = self._running[0][0]
        gba.load_state(self._machines.scenes[key])
        return gba

    def describe_failure(self) -> str:
        """Write the files that show and reproduce a failure, and return the report's text."""
        parts = []
        try:
            if self._running and self._setup:
                parts.append(failure.describe(*self._running[-1], self._setup, self._folder))
            if self._linked:
                parts.append(self._linked.describe(self._folder))
        except (GBAError, OSError, ValueError) as error:  # it must not hide the failure itself
            parts.append(f"the machine cannot be described: {error}")
        return "\n".join(parts)

    def close(self) -> None:
        """Let go of the machines."""
        self._stop(keep=0)
        if self._linked:
            self._linked.close()
        while self._coverage and self._covered:
            self._coverage.add(*self._covered.pop())

    def _stop(self, *, keep: int) -> None:
        while len(self._running) > keep:
            gba, recorder = self._running.pop()
            recorder.close()  # the two refer to each other, which would delay their freeing
            gba.close()

    def _start(self, setup: Setup) -> GBA:
        gba = self._watched_machine(setup)
        self._running.append((gba, gba.record_input(check_every=0)))
        return gba

    def _fresh_machine(self, setup: Setup) -> GBA:
        try:
            return self._machines.fresh(setup)
        except (GBAError, OSError) as error:
            message = f"cannot start the ROM: {error}"
        pytest.fail(message, pytrace=False)

    def _watched_machine(self, setup: Setup) -> GBA:
        gba = self._fresh_machine(setup)

        def fail(event: Event) -> None:
            __tracebackhide__ = True
            pytest.fail(
                f"the guest crashed: {event.report()}\n"
                "(a test that expects this takes @pytest.mark.gba_allow_crash)"
            )

        if not self._allow_crash:
            gba.watch(Crash(), fail)
        self.faults.follow(gba)
        if self._coverage:
            self._covered.append((gba.cart.sha1, gba.coverage()))
        return gba

    def _remove_earlier_failure(self) -> None:
        if not self._folder.is_dir():
            return
        for pattern in _OUR_FILES:
            for path in self._folder.glob(pattern):
                path.unlink()
        if not any(self._folder.iterdir()):
            self._folder.rmdir()
