"""The controls that were moved, as arguments of Frame.recompose and as the text of that call."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gbaemu._base.integers import integer
from gbaemu._graphics.names import HEIGHT, LAYERS
from gbaemu._graphics.recording import REFERENCES, REGISTERS
from gbaemu._graphics.sprites import MATRIX_FIELDS
from gbaemu._tools.inspector.fields import FIELDS
from gbaemu._tools.inspector.geometry import posed_matrix
from gbaemu._tools.inspector.subject import Subject

Edits = Mapping[str, Any]
Changes = dict[str, Any]


class _Builder:
    def __init__(self, subject: Subject, edits: Edits) -> None:
        self.subject, self.edits = subject, edits
        self.hide: list[str | int] = []
        self.priority: dict[str, int] = {}
        self.registers: dict[str, Any] = {}
        self.oam: dict[int, dict[str, int]] = {}

    def apply(self, key: str, value: Any) -> None:
        match key.split("."):
            case [layer, "priority"] if layer in LAYERS:
                self.priority[layer] = value
            case [layer, "show"] if not value:
                self.hide.append(layer)
            case [layer, "show"]:
                if not self.subject.is_on(layer):
                    self.set_field(f"{layer}.on", 1)
            case ["obj", "mosaic"]:
                for number in self.subject.outlines:
                    self.oam.setdefault(number, {}).setdefault("mosaic", value)
            case ["sprite", number, "show"]:
                self.hide += [] if value else [int(number)]
            case ["sprite", number, name]:
                self.oam.setdefault(int(number), {})[name] = value
            case ["matrix", slot, "angle" | "zoom"]:
                user, matrix = self.subject.matrices[int(slot)]
                parts = posed_matrix(matrix, *self.pose(f"matrix.{slot}"))
                self.oam.setdefault(user, {}).update(zip(MATRIX_FIELDS, parts, strict=True))
            case ["bg2" | "bg3" as layer, "angle" | "zoom"]:
                if f"{layer.upper()}PA" not in self.registers:
                    self.registers |= self.subject.placements[layer].posed(*self.pose(layer))
            case _:
                self.set_field(key, value)

    def pose(self, owner: str) -> tuple[float | None, float | None]:
        return self.edits.get(f"{owner}.angle"), self.edits.get(f"{owner}.zoom")

    def set_field(self, key: str, value: int) -> None:
        if key not in FIELDS:
            raise ValueError(f"the inspector has no control {key!r}")
        field = FIELDS[key]
        old = self.registers.get(field.register, self.subject.frame.lines[field.register])
        self.registers[field.register] = field.written(old, integer(value, key, 0, field.largest))

    def result(self) -> Changes:
        registers = {name: _simplest(name, values) for name, values in self.registers.items()}
        oam = dict(sorted(self.oam.items()))
        changes = {"hide": self.hide, "priority": self.priority, "registers": registers, "oam": oam}
        return {name: argument for name, argument in changes.items() if argument}


def _simplest(name: str, values: Any) -> Any:
    """One number stands for all lines, but not for a reference point, which would then step."""
    if np.ndim(values) == 0 or (name not in REFERENCES and (values == values[0]).all()):
        return int(values.flat[0])
    return values


def to_changes(subject: Subject, edits: Edits) -> Changes:
    """Return the keyword arguments that redraw the subject's frame with the edits."""
    builder = _Builder(subject, edits)
    for key, value in edits.items():
        builder.apply(key, value)
    return builder.result()


def _register_text(name: str, value: Any) -> str:
    if not isinstance(value, int):
        return f"<{HEIGHT} values>"
    return str(value) if np.dtype(REGISTERS[name][0]).kind == "i" else f"0x{value:04X}"


def as_code(changes: Changes) -> str:
    """Return the call as a user would type it. Values for each line are only counted."""
    arguments = {name: repr(argument) for name, argument in changes.items()}
    if "registers" in changes:
        pairs = (f"{name!r}: {_register_text(name, v)}" for name, v in changes["registers"].items())
        arguments["registers"] = f"{{{', '.join(pairs)}}}"
    text = ", ".join(f"{name}={argument}" for name, argument in arguments.items())
    return f"frame.recompose({text})".replace("'", '"')
