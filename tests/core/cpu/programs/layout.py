"""Where a random program keeps things. Accesses stay within 1 KiB of a place for data."""

IO = 0x04000000
DISPSTAT, VCOUNT, DMA, TIMERS = IO + 4, IO + 6, IO + 0xB0, IO + 0x100
IE, IF, WAITCNT, IME = IO + 0x200, IO + 0x202, IO + 0x204, IO + 0x208
EWRAM, IWRAM, VRAM, ROM = 0x02000000, 0x03000000, 0x06000000, 0x08000000

# Some are mirrors, and some lie where a region wraps around.
RAM_DATA = (0x03006400, 0x03006400, 0x03006800, 0x0300E400, 0x02030000, 0x02070000, 0x0203FFF8)
VIDEO_DATA = (0x05000200, 0x05000400, 0x06000400, 0x0600FFF0, 0x06017FF0, 0x0601C000, 0x07000400)
ROM_DATA = (0x08000400, 0x08000400, 0x0A000800, 0x0C000400, 0x0801FFF0)
ODD_READS = (0, 0x3FF0, 0x01000000, 0x02FFFFF0, 0x03007FF0, 0x04000800, 0x09FFFFF0, 0xFFFFFFF0)
ODD_WRITES = (0x1000, 0x04001000, 0x08001000, 0x0E000400, 0x0F00FFF0, 0x10001000)

TURNS = 0x03007000  # of the main loop
TICKS = 0x03007004  # interrupts
TRACE = 0x03007008  # a checksum of the registers and the time at each interrupt
PATCH = 0x0300700C  # an opcode on its way through DMA
IRQ_HANDLER = 0x03007FFC
STACKS = (0x03007E00, 0x03007E00, 0x02038000)

# Each function has a page boundary of its own, to lie near or across.
PAGE = 0x1000
ROM_PAGES = (0x1000, 0x2000, 0x3000, 0x4000, 0x5000, 0x6000, 0x20000)
IWRAM_PAGES = (0x1000, 0x2000, 0x3000, 0x4000, 0x5000)
EWRAM_PAGES = (0x2000, 0x3000, 0x4000, 0x20000)
VRAM_PAGES = (0x8000,)


def random_waitcnt(random):
    """What games use, or anything; with the prefetcher more often than not."""
    waits = random.choice((0x0317, 0x0014, 0, random.getrandbits(11), random.getrandbits(11)))
    return waits | random.choice((0, 0x4000, 0x4000))
