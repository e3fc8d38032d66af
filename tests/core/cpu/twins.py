"""Runs a machine with and without shortcuts, and says where the two first differ."""

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from gbaemu import _core
from gbaemu._scripting.triggers import Cycle
from tests.library.states.layout import StateFile

ALL = _core.SHORTCUT_ALL
SHORTCUTS = {
    name.removeprefix("SHORTCUT_").lower(): bit
    for name, bit in vars(_core).items()
    if name.startswith("SHORTCUT_") and bit != ALL
}
# Each off among the others, and on alone. Some are parts of the decoded path, so that stays on.
SETTINGS = {
    **{f"all but {name}": ALL & ~bit for name, bit in SHORTCUTS.items()},
    **{f"decoded and {name}": _core.SHORTCUT_DECODED | bit for name, bit in SHORTCUTS.items()},
    **{f"only {name}": bit for name, bit in SHORTCUTS.items()},
}


def random_programs(share):
    """A seed has no simpler neighbour, so nothing is shrunk."""
    examples = round(settings().max_examples * share)
    limits = settings(max_examples=examples, phases=[Phase.generate], database=None)
    return lambda test: limits(given(seed=st.integers(0, 2**32))(test))


def twin(gba, shortcuts):
    copy = gba.copy()
    copy._shortcuts = shortcuts
    return copy


def outcome(gba, frames):
    """Runs on, and gives all that no shortcut may change."""
    screens = []
    for _ in range(frames):
        gba.step()
        screens.append(gba.screen("bgr555").tobytes())
    return gba.cycles, gba.save_state().digest, screens


def differing_fields(first, second):
    ours, theirs = (StateFile.parse(bytes(gba.save_state())).fields for gba in (first, second))
    lines = []
    for name, (width, data) in ours.items():
        other = theirs[name][1]
        if data != other:
            at = next(
                i for i in range(0, len(data), width) if data[i : i + width] != other[i : i + width]
            )
            values = (int.from_bytes(field[at : at + width], "little") for field in (data, other))
            lines.append("  {}[{:#x}]: {:#x} exactly, but {:#x}".format(name, at // width, *values))
    return lines


def explain(start, shortcuts, end, prepare=lambda gba: None):
    """Bisects for a cycle at which the machines part. `prepare` arms watches."""

    def run_to(cycle):
        pair = twin(start, 0), twin(start, shortcuts)
        for gba in pair:
            prepare(gba)
            gba.run_until(Cycle(cycle))
        return pair

    same, different = start.cycles, end
    while different - same > 1:
        middle = (same + different) // 2
        if differing_fields(*run_to(middle)):
            different = middle
        else:
            same = middle
    last = run_to(same)[0]
    code = (
        last.mem.read(last.cpu.pc - 16, 32).hex(" ", -2 if last.cpu.thumb else -4)
        if last.cpu.pc >> 24 in (2, 3, 8)
        else ""
    )
    return "\n".join(
        [
            f"shortcuts {shortcuts:#x}, equal at {last.cycles}, WAITCNT {last.io.WAITCNT:#x}:",
            repr(last.cpu),
            f"bytes from pc - 16: {code}",
            *differing_fields(*run_to(different)),
        ]
    )


def assert_shortcuts_change_nothing(start, frames, settings=(ALL,)):
    """Returns the machine that ran without any."""
    exact = twin(start, 0)
    expected = outcome(exact, frames)
    for shortcuts in settings:
        if outcome(twin(start, shortcuts), frames) != expected:
            raise AssertionError(explain(start, shortcuts, exact.cycles))
    return exact
