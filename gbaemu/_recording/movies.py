"""The movies of other emulators, as TASVideos documents them: BizHawk's .bk2 and VBA's .vbm."""

from __future__ import annotations

import io
import re
import struct
import warnings
import zipfile
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.errors import RecordingError, StateError
from gbaemu._base.zips import ZIP_ERRORS, read_member
from gbaemu._cartridge.saves import SAVE_SIZES, without_footer
from gbaemu._machine.buttons import Button
from gbaemu._machine.changes import LoadBattery, Reset
from gbaemu._machine.state import State, read_state
from gbaemu._recording.text_reader import MAX_BYTES
from gbaemu._recording.timeline import Entry, Moment, Timeline, holds_of

if TYPE_CHECKING:
    from gbaemu._gba import GBA

VBM_MAGIC, BK2_MAGIC = b"VBM\x1a", b"PK\x03\x04"

_VBM_HEADER = struct.Struct("<4xI4xI4xBBBB36xI")
_ALL_BUTTONS, _RESETS = 0x3FF, 0xC00  # of a frame in a .vbm; the bits above are a tilt sensor
_BK2_COLUMNS = {str(button.name).lower(): int(button) for button in Button}
_BK2_COLUMNS |= {"power": _RESETS, "reset": _RESETS}
_SENSED = 0x1000


def parse_movie(data: bytes, name: str, gba: GBA | None) -> Timeline:
    """Return the recording that a movie's file amounts to."""
    try:
        return _parse_vbm(data) if data.startswith(VBM_MAGIC) else _parse_bk2(data, gba)
    except (RecordingError, StateError) as error:
        raise RecordingError(f"{name}: {error}") from None


def _timeline(
    frames: NDArray[np.uint16],
    maker: str,
    *first: Entry,
    rom_sha1: str | None = None,
    start: State | None = None,
) -> Timeline:
    if (frames >= _SENSED).any():
        warnings.warn("the movie's tilt and light sensors are left out", stacklevel=5)
    resets = [Entry(Moment(frame), Reset()) for frame in np.flatnonzero(frames & _RESETS).tolist()]
    entries = sorted(
        [*first, *resets, *holds_of(frames & np.uint16(_ALL_BUTTONS))], key=lambda e: e.at
    )
    return Timeline(tuple(entries), Moment(len(frames)), rom_sha1, start, {"made-by": maker})


def _warn_of_intro() -> None:
    warnings.warn(
        "the movie includes the BIOS's intro, which gbaemu skips: drop those frames, about 270, "
        "with recording[n:]",
        stacklevel=5,
    )


