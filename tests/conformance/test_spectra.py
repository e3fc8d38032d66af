"""The games sound as they do on mGBA."""

import numpy as np
import pytest

import gbaemu
from tests.benchmarks.mgba import Mgba, MgbaMissing
from tests.conformance.corpus import GAMES

RATE, WINDOW = 32768, 4096
FRAMES = 1200
SILENT = {"bugtris", "skyland", "voxelburg"}  # in those frames
MGBA_SCALE = 3 / 4
# Thirds of an octave from 125 Hz to 4 kHz. Outside, mGBA's output filters take more than 1 dB.
EDGES = 125 * 2 ** (np.arange(16) / 3)


def spectrum(samples):
    """Return the mean power of each side at each frequency."""
    windows = samples[: len(samples) // WINDOW * WINDOW].reshape(-1, WINDOW, 2)
    return (abs(np.fft.rfft(windows * np.hanning(WINDOW)[:, None], axis=1)) ** 2).mean(axis=0)


def band_decibels(samples):
    bands = np.add.reduceat(spectrum(samples), (EDGES * WINDOW / RATE).astype(int))[:-1]
    return 10 * np.log10(bands + 1e6)  # a floor, well below one step of the hardware's output


def sound_of(emulator, game, folder):
    machine = emulator(game.rom(folder), audio=True)
    machine.play(game.inputs(FRAMES))
    return machine.read_audio()


@pytest.mark.parametrize(
    "game", [game for game in GAMES if game.title not in SILENT], ids=lambda game: game.title
)
def test_spectrum_is_within_two_decibels_of_mgbas(game, corpus):
    try:
        theirs = sound_of(Mgba, game, corpus) / MGBA_SCALE
    except MgbaMissing as missing:
        pytest.skip(str(missing))
    ours = sound_of(gbaemu.GBA, game, corpus)
    assert theirs.std() > 100
    assert abs(band_decibels(ours) - band_decibels(theirs)).max() < 2
