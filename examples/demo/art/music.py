"""The tune: eight bars of sixteenths for the tone channels, and a drum loop for a FIFO."""

import math

from .canvas import chance
from .export import Assets

# A dot lets the note before it ring on.
_MELODY = """
    E5 .  .  A4 .  .  C5 .  E5 .  D5 .  C5 .  D5 .
    C5 .  .  A4 .  .  F4 .  A4 .  .  .  .  .  C5 D5
    E5 .  .  G5 .  .  E5 .  C5 .  D5 .  E5 .  G5 .
    D5 .  .  B4 .  .  G4 .  B4 .  .  .  .  .  .  .
    A5 .  .  E5 .  .  A5 .  B5 .  C6 .  B5 .  G5 .
    A5 .  .  F5 .  .  C5 .  F5 .  .  .  G5 .  A5 .
    G5 .  .  E5 .  .  C5 .  E5 .  G5 .  C6 .  B5 .
    B5 .  .  G5 .  .  D5 .  E5 .  .  .  D5 .  B4 .
"""
_BASS_ROOTS = "A2 F2 C3 G2 A2 F2 C3 G2"

# As in src/sound.c.
SAMPLES_PER_STEP = 7 * 176
SAMPLE_RATE = 10512


def _hertz(note: str) -> float:
    semitones = "C.D.EF.G.A.B".index(note[0]) - 9 + 12 * (int(note[1]) - 4)
    return 440 * math.pow(2, semitones / 12)


def drums() -> list[int]:
    """Return two beats, a kick and then a snare, and silence for the FIFO to read ahead into."""
    samples = []
    for i in range(8 * SAMPLES_PER_STEP):
        beat, since = divmod(i, 4 * SAMPLES_PER_STEP)
        t = since / SAMPLE_RATE
        kick = math.sin(math.tau * (48 * t + 3 * (1 - math.exp(-35 * t)))) * math.exp(-14 * t)
        snare = (2 * chance(i) - 1 + 0.5 * math.sin(math.tau * 185 * t)) * math.exp(-17 * t)
        samples.append(round(50 * kick + 50 * snare if beat else 100 * kick))
    return samples + [0] * 64


def add_to(assets: Assets) -> None:
    """Add the notes as values of the frequency registers, and the drums as 8-bit samples."""
    melody = [0 if note == "." else round(2048 - 131072 / _hertz(note)) for note in _MELODY.split()]
    bass = [
        round(2048 - 65536 / (_hertz(root) * octave))
        for root in _BASS_ROOTS.split()
        for octave in (1, 1, 2, 1, 1, 2, 1, 2)
    ]
    assets.table("u16", "melody_notes", melody)
    assets.table("u16", "bass_notes", bass)
    assets.table("s8", "drum_loop", drums())
