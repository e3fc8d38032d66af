"""The frame under inspection, with what is worked out from it only once."""

from functools import cached_property
from typing import Any

import numpy as np

from gbaemu._graphics import Frame
from gbaemu._graphics.names import BACKGROUNDS, HEIGHT, LAYERS, layer_number, listing
from gbaemu._graphics.sprites import MATRIX_FIELDS
from gbaemu._tools.inspector.fields import FIELDS
from gbaemu._tools.inspector.geometry import Placement, pose

SPRITE_CONTROLS = ("x", "y", "priority", "bank", "mode", "hflip", "vflip", "double_size", "mosaic")


class Subject:
    """A frame as the game drew it: where the controls stand until they are moved."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.placements = {layer: Placement(frame, layer) for layer in BACKGROUNDS}
        self._fields = {key: field.read(frame.lines) for key, field in FIELDS.items()}

    @cached_property
    def outlines(self) -> dict[int, list[int]]:
        """The box of each sprite that is on the screen."""
        return {int(row["sprite"]): row["box"].tolist() for row in self.frame.outlines()[::-1]}

    @cached_property
    def matrices(self) -> dict[int, tuple[int, list[int]]]:
        """For each matrix slot in use, a sprite that uses it, and its PA to PD."""
        found: dict[int, tuple[int, list[int]]] = {}
        for line in np.unique(list(self.frame._recording.oam_of), return_index=True)[1]:
            sprites = self.frame.sprites_at(line)
            for slot, (user, *_) in self.frame.shared_matrices(line=line).items():
                found.setdefault(slot, (user, [int(sprites[user][p]) for p in MATRIX_FIELDS]))
        return found

    @cached_property
    def varying(self) -> list[str]:
        """The controls whose value the game changes between lines."""
        return [key for key, values in self._fields.items() if (values != values[0]).any()]

    def is_on(self, layer: str) -> bool:
        return bool(self._fields[f"{layer}.on"].any()) and self._exists(layer)

    def can_show(self, layer: str) -> bool:
        """Whether switching it on could show anything."""
        return self._exists(layer) and not self._is_hidden(layer)

    def _exists(self, layer: str) -> bool:
        return layer == "obj" or bool(self.placements[layer].shown)

    def _is_hidden(self, layer: str) -> bool:
        return bool(self.frame._recording.hidden_layers >> layer_number(layer) & 1)

    def values(self, line: int, sprite: int | None) -> dict[str, Any]:
        """Return each control's value on a line, with those of one sprite."""
        values: dict[str, Any] = {key: int(field[line]) for key, field in self._fields.items()}
        for layer in LAYERS:
            values[f"{layer}.show"] = int(self.is_on(layer) and self.can_show(layer))
        steps = {name: (p.background.dx, p.background.dy) for name, p in self.placements.items()}
        steps |= {f"matrix.{slot}": (m[0], m[2]) for slot, (_, m) in self.matrices.items()}
        for name, step in steps.items():
            values[f"{name}.angle"], values[f"{name}.zoom"] = pose(*step)

        table = self.frame.sprites_at(line)
        for name in "priority", "mosaic":
            used = set(table[name][list(self.outlines)].astype(int).tolist())
            values[f"obj.{name}"] = used.pop() if len(used) == 1 else None
        if sprite is not None:
            values[f"sprite.{sprite}.show"] = 1
            values |= {f"sprite.{sprite}.{n}": int(table[sprite][n]) for n in SPRITE_CONTROLS}
        return values

    # ---- In words ----

    @property
    def heading(self) -> str:
        modes = dict.fromkeys(self._fields["mode"].tolist())
        return f"Frame {self.frame.frame_count}, mode{'s' * (len(modes) > 1)} {listing(modes)}"

    def describe(self, layer: str) -> str:
        """Return a few words on what a layer is."""
        if not self._exists(layer):
            return "not in this mode"
        if self._is_hidden(layer):
            return "hidden by recompose"
        if not self.is_on(layer):
            return "off in DISPCNT"
        if layer == "obj":
            return f"{len(self.outlines)} sprite{'s' * (len(self.outlines) != 1)}"
        placement = self.placements[layer]
        bg, shown = placement.background, placement.shown
        part = f", lines {shown[0]}-{shown[-1]}" if shown[-1] - shown[0] < HEIGHT - 1 else ""
        return f"{bg.kind} {bg.width}x{bg.height}, {bg.bpp} bpp{part}"
