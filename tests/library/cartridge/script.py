"""Scripts of bus accesses for the guest program cartridge/accesses, after GBATEK's protocols."""

import struct

from tests.roms import Guest, rom_bytes

PROGRAM = "cartridge/accesses"
SCRIPT_OFFSET = 0x1000
END, WRITE8, WRITE16, READ8, READ16, POLL8, POLL16, SEND_BITS, RECEIVE_BITS, WAIT_FRAMES = range(10)

ROM, EEPROM, SAVE = 0x08000000, 0x0D000000, 0x0E000000
GPIO_DATA, GPIO_DIRECTION, GPIO_CONTROL = ROM + 0xC4, ROM + 0xC6, ROM + 0xC8
RTC_RESET, RTC_STATUS, RTC_DATE_TIME, RTC_TIME, RTC_IRQ = 0, 1, 2, 3, 6

SIZES = {"eeprom512": 512, "eeprom8k": 8192, "sram": 32768, "flash64": 65536, "flash128": 131072}
ID_STRINGS = {
    "eeprom512": b"EEPROM_V124",
    "eeprom8k": b"EEPROM_V124",
    "sram": b"SRAM_V113",
    "flash64": b"FLASH512_V131",
    "flash128": b"FLASH1M_V103",
}
CLOCK_ID = b"SIIRTC_V001"


def bits_of(value, count):
    return [value >> shift & 1 for shift in reversed(range(count))]


def number_of(bits):
    return int("".join(map(str, bits)), 2)


class Script:
    """Each method adds steps. `run` gives what each reading method found, in order."""

    def __init__(self):
        self._steps = []
        self._decoders = []

    def rom(self, *id_strings, code=None, size=0):
        steps = b"".join(struct.pack("<3I", *step) for step in [*self._steps, (END, 0, 0)])
        ids = b"".join(text.ljust(16, b"\0") for text in id_strings)
        return (rom_bytes(PROGRAM, code=code, size=SCRIPT_OFFSET) + steps + ids).ljust(
            size, b"\xff"
        )

    def start(self, *id_strings, code=None, size=0, **options):
        self.guest = Guest(PROGRAM, rom=self.rom(*id_strings, code=code, size=size), **options)
        self.gba = self.guest.gba
        return self.gba

    def finish(self):
        return self.decode(self.guest.run(max_frames=600))

    def run(self, *id_strings, **options):
        self.start(*id_strings, **options)
        return self.finish()

    def decode(self, words):
        words = iter(words)
        return [decode([next(words) for _ in range(count)]) for count, decode in self._decoders]

    def _add(self, action, address=0, value=0):
        self._steps.append((action, address, value))
        return self

    def _expect(self, count, decode=lambda words: words[0]):
        self._decoders.append((count, decode))
        return self

    def write8(self, address, value):
        return self._add(WRITE8, address, value)

    def write16(self, address, value):
        return self._add(WRITE16, address, value)

    def read8(self, address):
        return self._add(READ8, address)._expect(1)

    def read16(self, address):
        return self._add(READ16, address)._expect(1)

    def poll8(self, address, value):
        return self._add(POLL8, address, value)._expect(1)

    def wait(self, frames):
        return self._add(WAIT_FRAMES, 0, frames)

    def flash(self, command, offset=0x5555):
        self.write8(SAVE + 0x5555, 0xAA).write8(SAVE + 0x2AAA, 0x55)
        return self.write8(SAVE + offset, command)

    def flash_program(self, offset, value):
        return self.flash(0xA0).write8(SAVE + offset, value)

    def flash_bank(self, bank):
        return self.flash(0xB0).write8(SAVE, bank)

    def _send(self, bits, address):
        self._add(SEND_BITS, address, len(bits))
        for bit in bits:
            self._add(END, 0, bit)
        return self

    def eeprom_write(self, width, block, data, address=EEPROM):
        bits = [1, 0, *bits_of(block, width), *bits_of(int.from_bytes(data), 64), 0]
        return self._send(bits, address)

    def eeprom_poll(self, address=EEPROM):
        return self._add(POLL16, address, 1)._expect(1)

    def eeprom_read(self, width, block, address=EEPROM):
        self._send([1, 1, *bits_of(block, width), 0], address)._add(RECEIVE_BITS, address, 68)
        return self._expect(68, lambda bits: number_of(bits[4:]).to_bytes(8))

    def store(self, chip, offset, data):
        """Put eight bytes at an offset of any erased chip."""
        if chip.startswith("eeprom"):
            return self.eeprom_write(6 if chip == "eeprom512" else 14, offset // 8, data).wait(2)
        if chip == "flash128":
            self.flash_bank(offset >> 16)
        for at, byte in enumerate(data, offset & 0xFFFF):
            self.write8(SAVE + at, byte) if chip == "sram" else self.flash_program(at, byte)
        return self

    def fetch(self, chip, offset):
        """Read eight bytes at an offset of any chip."""
        if chip.startswith("eeprom"):
            return self.eeprom_read(6 if chip == "eeprom512" else 14, offset // 8)
        if chip == "flash128":
            self.flash_bank(offset >> 16)
        for at in range(8):
            self._add(READ8, SAVE + (offset & 0xFFFF) + at)
        return self._expect(8, bytes)

    def pins(self, *levels):
        for level in levels:
            self.write16(GPIO_DATA, level)
        return self

    def _rtc_send(self, bits):
        for bit in bits:
            self.pins(4 | bit << 1, 5 | bit << 1)

    def _rtc_command(self, register, read):
        self.write16(GPIO_CONTROL, 1).write16(GPIO_DIRECTION, 7).pins(1, 5)
        self._rtc_send(bits_of(0x60 | register << 1 | read, 8))

    def rtc_write(self, register, data=b""):
        self._rtc_command(register, 0)
        self._rtc_send(bits_of(int.from_bytes(data, "little"), 8 * len(data))[::-1])
        return self.pins(1)

    def rtc_read(self, register, size):
        """Gives the register in hexadecimal, which for BCD is its digits."""
        self._rtc_command(register, 1)
        self.write16(GPIO_DIRECTION, 5)
        for _ in range(8 * size):
            self.pins(4, 5)._add(READ16, GPIO_DATA)

        def decode(words):
            value = number_of(word >> 1 & 1 for word in reversed(words))
            return value.to_bytes(size, "little").hex(" ")

        return self.pins(1)._expect(8 * size, decode)

    def solar_read(self):
        """Gives the clocks that pass before the flag rises."""
        self.write16(GPIO_CONTROL, 1).write16(GPIO_DIRECTION, 7).pins(2, 0)
        for _ in range(255):
            self.pins(1, 0)._add(READ16, GPIO_DATA)
        return self._expect(255, lambda words: [word & 8 for word in words].index(8))

    def gyro_read(self):
        self.write16(GPIO_CONTROL, 1).write16(GPIO_DIRECTION, 0xB).pins(3, 2)
        for _ in range(16):
            self._add(READ16, GPIO_DATA).pins(0, 2)
        return self._expect(16, lambda words: number_of(word >> 2 & 1 for word in words))

    def tilt_read(self):
        """Gives x with the ready bit at the top, and y."""
        self.write8(SAVE + 0x8000, 0x55).write8(SAVE + 0x8100, 0xAA)
        for offset in range(0x8200, 0x8600, 0x100):
            self._add(READ8, SAVE + offset)
        return self._expect(4, lambda words: struct.unpack("<2H", bytes(words)))
