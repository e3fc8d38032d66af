"""Damaged recordings with every kind of entry: each is refused clearly, or replays."""

import re
from contextlib import suppress
from functools import cache

from hypothesis import given

from gbaemu import (
    DEMO_ROM,
    GBA,
    DivergenceError,
    Link,
    LinkRecording,
    Recording,
    RecordingError,
    StateError,
)
from gbaemu._cartridge.cart import Field
from gbaemu._recording.kinds import SPELLINGS
from tests.support.damage import text_damage

WORDS = [
    *SPELLINGS,
    *(field.name.lower().replace("_", "-") for field in Field),
    *["\n", "end", "block", "data", "@1", "@2", "@3", "pc", "cpsr", "spsr", "none", "flash128"],
    *["cable", "machine", "1+99", "0x04000301", "0x0E000000", "0x03007FFF", "00", "ff" * 16],
]
LONGEST = 20  # frames


def machine():
    return GBA(DEMO_ROM, symbols=None, save_type="sram")


def meddle(gba):
    gba.buttons = "A"
    gba.mem.write(0x02000000, bytes(range(40)))
    gba.mem.u16[0x04000010] = 3
    gba.mem.u8[0x0E000000] = 1
    gba.patch(0x080000A0, b"X")
    gba.cpu.r4 = 5
    gba.cart.solar = 0.5
    gba.cart.load_save(bytes(0x8000))


def with_data_aside(text):
    """Nearly all words are Base64, so each run of it becomes one word until the damage is done."""
    runs = re.findall(r"(?:data \S+\n)+", text)
    for number, run in enumerate(runs):
        text = text.replace(run, f"<{number}>\n", 1)
    return text, lambda text: re.sub(r"<([0-9])>\n", lambda m: runs[int(m[1]) % len(runs)], text)


@cache
def alone():
    gba, other = machine(), machine().save_state()
    with gba.record_input(check_every=1) as recorder:
        gba.step(2)
        meddle(gba)
        gba.call(GBA(DEMO_ROM).symbols["gem_points"].address | 1, 3)
        gba.reset()
        gba.step_instruction(9)
        gba.load_state(other)
        gba.step()
    return with_data_aside(str(recorder.recording))


@cache
def linked():
    link = Link([machine(), machine()])
    with link.record_input() as recorder:
        link.step()
        meddle(link[1])
        link.step()
        link.reset()
        link.step()
    return with_data_aside(str(recorder.recording))


def check(kind, text, target):
    try:
        recording = kind.parse(text)
    except RecordingError as error:
        message = str(error)
    else:
        message = ""
        assert kind.parse(str(recording)).frames == recording.frames
        if recording.frames <= LONGEST:
            with suppress(RecordingError, DivergenceError, StateError):
                recording.replay(target, render=False)
    assert message.isprintable()


@given(text_damage(WORDS, reach=100))
def test_of_one_machine(damage):
    text, restore = alone()
    check(Recording, restore(damage(text)), machine())


@given(text_damage(WORDS, reach=200))
def test_of_a_link(damage):
    text, restore = linked()
    check(LinkRecording, restore(damage(text)), Link([machine(), machine()]))
