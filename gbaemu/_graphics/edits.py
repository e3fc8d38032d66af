"""The arguments of Frame.recompose, applied to a recording."""

from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gbaemu import _core
from gbaemu._base.integers import integer
from gbaemu._base.memory_map import IO, OAM
from gbaemu._graphics.names import (
    HEIGHT,
    OBJ,
    SPRITES,
    layer_number,
    listing,
    sprite_number,
)
from gbaemu._graphics.recording import (
    LINE_DTYPE,
    OAM_SIZE,
    REFERENCES,
    REGISTERS,
    Recording,
    late_addresses,
    signed_reference,
)
from gbaemu._graphics.sprites import check_fields, edit_sprite, refuse_foreign, with_priority

# The keys of a Mapping are invariant, so narrower types would refuse ordinary dictionaries.
Hidden = str | SupportsIndex | Iterable[str | SupportsIndex]
Priorities = Mapping[Any, SupportsIndex]
Registers = Mapping[str, ArrayLike]
OamEdits = Mapping[Any, Mapping[str, SupportsIndex]]

_PRIORITY_BITS = 3


def edit(
    recording: Recording,
    hide: Hidden,
    priority: Priorities | None,
    registers: Registers | None,
    oam: OamEdits | None,
) -> Recording:
    """Return a recording with the changes. It shares what they do not touch."""
    hidden_layers, hidden_sprites = _hide(recording, hide)
    layers, sprites = _split_priorities(_items(priority, "priority", "{'bg1': 0}"))
    for number, fields in _items(oam, "oam", "{5: {'x': 40}}"):
        sprites.setdefault(sprite_number(number), {}).update(check_fields(fields))
    assignments = _items(registers, "registers", "{'BLDY': 8}")

    lines, oams = recording.lines, recording.oams
    if OBJ in layers:
        oams = with_priority(oams, layers.pop(OBJ))
    if assignments or layers:
        lines = _edit_lines(lines, assignments, layers)
    if sprites:
        oams = _edit_oams(oams, sprites)
    if recording.late_writes:
        recording = _edit_late_writes(recording, lines, oams, assignments, layers)
    return recording._replace(
        lines=lines, oams=oams, hidden_layers=hidden_layers, hidden_sprites=hidden_sprites
    )


def _items(mapping: Mapping[Any, Any] | None, name: str, example: str) -> list[tuple[Any, Any]]:
    if mapping is None:
        return []
    if not isinstance(mapping, Mapping):
        raise TypeError(f"{name} must be a dict such as {example}, not {type(mapping).__name__}")
    return list(mapping.items())


