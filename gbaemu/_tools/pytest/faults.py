"""The faults of one test: kept for the summary, or under `--gba-strict` its failure."""

import pytest

from gbaemu import GBA, Event, Log, LogLevel
from gbaemu._debugging.fault_list import Acceptance, FaultList, place_of


class Faults:
    """Follows the machines of a test."""

    def __init__(self, item: pytest.Item) -> None:
        config = item.config
        rules = [*config.getini("gba_accept"), *config.getoption("gba_accept")]
        rules += [rule for marker in item.iter_markers("gba_accept") for rule in marker.args]
        self._list = FaultList([Acceptance.parse(rule) for rule in rules])
        self._strict = config.getoption("gba_strict") or config.getini("gba_strict")
        self._reports: list[tuple[str, str]] = []

    def follow(self, gba: GBA) -> None:
        """Watch a machine from now on."""

        def logged(event: Event) -> None:
            __tracebackhide__ = True
            if gba.log[-1].level != LogLevel.FATAL:  # that is a crash, which a test may allow
                pytest.fail(f"the guest logged an error: {event}")

        gba.watch(self._list.trigger, self._found, keep=0)
        if self._strict:
            gba.watch(Log(level=LogLevel.ERROR), logged, keep=0)

    def _found(self, event: Event) -> None:
        __tracebackhide__ = True
        if not self._list.add(event):
            return
        if self._strict:
            pytest.fail(
                f"the guest has a fault: {event.report()}\n"
                f'(a test that expects this takes @pytest.mark.gba_accept("{event.kind}"))'
            )
        self._reports.append((place_of(event), event.report()))

    def take_reports(self) -> list[tuple[str, str]]:
        """Return the place and the text of each fault since the last call."""
        reports, self._reports = self._reports, []
        return reports
