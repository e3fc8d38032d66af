"""Captured frames: their layers, their explanations, and drawing them again with changes."""

from gbaemu._graphics.frame import Frame, capture
from gbaemu._graphics.layer import Layer
from gbaemu._graphics.names import LAYERS, layer_mask
from gbaemu._graphics.report import PixelReport
from gbaemu._graphics.sprites import SPRITE_DTYPE, decode_sprites

__all__ = [
    "LAYERS",
    "SPRITE_DTYPE",
    "Frame",
    "Layer",
    "PixelReport",
    "capture",
    "decode_sprites",
    "layer_mask",
]