def _hide(recording: Recording, hide: Hidden) -> tuple[int, bytes]:
    layers, sprites = recording.hidden_layers, int.from_bytes(recording.hidden_sprites, "little")
    for item in hide if isinstance(hide, Iterable) and not isinstance(hide, str) else [hide]:
        if isinstance(item, str):
            layers |= 1 << layer_number(item)
        else:
            sprites |= 1 << sprite_number(item)
    return layers, sprites.to_bytes(SPRITES // 8, "little")


def _split_priorities(
    priorities: list[tuple[Any, Any]],
) -> tuple[dict[int, int], dict[int, dict[str, int]]]:
    """Return the layers' priorities, and the single sprites' as edits."""
    layers, sprites = {}, {}
    for key, value in priorities:
        priority = integer(value, "a priority", 0, 3)
        if isinstance(key, str):
            layers[layer_number(key)] = priority
        else:
            sprites[sprite_number(key)] = {"priority": priority}
    return layers, sprites


def _edit_oams(oams: bytes, sprites: dict[int, dict[str, int]]) -> bytes:
    edited = memoryview(bytearray(oams))
    versions = [edited[at : at + OAM_SIZE].cast("H") for at in range(0, len(oams), OAM_SIZE)]
    for number, fields in sprites.items():
        # A game may use one entry for both kinds of sprite in a frame.
        foreign = [edit_sprite(version, number, fields) for version in versions]
        refuse_foreign(number, set.intersection(*foreign))
    return edited.tobytes()


def _register_name(name: str) -> str:
    if not isinstance(name, str) or name.upper() not in REGISTERS:
        raise ValueError(f"there is no display register {name!r}: they are {listing(REGISTERS)}")
    return name.upper()


def _register_values(name: str, value: ArrayLike) -> NDArray[Any]:
    """Return one number or one for each line, signed or unsigned, in the register's type."""
    limit = 1 << 8 * LINE_DTYPE[name].itemsize
    if isinstance(value, int):
        values = np.array(integer(value, name, -limit // 2, limit - 1))
    else:
        values = np.asarray(value)
        if values.dtype.kind not in "iub":
            raise TypeError(f"{name} takes integers, not {values.dtype}: round them first")
        if values.shape not in ((), (HEIGHT,)):
            raise ValueError(
                f"{name} takes one number or {HEIGHT}, one for each line, not shape {values.shape}"
            )
        for extreme in values.min(), values.max():
            integer(int(extreme), name, -limit // 2, limit - 1)
    return values.astype(LINE_DTYPE[name])


def _mark_reloads(lines: NDArray[np.void], name: str, values: NDArray[Any]) -> None:
    """A number is written once. Of many, each new one is, and each that the game wrote."""
    bit = 1 << REFERENCES.index(name)
    reloaded = lines["reloaded"][1:]
    if values.ndim == 0:
        reloaded &= 0xFF ^ bit
    elif not np.array_equal(points := signed_reference(values), signed_reference(lines[name])):
        reloaded[points[1:] != points[:-1]] |= bit


def _edit_lines(
    recorded: bytes, assignments: list[tuple[Any, Any]], priorities: dict[int, int]
) -> bytes:
    edited = bytearray(recorded)
    lines = np.frombuffer(edited, LINE_DTYPE)
    for key, value in assignments:
        name = _register_name(key)
        values = _register_values(name, value)
        if name in REFERENCES:
            _mark_reloads(lines, name, values)
        elif name == "DISPCNT":
            # What the edit switches on is on at once, without the hardware's two lines of delay.
            changed = values ^ lines[name] if values.ndim else 0xFFFF
            lines["late_dispcnt"] ^= (lines["late_dispcnt"] ^ values) & changed
        lines[name] = values
    for layer, priority in priorities.items():
        control = lines[f"BG{layer}CNT"]
        control[:] = control & (0xFFFF ^ _PRIORITY_BITS) | priority
    return _core.update_carries(bytes(edited), recorded)


def _edit_late_writes(
    recording: Recording,
    lines: bytes,
    oams: bytes,
    assignments: list[tuple[Any, Any]],
    priorities: dict[int, int],
) -> Recording:
    """What an edit sets holds for the whole line, so the game's late writes to it are dropped."""
    writes = recording.raw_late_writes().copy()
    addresses = late_addresses(writes)
    dropped = np.zeros(len(writes), bool)
    edited = np.frombuffer(lines, LINE_DTYPE)
    for key, value in assignments:
        name = _register_name(key)
        # Of one value for each line, only those that differ from the game's are edits.
        changed = (edited[name] != recording.raw_lines()[name]) | (np.ndim(value) == 0)
        dropped |= (addresses == IO.start + REGISTERS[name][1]) & changed[writes["line"]]
    for layer, priority in priorities.items():
        controls = addresses == IO.start + REGISTERS[f"BG{layer}CNT"][1]
        for field in "before", "after":
            writes[field][controls] = writes[field][controls] & (0xFFFF ^ _PRIORITY_BITS) | priority
    moved = np.frombuffer(oams, np.uint16) != np.frombuffer(recording.oams, np.uint16)
    dropped |= np.isin(addresses, OAM.start + 2 * np.flatnonzero(moved) % OAM_SIZE)
    return recording._replace(late_writes=writes[~dropped].tobytes())
