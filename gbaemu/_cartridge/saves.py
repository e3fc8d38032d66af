"""Battery save files: the chip's bytes, perhaps padded, perhaps followed by the clock."""

import struct
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from gbaemu._base.errors import SaveError
from gbaemu._base.file_kinds import HEAD_SIZE, Kind, identify_content
from gbaemu._cartridge.foreign_saves import unwrap
from gbaemu._cartridge.sources import Source

SaveSource = Source

# In the order of the core's GbaSaveType.
SAVE_SIZES = {
    "none": 0,
    "sram": 32 << 10,
    "flash64": 64 << 10,
    "flash128": 128 << 10,
    "eeprom512": 512,
    "eeprom8k": 8 << 10,
}

# mGBA's: year, month, day, weekday, hour, minute and second in BCD, the chip's status register,
# and the host's Unix time at that moment.
_FOOTER = struct.Struct("<7sBq")
_24_HOURS = 0x40
_NO_STATUS = 0x01  # a filler that older versions of the dumper FlashGBX wrote
_LARGEST_PADDED = 1 << 20
SAVE_LIMIT = _LARGEST_PADDED + _FOOTER.size

# Flash carts and dumpers round a file up to the size of some larger memory.
_FILE_SIZES = {0, *SAVE_SIZES.values(), 256 << 10, 512 << 10, _LARGEST_PADDED}
# Emulators that guess the size too small write the first part of these chips.
_SMALLER_SIBLING = {"flash128": "flash64", "eeprom8k": "eeprom512"}


@dataclass(frozen=True)
class ClockRecord:
    """The clock as a save stores it."""

    time: datetime
    weekday: int
    status: int
    lag: int  # seconds behind the host, from which mGBA works out the time when it next runs


@dataclass(frozen=True)
class Save:
    """A save, cut or filled to the size of its chip."""

    save_type: str
    data: bytes
    clock: ClockRecord | None = None


def parse_save(content: bytes, possible: Sequence[str], name: str) -> Save:
    """Fit a file to one of the `possible` chips, losing nothing but padding."""
    content = unwrap(content, [SAVE_SIZES[chip] for chip in possible], name)
    data = without_footer(content)
    clock = parse_footer(content[len(data) :]) if len(data) < len(content) else None
    found = identify_content(content[:HEAD_SIZE])
    if found and (found.kind is Kind.ROM or len(data) not in _FILE_SIZES):
        raise SaveError(f"{name} is {found.description}, not a battery save")

    chips = sorted(possible, key=SAVE_SIZES.__getitem__)
    for chip in chips:
        if len(data) == SAVE_SIZES[chip]:
            return Save(chip, data, clock)
    for chip in chips:
        if chip in _SMALLER_SIBLING and len(data) == SAVE_SIZES[_SMALLER_SIBLING[chip]]:
            return Save(chip, data.ljust(SAVE_SIZES[chip], b"\xff"), clock)

    smaller = [chip for chip in chips if 0 < SAVE_SIZES[chip] < len(data)]
    if smaller and len(data) in _FILE_SIZES:
        # The largest keeps the most, until the game shows which it has.
        chip, size = smaller[-1], SAVE_SIZES[smaller[-1]]
        if _is_padded(data, size):
            return Save(chip, data[:size], clock)
        raise SaveError(
            f"{name} has {len(content):,} bytes, with data past the {size:,} that {chip} holds. "
            "It may be another game's; if not, name the right chip with save_type"
        )
    expected = " or ".join(f"{SAVE_SIZES[chip]:,} ({chip})" for chip in chips if chip != "none")
    needs = f"this cartridge takes {expected}" if expected else "this cartridge has no save chip"
    raise SaveError(f"{name} has {len(content):,} bytes, but {needs}")


def without_footer(content: bytes) -> bytes:
    """Return a raw save without the clock that may follow it."""
    return content[: -_FOOTER.size] if len(content) - _FOOTER.size in _FILE_SIZES else content


def is_blank(content: bytes) -> bool:
    """Return whether a raw save holds nothing: all of it is erased, or all of it is zero."""
    chip = without_footer(content)
    return not (chip.strip(b"\xff") and chip.strip(b"\0"))


def beyond_chip(loaded: bytes, size: int) -> bytes:
    """Return the part of a loaded save that a chip of `size` bytes lacks, unless it is padding."""
    return b"" if size == 0 or _is_padded(loaded, size) else loaded[size:]


def _is_padded(data: bytes, size: int) -> bool:
    """Whether all past `size` is blank, or the chip again as a dumper sees it through mirrors."""
    chip = data[:size]
    blocks = (data[start : start + size] for start in range(size, len(data), size))
    return all(block == chip or not block.strip(b"\0\xff") for block in blocks)


def _unix_time(time: datetime) -> int:
    return int(time.replace(tzinfo=UTC).timestamp())


def _wrap_to_64_bits(value: int) -> int:
    return (value + (1 << 63)) % (1 << 64) - (1 << 63)


def parse_footer(footer: bytes) -> ClockRecord | None:
    """Return the clock in the 16 bytes that follow a chip's, if it was ever read."""
    bcd, status, host_time = _FOOTER.unpack(footer)
    # The date is all zeros if the game never read the clock, and then there is no time to take.
    with suppress(ValueError):
        fields = bytearray(bcd)
        afternoon, fields[4] = divmod(fields[4], 0x80)
        year, month, day, weekday, hour, minute, second = (int(f"{byte:x}") for byte in fields)
        if afternoon and hour < 12:
            hour += 12
        time = datetime(2000 + year, month, day, hour, minute, second)
        lag = _wrap_to_64_bits(host_time - _unix_time(time))
        return ClockRecord(time, weekday % 7, _24_HOURS if status == _NO_STATUS else status, lag)
    return None


def format_footer(clock: ClockRecord) -> bytes:
    """Return the 16 bytes that follow the chip's."""
    time = clock.time
    bcd = bytes.fromhex(f"{time:%y%m%d}{clock.weekday:02}{time:%H%M%S}")
    host_time = _wrap_to_64_bits(_unix_time(time.replace(microsecond=0)) + clock.lag)
    return _FOOTER.pack(bcd, clock.status, host_time)
