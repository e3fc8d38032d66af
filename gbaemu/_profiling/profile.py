"""`Profile`: where the cycles went."""

from __future__ import annotations

import json
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import StrPath, write_atomically
from gbaemu._base.integers import integer
from gbaemu._base.text import aligned
from gbaemu._base.timing import FRAME_CYCLES
from gbaemu._machine.memory import Addr
from gbaemu._profiling.call_tree import CallTree, FunctionProfile, LineProfile
from gbaemu._profiling.flame_graph import profile_html
from gbaemu._profiling.functions import INTERRUPT, function_spans, present_stack
from gbaemu._profiling.tracer import Tracer
from gbaemu._symbols import parse_address

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_ROWS = 20


class Profile(Tracer[CallTree]):
    """Counts every cycle until it is closed. `GBA.profile` makes one.

    The `cycles` of all `functions`, with `halted` and `dma`, sum to `cycles`.
    """

    __module__ = "gbaemu"

    def __init__(self, gba: GBA) -> None:
        number = gba._trace_profile(function_spans(gba.symbols), present_stack(gba))
        super().__init__(gba, number, partial(CallTree, gba.symbols))

    @property
    def cycles(self) -> int:
        """How many cycles have passed."""
        return int(self._results.cycles)

    @property
    def halted(self) -> int:
        """The cycles in which the CPU slept."""
        return int(self._results.halted)

    @property
    def dma(self) -> int:
        """The cycles in which DMA had the bus."""
        return int(self._results.dma)

    @property
    def interrupts(self) -> int:
        """The cycles of the functions that ran for interrupts."""
        return _interrupt_cycles(self._results)

    @property
    def functions(self) -> dict[str, FunctionProfile]:
        """The functions that ran, by name and with the costliest first."""
        return self._results.functions

    @property
    def lines(self) -> dict[str, LineProfile]:
        """The lines that ran, as "main.c:27", with the costliest first. It needs an ELF file."""
        return self._results.lines

    @property
    def load(self) -> NDArray[np.float64]:
        """For each frame that has ended, the share of it in which the CPU did not sleep."""
        return _load(self._results)

    def count(self, addr: Addr) -> int:
        """Return how often the instruction at `addr` was reached, as an `Exec` watch counts it."""
        tree = self._results
        address = parse_address(tree.symbols, addr).base if isinstance(addr, str) else addr
        rows = tree.instructions[tree.instructions[:, 0] == int(address) & ~1]
        return int(rows[:, 1].sum())

    def assert_budget(self, share: float = 1.0) -> None:
        """Fail with a report unless every frame's load is below `share`."""
        __tracebackhide__ = True
        if not 0 < share <= 1:
            raise ValueError(f"a budget is a share of a frame, above 0 and up to 1, not {share!r}")
        load = self.load
        if not len(load):
            raise AssertionError("no frame has ended in the profile, so none can be checked")
        if late := int((load >= share).sum()):
            raise AssertionError(
                f"{late} of {len(load)} frames used up the budget of {share:.0%}: the worst is "
                f"frame {load.argmax()} of the profile, at {load.max():.1%}\n{self.table(10)}"
            )

    def table(self, rows: int = _ROWS, *, lines: bool = False) -> str:
        """Return the costliest functions, or `lines` of source, as text."""
        tree, count = self._results, integer(rows, "rows", 0, 1 << 31)
        if lines:
            cells = [["Line", "Cycles", "Share", "Waits", "Count"]]
            cells += [
                [name, f"{p.cycles:,}", _share(p.cycles, tree), f"{p.waits:,}", f"{p.count:,}"]
                for name, p in list(tree.lines.items())[:count]
            ]
        else:
            cells = _function_cells(tree, count)
        return f"{_summary(tree)}\n{aligned(cells)}"

    def save(self, path: StrPath) -> None:
        """Write the call tree in the JSON format of speedscope."""
        tree = self._results
        numbers = {function: number for number, function in enumerate(tree.names)}
        stacks = [([numbers[f] for f in path], node.cycles) for node, path in tree.walk()]
        stacks += [([len(numbers)], tree.dma), ([len(numbers) + 1], tree.halted)]
        profile = {
            "type": "sampled",
            "name": "cycles",
            "unit": "none",
            "startValue": 0,
            "endValue": tree.cycles,
            "samples": [stack for stack, cycles in stacks if cycles],
            "weights": [cycles for _, cycles in stacks if cycles],
        }
        names = [*tree.names.values(), "(DMA)", "(halted)"]
        content = {
            "$schema": "https://www.speedscope.app/file-format-schema.json",
            "exporter": "gbaemu",
            "shared": {"frames": [{"name": name} for name in names]},
            "profiles": [profile],
        }
        write_atomically(path, json.dumps(content).encode(), Kind.OTHER)

    def __str__(self) -> str:
        return self.table()

    def __repr__(self) -> str:
        return f"<Profile of {self.cycles:,} cycles>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        tree = self._results
        page = profile_html(tree, _summary(tree), _load(tree), _function_cells(tree, _ROWS // 2))
        return {"text/plain": str(self), "text/html": page}


def _load(tree: CallTree) -> NDArray[np.float64]:
    cycles, halted = tree.frames.T
    return np.asarray((cycles - halted) / np.maximum(cycles, 1), np.float64)


def _interrupt_cycles(tree: CallTree) -> int:
    return sum(node.total for node in tree.root.children if node.function == INTERRUPT)


def _share(cycles: int, tree: CallTree) -> str:
    return f"{cycles / max(tree.cycles, 1):.1%}"


def _summary(tree: CallTree) -> str:
    interrupts = _interrupt_cycles(tree)
    parts = {
        "program": tree.root.total - interrupts,
        "interrupts": interrupts,
        "DMA": tree.dma,
        "halted": tree.halted,
    }
    shares = ", ".join(f"{name} {_share(cycles, tree)}" for name, cycles in parts.items())
    return f"{tree.cycles:,} cycles ({tree.cycles / FRAME_CYCLES:,.1f} frames): {shares}"


def _function_cells(tree: CallTree, count: int) -> list[list[str]]:
    cells = [["Function", "Cycles", "Share", "Total", "Calls", "Waits", "In"]]
    for p in list(tree.functions.values())[:count]:
        numbers = (f"{number:,}" for number in (p.total, p.calls, p.waits))
        cells.append([p.name, f"{p.cycles:,}", _share(p.cycles, tree), *numbers, p.memory])
    return cells
