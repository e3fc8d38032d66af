"""A recording holds all that a script did, and its file survives a kill and an editor."""

import codecs
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gbaemu import (
    GBA,
    Button,
    DivergenceError,
    Exec,
    Irq,
    Recording,
    RecordingError,
    Scanline,
    State,
    WaitTimeout,
    Write,
)
from gbaemu._recording import kinds, text_reader
from tests.support.probe import PROBE, digest, probe

FREE = 0x02000000
TITLE = 0x080000A0


def replayed(text):
    gba = probe()
    Recording.parse(str(text)).replay(gba)
    return gba


class Script:
    """All that a user can do, by name."""

    def __init__(self, gba):
        self.gba = gba
        self.states = [gba.save_state(), probe(3).save_state()]
        self.views = []

    def do(self, actions):
        for name, *arguments in actions:
            with suppress(WaitTimeout):
                (getattr(self, name, None) or getattr(self.gba, name))(*arguments)

    def hold(self, mask):
        self.gba.buttons = mask

    def wait(self, trigger):
        self.gba.run_until(trigger, max_frames=2)

    def write(self, addr, value):
        self.gba.mem.u8[addr] = value

    def freeze(self, addr, value):
        self.gba.mem.freeze(addr, value)

    def write_register(self, name, value):
        setattr(self.gba.io, name, value)

    def set_cpu(self, name, value):
        setattr(self.gba.cpu, name, value)

    def write_new_view(self, name, index, value):
        getattr(self.gba.mem, name).reshape(-1)[index : index + 40] = value

    def keep_view(self, addr):
        self.views.append(self.gba.mem.view(addr, "u8", 4))

    def write_kept_views(self, value):
        for view in self.views:
            view += value

    def drop_views(self):
        self.views.clear()

    def set_cart(self, name, value):
        setattr(self.gba.cart, name, value)

    def load_save(self, value):
        self.gba.cart.load_save(bytes([value]) * 0x8000)

    def call_guest(self, function):
        self.gba.call(function, 1, 2, 3, 4, 5, max_frames=2)

    def save(self, as_file):
        state = self.gba.save_state()
        self.states.append(bytes(state) if as_file else state)

    def load(self, age):
        self.gba.load_state(self.states[-1 - age % len(self.states)])

    def look_ahead(self, actions):
        with self.gba.lookahead():
            self.do(actions)

    def in_callbacks(self, trigger, inner, outer):
        with self.gba.watch(trigger, lambda _: self.do(inner)):
            self.do(outer)


def action(name, *arguments):
    return st.tuples(st.just(name), *arguments)


one_of = st.sampled_from
BYTES = st.integers(0, 255)
MASKS = one_of([0, Button.A, Button.B, Button.UP, Button.UP | Button.A, Button.R])
PLACES = one_of([FREE, "polls", "red", 0x05000000, 0x06000003, 0x0E000000])
TRIGGERS = st.integers(0, 227).map(Scanline) | one_of([Exec("on_frame"), Write("frames"), Irq()])
CHANGES = st.one_of(
    action("hold", MASKS),
    action("write", PLACES, BYTES),
    action("patch", st.integers(TITLE, TITLE + 8), st.binary(min_size=1, max_size=3)),
    action("freeze", one_of([FREE, "red"]), BYTES),
    action("write_register", one_of(["BG0HOFS", "TM0CNT_H", "SOUNDCNT_X", "WAITCNT"]), BYTES),
    action("set_cpu", one_of(["r0", "r3", "r9"]), BYTES),
    action("write_new_view", one_of(["ewram", "palette", "vram", "oam"]), BYTES, BYTES),
    action("keep_view", PLACES),
    action("write_kept_views", BYTES),
    action("drop_views"),
    action("set_cart", one_of(["solar", "gyro"]), st.floats(0, 1)),
    action("set_cart", st.just("time"), one_of([None, datetime(2004, 11, 21)])),
    action("save", st.booleans()),
)
RUNS = st.one_of(
    action("step", st.integers(0, 2)),
    action("step_instruction", st.integers(1, 300)),
    action("press", MASKS),
    action("play", st.lists(MASKS, max_size=3)),
    action("wait", TRIGGERS),
    action("call_guest", one_of(["on_frame", "on_frame", "main"])),  # main never returns
)
JUMPS = action("load", st.integers(0, 3)) | action("reset") | action("load_save", BYTES)
SIMPLE = st.one_of(CHANGES, CHANGES, RUNS, RUNS, JUMPS)
NESTED = action("look_ahead", st.lists(SIMPLE, max_size=3)) | action(
    "in_callbacks", TRIGGERS, st.lists(CHANGES, max_size=3), st.lists(RUNS, min_size=1, max_size=2)
)


