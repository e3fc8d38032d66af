"""Writes first inputs for the fuzzers and digests.c: `python -m tests.native.seeds FOLDER`."""

import re
import struct
import sys
from pathlib import Path
from random import Random

from tests.core.cpu.programs import Program, layout
from tests.core.cpu.programs.arm import Arm
from tests.library.cartridge.script import (
    CLOCK_ID,
    GPIO_CONTROL,
    GPIO_DIRECTION,
    ID_STRINGS,
    RTC_DATE_TIME,
    RTC_RESET,
    RTC_STATUS,
    RTC_TIME,
    SAVE,
    Script,
)
from tests.roms import cases, rom_bytes, symbols

DETECT_SAVE = 7


def guest(random, rom, entry=0):
    """The form that guest_take in fuzz.c reads. Long runs of 0xFF are left out."""
    cycles = random.randrange(3000, 60000), random.randrange(3000, 60000)
    settings = entry, *cycles, DETECT_SAVE, 0, 0, 0, 0, random.getrandbits(1), len(rom) - 1
    data = struct.pack("<IIIBBHHBBI", *settings)
    for piece in re.finditer(rb"[^\xff](?:\xff{0,32}[^\xff])*", rom):
        data += struct.pack("<IH", piece.start(), len(piece[0])) + piece[0]
    return data


def chip_roms():
    for chip, id_string in ID_STRINGS.items():
        script = Script()
        if chip.startswith("eeprom"):
            width = 6 if chip == "eeprom512" else 14
            script.eeprom_read(width, 1).eeprom_write(width, 1, b"contents").eeprom_poll()
        else:
            script.flash(0x90).read8(SAVE).flash(0xF0).store(chip, 0x10100, b"contents")
            script.fetch(chip, 0x10100).flash(0x80).flash(0x30, 0x1000).poll8(SAVE + 0x1000, 0xFF)
        yield script.rom(id_string)
        yield script.rom()
    for register, size in ((RTC_DATE_TIME, 7), (RTC_TIME, 3), (RTC_STATUS, 1), (RTC_RESET, 0)):
        script = Script().rtc_write(register, b"\x12" * size)
        yield script.rtc_read(RTC_DATE_TIME, 7).rom(CLOCK_ID)
    pins = Script().write16(GPIO_CONTROL, 1).write16(GPIO_DIRECTION, 0xB)
    yield pins.gyro_read().pins(8, 0).gyro_read().rom(code="RZWE")
    yield Script().solar_read().rom(code="U3IE")
    yield Script().tilt_read().tilt_read().rom(code="KYGE")


def device_rom(random, first, end):
    """Writes and reads the registers from `first` to `end`, for ever."""
    code = Arm(random, layout.ROM)
    code.poke(layout.IO + 0x84, 0x80)
    code.poke(layout.TIMERS, 0x80FF00, 4)
    code.poke(0x04FFF780, 0xC0DE)  # mGBA's print port
    top = code.place()
    for _ in range(40):
        address = layout.IO + random.randrange(first, end, 2)
        code.poke(address, random.getrandbits(16))
        code.transfers(address, 1, stores=False)
    code.branch(top)
    return code.finish()


def bios_rom(random, number):
    code = Arm(random, layout.ROM)
    top = code.place()
    for register, value in enumerate((layout.ROM + 0x40, 0x02000000, layout.ROM + 0x50, 2)):
        code.constant(register, value)
    code.swi(number)
    code.branch(top)
    return code.finish().ljust(0x40, b"\0") + struct.pack("<I", 0x4018) + random.randbytes(200)


def guests(random):
    for seed in range(24):
        yield guest(random, Program(seed).rom)
    for rom in chip_roms():
        yield guest(random, rom)
    ranges = (0, 0x58), (0x60, 0xA8), (0x60, 0xA8), (0xB0, 0xE0), (0x100, 0x110), (0x120, 0x15C)
    for first, end in (*ranges, (0x200, 0x20C), (0, 0x304), (0xFFF6F0, 0xFFF704)):
        yield guest(random, device_rom(random, first, end))
    for number in range(1, 0x20, 2):
        yield guest(random, bios_rom(random, number))
    for program in ("games/cpu", "games/devices", "games/dma", "games/link", "scripting/game"):
        for name in cases(program)[:6]:
            yield guest(random, rom_bytes(program), symbols(program)[name])


def scene(random, mode):
    """The form that scene_take in fuzz_video.c reads."""
    data = bytearray(random.randbytes(300))
    data[0] = random.choice((0, 0, 0x40, 0x20))  # the shortcuts that are off
    data[31] = data[31] & 0x78 | mode  # DISPCNT
    data[32] &= random.choice((0x1F, 0xFF))
    return data


def write_all(folder, inputs, suffix=""):
    folder.mkdir(parents=True)
    for number, data in enumerate(inputs):
        (folder / f"{number:03}{suffix}").write_bytes(data)


def main(folder):
    random = Random(0)
    cartridges = list(guests(random))

    def watches():
        places = layout.RAM_DATA + layout.VIDEO_DATA + layout.ROM_DATA
        return b"".join(
            struct.pack("<BIB", random.randrange(16), random.choice(places), 2) for _ in range(3)
        )

    def changes():
        return random.randbytes(13).ljust(8 * 13, b"\0")

    def ports():
        """Each machine's RCNT and SIOCNT in one mode, four times, and no change to the cable."""
        mode, count = random.randrange(4) << 12 | 0x4080, random.randrange(2, 5)
        script = b""
        for _ in range(4):
            for _ in range(count):
                script += struct.pack("<2H", 0, mode | random.getrandbits(12))
            script += b"\xff" * 6
        return bytes([count - 2, random.randrange(256)]) + script.ljust(88, b"\0")

    def tracers():
        """Mostly those that leave the fast path on, which the last three bits switch off."""
        early, late = (random.getrandbits(random.choice((3, 3, 6))) for _ in range(2))
        return bytes([early, late, random.randrange(4), random.choice((0, 9))]) + random.randbytes(
            2
        )

    write_all(folder / "guest", (watches() + cartridge for cartridge in cartridges))
    write_all(folder / "state", (changes() + cartridge for cartridge in cartridges[16:]))
    write_all(folder / "link", (ports() + cartridge for cartridge in cartridges[::4]))
    write_all(folder / "video", (scene(random, number % 6) for number in range(48)))
    write_all(folder / "trace", (tracers() + cartridge for cartridge in cartridges))
    write_all(folder / "roms", (Program(seed).rom for seed in range(40)), ".gba")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
