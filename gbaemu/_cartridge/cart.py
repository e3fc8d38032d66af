"""The cartridge of a running machine."""

from __future__ import annotations

from datetime import datetime, timedelta
from enum import IntEnum, IntFlag
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

from gbaemu._base.errors import SaveError
from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import StrPath
from gbaemu._cartridge.patch_export import export_patch
from gbaemu._cartridge.save_files import descend, tell_of_kept, write_save
from gbaemu._cartridge.saves import (
    SAVE_LIMIT,
    SAVE_SIZES,
    ClockRecord,
    SaveSource,
    beyond_chip,
    format_footer,
    parse_save,
)
from gbaemu._cartridge.sources import describe, note_source, read_source

if TYPE_CHECKING:
    from gbaemu._gba import GBA

ClockSource = datetime | str | None

# The next four follow the enums of gba.h's "Cartridge".
_SAVE_TYPES = tuple(SAVE_SIZES)
_DETECTED_BY = ("default", "save_type", "game code", "ID string", "save file", "first access")


class Field(IntEnum):
    """What the extension gets and sets. Recordings spell these names, so they must stay."""

    SAVE_TYPE = 0
    POSSIBLE_SAVES = 1
    DETECTED_BY = 2
    DEVICES = 3
    CLOCK_TIME = 4
    CLOCK_WEEKDAY = 5
    CLOCK_STATUS = 6
    CLOCK_LAG = 7
    SOLAR = 8
    TILT_X = 9
    TILT_Y = 10
    GYRO = 11
    RUMBLE = 12


class _Device(IntFlag):
    RTC = 1
    SOLAR = 2
    TILT = 4
    GYRO = 8
    RUMBLE = 16
    RTC_ON_DEMAND = 32


class _Sensor(NamedTuple):
    """How a user's number maps to the reading that the game gets, by GBATEK's measurements."""

    name: str
    device: _Device
    field: Field
    at_zero: int
    at_one: int
    lowest: int = -1

    def to_reading(self, value: float) -> int:
        if not isinstance(value, Real):
            raise TypeError(f"{self.name} takes a number, not {type(value).__name__}")
        if not self.lowest <= float(value) <= 1:
            raise ValueError(f"{self.name} goes from {self.lowest} to 1, not {value}")
        return self.at_zero + round(float(value) * (self.at_one - self.at_zero))

    def from_reading(self, reading: int) -> float:
        return (reading - self.at_zero) / (self.at_one - self.at_zero) or 0.0  # never -0.0


_SOLAR = _Sensor("solar", _Device.SOLAR, Field.SOLAR, 0xE8, 0x50, lowest=0)
_TILT_X = _Sensor("tilt", _Device.TILT, Field.TILT_X, 0x392, 0x472)
_TILT_Y = _Sensor("tilt", _Device.TILT, Field.TILT_Y, 0x3A0, 0x480)
_GYRO = _Sensor("gyro", _Device.GYRO, Field.GYRO, 0x6C0, 0x9E0)

_EPOCH = datetime(2000, 1, 1)
_CYCLES_PER_SECOND = 1 << 24
_SECOND = timedelta(seconds=1)


