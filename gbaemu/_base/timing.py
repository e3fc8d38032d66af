"""The machine's rates, for whatever presents it in real time."""

from fractions import Fraction

FRAME_CYCLES = 280_896
FRAME_RATE = Fraction(1 << 24, FRAME_CYCLES)  # cycles a second over cycles a frame: 59.73
SAMPLE_RATE = 32_768