def _parse_vbm(data: bytes) -> Timeline:
    if len(data) < _VBM_HEADER.size:
        raise RecordingError("the movie is cut short in its header")
    version, frames, start, pads, system, options, offset = _VBM_HEADER.unpack_from(data)
    if version != 1:
        raise RecordingError(f"the movie's format is version {version}, and only 1 is known")
    if not system & 1:
        raise RecordingError("the movie is of a Game Boy game")
    if start & 3:
        raise RecordingError(
            "the movie starts from a state or a save in VisualBoyAdvance's own format, and only "
            "those that start from power-on load"
        )
    if not pads & 1 or offset < _VBM_HEADER.size:
        raise RecordingError("the movie is damaged: it has no first controller")
    stride = (pads & 15).bit_count()
    if (found := max(0, len(data) - offset) // (2 * stride)) < frames or offset > len(data):
        raise RecordingError(f"the movie is cut short: it has {found:,} of {frames:,} frames")
    if options & 3 == 1:  # a BIOS file, which was not skipped
        _warn_of_intro()
    masks = np.frombuffer(data, "<u2", frames * stride, offset)[::stride]
    return _timeline(masks, "VisualBoyAdvance")


def _unzip(data: bytes) -> dict[str, bytes]:
    """Return the members that matter by their names, in lower case and without a suffix."""
    wanted = ("header", "input log", "syncsettings", "moviesaveram", "core")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as file:
            paths = {PurePosixPath(i.filename.replace("\\", "/")): i for i in file.infolist()}
            infos = {path.name.partition(".")[0].lower(): info for path, info in paths.items()}
            members = {name: infos[name] for name in wanted if name in infos}
            if sum(info.file_size for info in members.values()) > MAX_BYTES:
                raise RecordingError(f"the movie unpacks past the limit of {MAX_BYTES:,} bytes")
            return {name: read_member(file, info) for name, info in members.items()}
    except RecordingError:
        raise
    except (*ZIP_ERRORS, OSError) as error:
        raise RecordingError(
            f"the movie's zip file is damaged, or cannot be unpacked: {error}"
        ) from None


def _parse_bk2(data: bytes, gba: GBA | None) -> Timeline:
    members = _unzip(data)
    if "input log" not in members:
        raise RecordingError("it is a zip file without an 'Input Log.txt', so no .bk2 movie")
    lines = members.get("header", b"").decode("utf-8-sig", "replace").lower().splitlines()
    header = {key: value.strip() for key, _, value in (line.partition(" ") for line in lines)}
    if (platform := header.get("platform", "gba")) not in ("gba", "gbadvance"):
        raise RecordingError(f"the movie is of the platform {platform[:20]!r}, not of the GBA")
    frames = _parse_log(members["input log"].decode("utf-8-sig", "replace"))
    if re.search(rb'"SkipBios"\s*:\s*false', members.get("syncsettings", b"")):
        _warn_of_intro()

    start = None
    if "core" in members or header.get("startsfromsavestate") == "true":
        if members.get("core", b"")[1:4] != b"\0\0\1":
            raise RecordingError("the movie starts from a state that is not a plain one of mGBA")
        if gba is None:
            raise RecordingError("the movie starts from a state of mGBA: pass its machine as gba=")
        start = read_state(members["core"], gba)
    first = []
    if header.get("startsfromsaveram") == "true":
        save, sizes = without_footer(members.get("moviesaveram", b"")), list(SAVE_SIZES.values())
        if len(save) not in sizes[1:]:
            raise RecordingError("the movie starts from a save that is missing, or not a raw one")
        first.append(Entry(Moment(0), LoadBattery(sizes.index(len(save)), save)))
    sha1 = re.fullmatch("(?:sha1:)?([0-9a-f]{40})", header.get("sha1", ""))
    rom_sha1 = start.rom_sha1 if start else sha1[1] if sha1 else None
    return _timeline(frames, "the emulator of a .bk2 movie", *first, rom_sha1=rom_sha1, start=start)


def _parse_log(log: str) -> NDArray[np.uint16]:
    columns: list[str] = []
    masks, known = [], dict[str, int]()  # few lines differ
    for number, line in enumerate(map(str.strip, log.splitlines()), 1):
        if line.startswith("LogKey:"):
            columns = [name for name in re.split("[#|]", line[7:].lower()) if name]
            known.clear()
        elif line.startswith("|"):
            if line not in known:
                known[line] = _parse_frame(line, columns, number)
            masks.append(known[line])
        elif line not in ("", "[Input]", "[/Input]"):
            raise RecordingError(f"line {number} of the input log is no frame: {line[:40]!r}")
    if not any(name.removeprefix("p1 ") in _BK2_COLUMNS for name in columns):
        raise RecordingError("the input log has no LogKey that names the buttons")
    return np.array(masks, np.uint16)


def _parse_frame(line: str, columns: list[str], number: int) -> int:
    """An axis is a number and a comma, and a button one character, which is a dot if it is up."""
    values = re.findall(r" *-?\d{1,9},|[^|]", line[:1000])
    if len(values) != len(columns):
        raise RecordingError(
            f"line {number} of the input log has {len(values)} columns, and its LogKey "
            f"{len(columns)}"
        )
    mask = 0
    for name, value in zip(columns, values, strict=True):
        if len(value) > 1:
            mask |= _SENSED * bool(int(value[:-1]))
        elif value not in ". ":
            mask |= _BK2_COLUMNS.get(name.removeprefix("p1 "), 0)
    return mask