@settings(max_examples=max(150, settings().max_examples // 4), deadline=None)
@given(st.integers(0, 500), st.lists(SIMPLE | NESTED, min_size=3, max_size=25))
def test_any_script_replays_to_the_same_digest(instructions, actions):
    gba = probe()
    script = Script(gba)
    gba.step_instruction(instructions)
    with gba.record_input(check_every=1) as recorder:
        script.do(actions)
    assert digest(replayed(recorder.recording)) == digest(gba)


def everything(gba):
    """One entry of each kind."""
    gba.press("B")
    gba.mem.u16[FREE] = 0x1234
    gba.mem.vram[100:400] = 7
    gba.mem.view(0x0E000000)[0] = 9
    gba.patch(TITLE, b"hack")
    gba.cpu.r9 = -1
    gba.cart.tilt = 0.5, -1
    gba.call("on_frame", 1, 2)
    gba.reset()
    gba.step(2)
    gba.load_state(probe(9).save_state())
    gba.cart.load_save(bytes(0x8000))
    gba.step(2)


@pytest.fixture(scope="module")
def recorded():
    gba = probe(1)
    with gba.record_input() as recorder:
        everything(gba)
    return str(recorder.recording), digest(gba)


def test_each_kind_has_its_line_and_a_reset_keeps_what_came_before(recorded):
    text, _ = recorded
    assert text.startswith("gbaemu-recording 2\nnote made-by gbaemu ")
    assert "\n4 write 0x02000000 3412\n" in text
    assert {line.split()[1] for line in text.splitlines() if line[0].isdigit()} >= {
        *kinds.SPELLINGS
    }
    recording = Recording.parse(text)
    assert (recording.frames, recording.start.frame_count, str(recording)) == (8, 1, text)
    assert max(map(len, text.splitlines())) <= 72


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: codecs.BOM_UTF8 + text.rstrip().encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.replace("\n", " \t\n\n  ").encode(),
        lambda text: text.replace(" ", "\t").encode(),
        lambda text: text.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        lambda text: text.replace("\n", "  # café\n").encode("cp1252"),
        lambda text: "".join(f'"{line}",\n' for line in text.splitlines()).encode(),
        lambda text: text.replace(" ", ",").encode(),
    ],
)
def test_version_2_reads_the_same_however_it_is_saved(recorded, save, tmp_path):
    (tmp_path / "run.txt").write_bytes(save(recorded[0]))
    assert str(Recording.load(tmp_path / "run.txt")) == recorded[0]


def test_a_file_that_is_cut_off_anywhere_is_refused(recorded):
    lines = recorded[0].splitlines()
    for count in [*range(5, 40), *range(40, len(lines), 17), len(lines) - 1]:
        with pytest.raises(RecordingError, match=r"cut off|truncated"):
            Recording.parse("\n".join(lines[:count]))


def test_changes_can_be_typed(tmp_path):
    probe(50).save_state().save(tmp_path / "Boss 2.state")
    function = probe().symbols["on_frame"].address | 1
    (tmp_path / "run.txt").write_text(
        f"2 LOAD Boss 2.state\n3 Write 0x02000000 0A00\n3 call {function}\n5 end"
    )
    gba, plain = probe(), probe(53)
    Recording.load(tmp_path / "run.txt").replay(gba)
    assert (gba.frame_count, gba.mem.u16[FREE]) == (53, 10)
    assert gba.mem.u32["frames"] == plain.mem.u32["frames"] + 1


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("1 write 03000000 00", "an address such as 0x03000000"),
        ("1 write 0x03000000 0", "bytes in hexadecimal"),
        ("1 write 0x03000000", "after 'write'"),
        ("1 register r16 0", "one of r0"),
        ("1 reset now", "expected nothing"),
        ("1 load @3", "there is no block '3'"),
        ("1 freeze 0x03000000 3", "upgrade gbaemu"),
    ],
)
def test_a_bad_change_is_reported_by_its_line(line, says):
    with pytest.raises(RecordingError, match=f"line 2: .*{says}"):
        Recording.parse(f"gbaemu-recording 2\n{line}\n9 end")


