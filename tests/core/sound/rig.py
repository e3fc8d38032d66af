"""A machine whose guest only spins, so that a test can play the sound registers itself."""

import numpy as np

import gbaemu

RATE = 32768
CYCLES_PER_SAMPLE = 512
STEP = 64  # one step of the hardware's 10-bit output, in our 16 bits
FULL_TONE = 120 * STEP  # GBATEK: a tone channel spans about a quarter of the range
# b .; then, for write_byte: strb r1, [r0]; b .
SPIN = np.array([0xEAFFFFFE, 0xE5C01000, 0xEAFFFFFE], "<u4").tobytes().ljust(512, b"\0")
SAMPLES = 0x02000000

POWER = 0x80
RESTART, TIMED = 0x8000, 0x4000
WAVE_PLAY, WAVE_BANK_1, WAVE_BOTH_BANKS = 0x80, 0x40, 0x20
WAVE_FULL = 1 << 13
A_FULL, A_RIGHT, A_LEFT, A_TIMER_1, A_RESET = 1 << 2, 1 << 8, 1 << 9, 1 << 10, 1 << 11
B_FULL, B_RIGHT, B_LEFT, B_TIMER_1 = 1 << 3, 1 << 12, 1 << 13, 1 << 14
TIMER_ON = 0x80
FIFO_DMA = 0xB640  # on, started by the FIFO, words, repeating, to a fixed address

# A tone channel's registers: length and volume, then frequency and control.
REGISTERS = {
    1: ("SOUND1CNT_H", "SOUND1CNT_X"),
    2: ("SOUND2CNT_L", "SOUND2CNT_H"),
    3: ("SOUND3CNT_H", "SOUND3CNT_X"),
    4: ("SOUND4CNT_L", "SOUND4CNT_H"),
}


def machine(audio=True):
    """Return a machine with sound on, and the tone channels at full volume on both sides."""
    gba = gbaemu.GBA(SPIN, audio=audio)
    gba.io.SOUNDCNT_X = POWER
    gba.io.SOUNDCNT_L = 0xFF77
    gba.io.SOUNDCNT_H = 2
    return gba


def write_byte(gba, offset, value):
    """Write one byte of a register, as drivers that come from the Game Boy do."""
    gba.cpu.r0, gba.cpu.r1, gba.cpu.pc = 0x04000000 + offset, value, 0x08000004
    gba.step_instruction()


def shape(*, volume=15, up=False, time=0, duty=2, length=0):
    return volume << 12 | up << 11 | time << 8 | duty << 6 | length


def start(gba, channel, shape, control):
    setattr(gba.io, REGISTERS[channel][0], shape)
    setattr(gba.io, REGISTERS[channel][1], control | RESTART)


def load_wave(gba, digits, bank=0):
    """Fill a bank of wave RAM from 32 hexadecimal digits, and select it."""
    gba.io.SOUND3CNT_L = WAVE_BANK_1 * (1 - bank)
    for index, word in enumerate(np.frombuffer(bytes.fromhex(digits), "<u4")):
        setattr(gba.io, f"WAVE_RAM{index}", int(word))
    gba.io.SOUND3CNT_L = WAVE_PLAY | WAVE_BANK_1 * bank


def wave_ram(gba):
    words = [getattr(gba.io, f"WAVE_RAM{index}") for index in range(4)]
    return np.array(words, "<u4").tobytes().hex()


def start_timer(gba, timer, period):
    setattr(gba.io, f"TM{timer}CNT_L", 0x10000 - period)
    setattr(gba.io, f"TM{timer}CNT_H", TIMER_ON)


def stream(gba, fifo, samples):
    """Let DMA feed FIFO "A" or "B" from these signed bytes."""
    index = "AB".index(fifo)
    source = SAMPLES + 0x20000 * index
    gba.mem.write(source, np.asarray(samples, np.int8).tobytes())
    setattr(gba.io, f"DMA{index + 1}SAD", source)
    setattr(gba.io, f"DMA{index + 1}DAD", 0x040000A0 + 4 * index)
    setattr(gba.io, f"DMA{index + 1}CNT_H", FIFO_DMA)


def record(gba, seconds):
    """Return the next samples, as (n, 2) ints, without the one that is under way."""
    gba.read_audio()
    count = round(seconds * RATE)
    gba.step(count // 548 + 2, render=False)
    return gba.read_audio()[1 : count + 1].astype(int)


def listen(gba, seconds):
    """Return the left side's next samples."""
    return record(gba, seconds)[:, 0]


def pitch(samples):
    """Return the strongest frequency, in Hz."""
    spectrum = np.abs(np.fft.rfft(samples - samples.mean(), 8 * RATE))
    return spectrum.argmax() / 8


def runs(samples):
    """Return the value and the length of each stretch of equal samples."""
    starts = np.flatnonzero(np.diff(samples, prepend=samples[0] + 1))
    return samples[starts], np.diff(starts, append=len(samples))


def holds(samples, part):
    """Whether `part` occurs in `samples`."""
    windows = np.lib.stride_tricks.sliding_window_view(samples, len(part))
    return (windows == part).all(axis=1).any()
