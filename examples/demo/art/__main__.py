"""Writes assets.c and assets.h into the folder named on the command line."""

import math
import sys
from pathlib import Path

from . import islands, lettering, music, reef, road, toys, valley
from .export import Assets

assets = Assets()
assets.table("s16", "sine_table", [round(4096 * math.sin(math.tau * i / 256)) for i in range(256)])
for subject in (lettering, road, valley, reef, islands, toys, music):
    subject.add_to(assets)
assets.write(Path(sys.argv[1]))