def test_a_replay_that_breaks_off_says_why(recorded):
    with pytest.raises(RecordingError, match=r"broke off at frame 2.*'write'.*read-only"):
        Recording.parse("2 write 0x08000000 00").replay(probe())
    edited = (
        recorded[0]
        .replace("made-by gbaemu", "made-by gbaemu 0.0.1 not")
        .replace("8 check", "8 write 0x02000000 99\n8 check")
    )
    with pytest.raises(DivergenceError, match=r"'made-by' is 'gbaemu 0\.0\.1") as error:
        replayed(edited)
    assert str(pickle.loads(pickle.dumps(error.value))) == str(error.value)
    other = GBA(PROBE.read_bytes() + b"more")
    with pytest.raises(DivergenceError, match="another ROM"):
        Recording.parse(edited).replay(other, check_rom=False)


def test_a_state_from_a_file_takes_the_recording_back_like_one_in_memory(tmp_path):
    gba = probe(3)
    with gba.record_input() as recorder:
        gba.play([1, 1])
        gba.save_state().save(tmp_path / "fork.state")
        gba.play([2, 2])
        gba.load_state(tmp_path / "fork.state")
        gba.play([8])
    assert recorder.recording.inputs.tolist() == [1, 1, 8]
    assert " load " not in str(recorder.recording)


def test_closing_the_machine_finishes_its_files_even_inside_a_lookahead(tmp_path):
    gba = probe(1)
    gba.record_input(tmp_path / "run.txt")
    video = gba.record_video(tmp_path / "run.gif")
    gba.press("A")
    expected = digest(gba)
    with gba.lookahead():
        gba.step(5)
        gba.close()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["run.gif", "run.txt"]
    assert (digest(replayed(Recording.load(tmp_path / "run.txt"))), video.frames) == (expected, 4)


SCRIPT = """
import os, sys
from tests.library.recordings.test_changes import everything, probe
gba = probe(1)
gba.record_input(sys.argv[1])
gba.step(100)
fork = gba.save_state()
gba.load_state(probe(2).save_state())
gba.step(300)
gba.load_state(fork)
everything(gba)
gba.step(192)
gba.save_state().save(sys.argv[2])
gba.step(30)
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX's signals")
def test_a_kill_loses_less_than_a_second(tmp_path):
    files = tmp_path / "run.txt", tmp_path / "at-300.state"
    script = SCRIPT + "os.kill(os.getpid(), 9)"
    assert subprocess.run([sys.executable, "-c", script, *files]).returncode == -signal.SIGKILL
    gba = probe()
    with pytest.warns(UserWarning, match="breaks off at frame 300.*killed"):
        Recording.load(files[0]).replay(gba)
    assert digest(gba) == State(files[1]).digest
    assert Recording.parse(files[0].read_text() + "301 STA").frames == 300


def test_a_script_that_closes_nothing_still_gets_its_whole_recording(tmp_path):
    subprocess.run([sys.executable, "-c", SCRIPT, tmp_path / "run.txt", tmp_path / "s"], check=True)
    assert "\n330 end\n" in (tmp_path / "run.txt").read_text()


@pytest.mark.parametrize(
    ("last", "says"),
    [
        ("1 B\n" * 2, "line 20002: there are more"),
        ("50000001 A", "line 20001: the frame is past"),
        ("x" * 5000, "line 20001: it is longer"),
    ],
    ids=["entries", "frames", "length"],
)
def test_a_limit_is_found_before_any_line_is_read(last, says, monkeypatch):
    monkeypatch.setattr(text_reader, "MAX_ENTRIES", 20_000)
    with pytest.raises(RecordingError, match=says):
        Recording.parse("a bad line\n" + "1 A\n" * 19_999 + last)
