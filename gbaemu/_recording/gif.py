"""Writing a GIF frame by frame. Pillow's `save_all` would hold every frame in memory."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image, ImageChops

from gbaemu._base.timing import FRAME_RATE

# Browsers slow down a GIF whose pictures last under 2/100 s, so every other frame is kept.
_STRIDE = 2
_LONGEST_DELAY = 60_000  # in hundredths of a second, of which the format can count 65,535
_TRAILER = b";"


class GifEncoder:
    """Stores of each picture the rectangle that changed, with a palette of its own."""

    def __init__(self, path: Path, scale: int) -> None:
        self._file = path.open("wb")
        self._scale = scale
        self._frames = 0
        self._shown: Image.Image | None = None
        # A picture is written once the next differs, which is when its delay is known.
        self._waiting: tuple[Image.Image, tuple[int, int]] | None = None
        self._written_time = 0

    def add(self, rgb: NDArray[np.uint8]) -> None:
        """Append one of the machine's frames."""
        if self._frames % _STRIDE == 0:
            self._show(Image.fromarray(rgb))
        self._frames += 1

    def close(self) -> None:
        """Finish the file."""
        with self._file:
            self._write_waiting()
            self._file.write(_TRAILER)

    def _show(self, picture: Image.Image) -> None:
        box: tuple[int, int, int, int] | None = (0, 0, *picture.size)
        if self._shown is not None and self._delay() < _LONGEST_DELAY:
            box = ImageChops.difference(picture, self._shown).getbbox()
        if box is None:
            return
        self._write_waiting()
        patch = _with_palette(picture.crop(box))
        size = patch.width * self._scale, patch.height * self._scale
        patch = patch.resize(size, Image.Resampling.NEAREST)
        if self._shown is None:
            self._file.writelines(GifImagePlugin.getheader(patch.copy(), info={"loop": 0})[0])
        self._waiting = patch, (box[0] * self._scale, box[1] * self._scale)
        self._shown = picture

    def _delay(self) -> int:
        # Rounding the time since the start, and not each delay, keeps the whole in step.
        return max(2, round(self._frames * 100 / FRAME_RATE) - self._written_time)

    def _write_waiting(self) -> None:
        if self._waiting is None:
            return
        patch, offset = self._waiting
        delay = self._delay()
        data = GifImagePlugin.getdata(patch, offset, duration=delay * 10, include_color_table=True)
        self._file.writelines(data)
        data.clear()  # Pillow keeps the list in a reference cycle
        self._written_time += delay


def _with_palette(picture: Image.Image) -> Image.Image:
    """Return the picture in at most 256 colours: its own, if it has no more."""
    # Median cut loses no colour that fits, and the octree is far faster on many.
    fits = picture.getcolors(256) is not None
    return picture.quantize(256, Image.Quantize.MEDIANCUT if fits else Image.Quantize.FASTOCTREE)
