"""The program tests/roms/tools/probe.c, whose first comment says how it reacts to each button."""

import numpy as np

from gbaemu import GBA
from tests.roms import rom_path

PROBE = rom_path("tools/probe")
TONE_HZ = 512
BLACK, GREEN, BLUE = (0, 0, 0), (0, 255, 0), (0, 0, 255)


def probe(frames=0, **options):
    """A machine that has run the program for so many frames."""
    gba = GBA(PROBE, **options)
    gba.step(frames)
    return gba


def digest(gba):
    return gba.save_state().digest


def pitch(samples, rate):
    """The strongest frequency in one channel's samples."""
    spectrum = np.abs(np.fft.rfft(samples - samples.mean()))
    return spectrum.argmax() * rate / len(samples)