class Cart:
    """The cartridge: its identity, battery save, clock and sensors. Get it from `GBA.cart`."""

    __module__ = "gbaemu"
    __slots__ = ("_gba",)

    def __init__(self, gba: GBA) -> None:
        self._gba = gba

    def __repr__(self) -> str:
        return f"<Cart title={self.title!r} code={self.code!r} save_type={self.save_type!r}>"

    @property
    def title(self) -> str:
        """The header's title, of up to 12 characters."""
        return self._gba._rom.header.title

    @property
    def code(self) -> str:
        """The header's game code, such as "BPEE"."""
        return self._gba._rom.header.code

    @property
    def maker(self) -> str:
        """The header's publisher code, such as "01"."""
        return self._gba._rom.header.maker

    @property
    def version(self) -> int:
        """The header's revision number."""
        return self._gba._rom.header.version

    @property
    def checksum_ok(self) -> bool:
        """Whether the header's checksum is right. A real GBA insists on that; gbaemu does not."""
        header = self._gba._rom.header
        return header.checksum == header.expected_checksum

    @property
    def size(self) -> int:
        """The ROM's size in bytes, after unpacking and patching."""
        return len(self._gba._rom.data)

    @property
    def sha1(self) -> str:
        """The SHA-1 of the ROM after unpacking and patching, in hexadecimal."""
        return self._gba._rom.sha1

    @property
    def multiboot(self) -> bool:
        """Whether the program runs from EWRAM, with no ROM in the slot."""
        return self._gba._rom.multiboot

    @property
    def save_type(self) -> str:
        """The save chip. Where the ROM does not tell, the game's first access can change it."""
        return _SAVE_TYPES[self._gba._cart_get(Field.SAVE_TYPE)]

    @property
    def detected_by(self) -> str:
        """What chose `save_type`.

        One of "save_type", "game code", "ID string", "save file", "first access" and "default".
        """
        return _DETECTED_BY[self._gba._cart_get(Field.DETECTED_BY)]

    @property
    def devices(self) -> tuple[str, ...]:
        """Which of "rtc", "solar", "tilt", "gyro" and "rumble" the cartridge has."""
        fitted = self._devices & ~_Device.RTC_ON_DEMAND
        return tuple(str(device.name).lower() for device in fitted)

    def load_save(self, source: SaveSource) -> None:
        """Put a battery save, from a path or bytes, into the chip, and its time into the clock.

        Most games read their save when they start, so follow this with `reset()`.
        """
        content = read_source(source, "save", SAVE_LIMIT, SaveError)
        mask = self._gba._cart_get(Field.POSSIBLE_SAVES)
        possible = [chip for index, chip in enumerate(_SAVE_TYPES) if mask >> index & 1]
        save = parse_save(content, possible, describe(source, "save"))
        self._gba._cart_load_save(_SAVE_TYPES.index(save.save_type), save.data)
        self._gba._loaded_save = save.data if len(possible) > 1 else b""
        # A file in another emulator's wrapping is no ancestor: a raw save would not do for that.
        ancestry = descend((), save.data)
        self._gba._save_ancestry = (
            descend(ancestry, content) if content.startswith(save.data) else ancestry
        )
        note_source(source, Kind.SAVE)
        if save.clock and self._devices & (_Device.RTC | _Device.RTC_ON_DEMAND):
            self.time = save.clock.time
            self._gba._cart_set(Field.CLOCK_WEEKDAY, save.clock.weekday)
            self._gba._cart_set(Field.CLOCK_STATUS, save.clock.status)
            self._gba._cart_set(Field.CLOCK_LAG, save.clock.lag)

    def export_patch(self, path: StrPath) -> None:
        """Write a .bps or .ips patch that turns the ROM's file into this machine's ROM.

        It holds what `GBA.patch` has changed, together with the constructor's `patches`.
        """
        rom = self._gba._rom
        export_patch(path, rom.unpatched or rom.data, self._gba.mem.rom.tobytes())

    def export_save(self, path: StrPath | None = None, *, rtc_footer: bool | None = None) -> bytes:
        """Return the battery save as a raw `.sav` file, and write it to `path` if one is given.

        `rtc_footer` adds mGBA's 16 bytes for the clock; by default, if there is a clock.
        If the game chose a chip that is smaller than the loaded save, the rest of that follows the
        chip's bytes, so that writing over the file loses nothing.

        A save at `path` that the chip does not descend from is kept under a name that a warning
        gives. A chip that the game never wrote does not replace a save: that is a SaveError.
        """
        data = self._gba._cart_save()
        data += beyond_chip(self._gba._loaded_save, len(data))
        time = self.time
        if rtc_footer and time is None:
            raise SaveError("rtc_footer needs a clock, and this cartridge has none")
        if time is not None and (rtc_footer or rtc_footer is None):
            fields = (Field.CLOCK_WEEKDAY, Field.CLOCK_STATUS, Field.CLOCK_LAG)
            data += format_footer(ClockRecord(time, *map(self._gba._cart_get, fields)))
        if path is not None:
            kept = write_save(path, data, self._gba._save_ancestry)
            self._gba._save_ancestry = descend(self._gba._save_ancestry, data)
            tell_of_kept(path, kept)
        return data

    @property
    def time(self) -> datetime | None:
        """The clock's time in whole seconds, or None if there is no clock.

        Assign a time from 2000 to 2099 to fit and set the clock, or None to remove it.
        """
        if _Device.RTC not in self._devices:
            return None
        return _EPOCH + self._gba._cart_get(Field.CLOCK_TIME) // _CYCLES_PER_SECOND * _SECOND

    @time.setter
    def time(self, time: datetime | None) -> None:
        if time is None:
            self._devices &= ~(_Device.RTC | _Device.RTC_ON_DEMAND)
            return
        if not isinstance(time, datetime):
            raise TypeError(f"the clock takes a datetime or None, not {type(time).__name__}")
        if not 2000 <= time.year <= 2099:
            raise ValueError(f"the clock counts the years from 2000 to 2099, not {time.year}")
        microseconds = (time.replace(tzinfo=None) - _EPOCH) // timedelta(microseconds=1)
        self._gba._cart_set(Field.CLOCK_TIME, microseconds * _CYCLES_PER_SECOND // 1_000_000)
        self._gba._cart_set(Field.CLOCK_LAG, 0)
        self._devices |= _Device.RTC

    @property
    def solar(self) -> float:
        """The light on the solar sensor, from 0 for darkness to 1 for a full gauge in Boktai.

        As with `tilt` and `gyro`, assigning it fits the sensor to a cartridge that lacks one.
        """
        return self._sense(_SOLAR)

    @solar.setter
    def solar(self, value: float) -> None:
        self._drive(_SOLAR, _SOLAR.to_reading(value))

    @property
    def tilt(self) -> tuple[float, float]:
        """The tilt sensor's `(x, y)`, each from -1 to 1; `(0, 0)` is level."""
        return self._sense(_TILT_X), self._sense(_TILT_Y)

    @tilt.setter
    def tilt(self, value: tuple[float, float]) -> None:
        x, y = value
        readings = _TILT_X.to_reading(x), _TILT_Y.to_reading(y)
        self._drive(_TILT_X, readings[0])
        self._drive(_TILT_Y, readings[1])

    @property
    def gyro(self) -> float:
        """How fast the console turns, from -1 (anticlockwise) to 1 (clockwise)."""
        return self._sense(_GYRO)

    @gyro.setter
    def gyro(self, value: float) -> None:
        self._drive(_GYRO, _GYRO.to_reading(value))

    @property
    def rumble(self) -> bool:
        """Whether the game has the rumble motor switched on."""
        return bool(self._gba._cart_get(Field.RUMBLE))

    @property
    def _devices(self) -> _Device:
        return _Device(self._gba._cart_get(Field.DEVICES))

    @_devices.setter
    def _devices(self, devices: _Device) -> None:
        self._gba._cart_set(Field.DEVICES, devices)

    def _sense(self, sensor: _Sensor) -> float:
        return sensor.from_reading(self._gba._cart_get(sensor.field))

    def _drive(self, sensor: _Sensor, reading: int) -> None:
        self._gba._cart_set(sensor.field, reading)
        self._devices |= sensor.device


def set_up(gba: GBA, *, save: SaveSource | None, save_type: str, rtc: ClockSource) -> None:
    """Give a new machine's cartridge its chip, save and clock, as `GBA`'s arguments ask."""
    if not isinstance(save_type, str):
        raise TypeError(f"save_type is a string, not {type(save_type).__name__}")
    if save_type.lower() not in ("auto", *_SAVE_TYPES):
        raise ValueError(f"save_type is 'auto' or one of {_SAVE_TYPES}, not {save_type!r}")
    if isinstance(rtc, str) and rtc not in ("auto", "host"):
        raise ValueError(f"rtc is 'auto', 'host', a datetime or None, not {rtc!r}")

    cart = Cart(gba)
    gba._cart_detect()
    if save_type.lower() != "auto":
        gba._cart_set(Field.SAVE_TYPE, _SAVE_TYPES.index(save_type.lower()))
    if save is not None:
        cart.load_save(save)
    if not isinstance(rtc, str):
        cart.time = rtc
    elif rtc == "host":
        cart.time = datetime.now()
