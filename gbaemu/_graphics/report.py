"""Why a pixel has its colour, as data."""

from dataclasses import dataclass

from gbaemu._base.origins import Origin
from gbaemu._graphics.colors import Color


@dataclass(frozen=True, kw_only=True, repr=False)
class PixelReport:
    """Everything that decided one pixel. It prints as text, and shows as a table in a notebook.

    Colours are (r, g, b), each from 0 to 31. Addresses are those that the guest uses.
    """

    __module__ = "gbaemu"

    @dataclass(frozen=True, kw_only=True)
    class Transform:
        """An affine lookup, in 256ths of a texel: point = origin + matrix * offset.

        For a background `origin` is the line's internal reference point, and `offset` is (x, 0).
        For a sprite they are the middle of its image, and the way from the middle of its box.
        """

        __module__ = "gbaemu"
        matrix: tuple[int, int, int, int]  # PA, PB, PC, PD
        origin: tuple[int, int]
        offset: tuple[int, int]
        point: tuple[int, int]
        slot: int | None = None  # of a sprite's matrix

    @dataclass(frozen=True, kw_only=True)
    class Sample:
        """What a layer or a sprite has at the pixel. What does not apply to it is None.

        `status` is "opaque", "transparent", "outside" (of its map or image), "off" (in DISPCNT or
        in this mode), "hidden" (by recompose), "dropped" (by the line's budget), "window" (an
        opaque texel of a window sprite) or "skipped" (a write within the line left a gap in a
        background). `value` is the `bpp` bits at bit `shift` of `address`.
        """

        __module__ = "gbaemu"
        layer: str
        status: str
        kind: str | None = None  # "text", "affine", "bitmap", "sprite" or "backdrop"
        sprite: int | None = None
        priority: int | None = None
        semi_transparent: bool = False
        pixel: tuple[int, int] | None = None  # that was sampled: another one under mosaic
        scroll: tuple[int, int] | None = None
        transform: "PixelReport.Transform | None" = None
        texel: tuple[int, int] | None = None
        entry_address: int | None = None  # in the map, or in OAM
        entry: int | None = None  # of the map
        hflip: bool = False
        vflip: bool = False
        tile: int | None = None
        tile_address: int | None = None
        address: int | None = None
        unreachable: bool = False  # the tile is in the other half of VRAM, so `address` is not read
        shift: int | None = None
        bpp: int | None = None
        value: int | None = None
        palette_index: int | None = None
        palette_address: int | None = None
        color: Color | None = None
        # While origins are tracked. That of a halfword is that of its low byte.
        origin: Origin | None = None  # of `address`
        entry_origin: Origin | None = None  # of the map's entry
        palette_origin: Origin | None = None
        attribute_origins: tuple[Origin | None, ...] = ()  # of the three in a sprite's OAM entry

    @dataclass(frozen=True, kw_only=True)
    class Window:
        """The region that holds the pixel, and what its byte of WININ or WINOUT lets through."""

        __module__ = "gbaemu"
        region: str  # "win0", "win1", "obj", "outside", or "none" if no window is on
        mask: int
        layers: tuple[str, ...]
        effects: bool
        sprite: int | None = None  # that opens the sprite window here

    @dataclass(frozen=True, kw_only=True)
    class Blend:
        """The effect on the pixel. Weights are in sixteenths, after their limit of 16."""

        __module__ = "gbaemu"
        effect: str  # "none", "alpha", "brighten" or "darken"
        reason: str
        top: str
        below: str | None
        eva: int
        evb: int
        evy: int
        capped: tuple[bool, bool, bool]  # the channels that alpha blending took past 31
        color: Color

    @dataclass(frozen=True, kw_only=True)
    class Write:
        """A halfword that the pixel is made from, and that changed while its line was drawn."""

        __module__ = "gbaemu"
        address: int
        register: str | None  # its name, if it is one
        old: int
        new: int
        cycle: int  # of the line; negative in the line above, which draws this one's sprites
        seen: bool  # whether it came before the display read that for this pixel

    x: int
    y: int
    color: Color
    layer: str  # the winner: "bg0" to "bg3", "obj", "backdrop", or "blank" in forced blank
    reason: str  # why it won
    layers: dict[str, Sample]  # the five and "backdrop"; empty in forced blank
    sprites: tuple[Sample, ...] = ()  # all whose boxes hold the pixel, in the order of OAM
    order: tuple[str, ...] = ()  # the opaque layers that the window lets through, from the front
    window: Window | None = None
    blend: Blend | None = None
    priority_from: int | None = None  # the sprite that lent its priority to the one shown
    dropped: tuple[int, ...] = ()  # the sprites that the line's budget cut short or left out
    green_from: int | None = None  # the column whose green this pixel has, under green swap
    writes: tuple[Write, ...] = ()
    surprises: tuple[str, ...] = ()  # those four, mosaic and the like, as sentences
    has_origins: bool = False  # whether they were tracked when the frame was captured

    @property
    def sprite(self) -> int | None:
        """The OAM entry that the sprite layer shows here, whether or not it is in front."""
        return self.layers["obj"].sprite if self.layers else None

    def __repr__(self) -> str:
        from gbaemu._graphics.prose import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from gbaemu._graphics.prose import as_html

        return as_html(self)
