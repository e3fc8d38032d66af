"""Arrays of pixels as PNG files, and as what a notebook shows."""

import base64
import html
import io
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import StrPath, write_atomically
from gbaemu._base.integers import integer

SCALE_LIMIT = 32
NOTEBOOK_SCALE = 2


def picture_format(suffix: str) -> str:
    """Return Pillow's name for the format of a file name's suffix, if it can write that."""
    from PIL import Image

    if suffix.lower() == ".png":
        return "PNG"
    kind = Image.registered_extensions().get(suffix.lower(), "")
    if kind not in Image.SAVE:
        raise ValueError(f"cannot write a picture as {suffix!r}: end the name with .png")
    return kind


def encode_picture(pixels: NDArray[np.uint8], scale: int = 1, suffix: str = ".png") -> bytes:
    """Return the file of a gray, RGB or RGBA array, with each pixel a square of `scale`."""
    from PIL import Image

    scale = integer(scale, "scale", 1, SCALE_LIMIT)
    kind = picture_format(suffix)
    image = Image.fromarray(pixels)
    file = io.BytesIO()
    image.resize((image.width * scale, image.height * scale), Image.Resampling.NEAREST).save(
        file, kind
    )
    return file.getvalue()


def save_picture(path: StrPath, pixels: NDArray[np.uint8], scale: int = 1) -> None:
    """Write a picture in the format of the path's suffix, or as PNG if it has none."""
    write_atomically(path, encode_picture(pixels, scale, Path(path).suffix or ".png"), Kind.PICTURE)


def notebook_bundle(pixels: NDArray[np.uint8], text: str) -> dict[str, str]:
    """Return a MIME bundle that shows the pixels as crisp squares.

    They are enlarged in the PNG too, for viewers that drop styles or show no HTML.
    """
    png = base64.b64encode(encode_picture(pixels, NOTEBOOK_SCALE)).decode()
    image = (
        f'<img src="data:image/png;base64,{png}" alt="{html.escape(text)}" '
        'style="image-rendering: pixelated">'
    )
    return {"text/plain": text, "image/png": png, "text/html": image}
